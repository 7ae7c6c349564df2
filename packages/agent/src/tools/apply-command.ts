import type { FunfaError } from "@funfa/plan/error";
import type { StepOutcome } from "@funfa/plan/plan";
import { STEP_SCHEMAS, type StepOf } from "@funfa/plan/step";
import { validate } from "@funfa/plan/validate";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import type { Briefing } from "../agent.ts";
import { clip, untrusted } from "../prompt/untrusted.ts";
import type { Veil } from "../prompt/veil.ts";
import { BLINDFOLDED, type Sight } from "../view/blindfold.ts";
import { defineTool, ifPermitted, refuse, type Tool } from "./tool.ts";

export type Execute = (step: StepOf<"apply_command">) => Effect.Effect<StepOutcome, FunfaError>;

const DETAIL_CHARACTERS = 4000;
const { argv, writes } = STEP_SCHEMAS.apply_command.properties;

export function describeOutcome({ status, detail }: StepOutcome, { show, isBlindfolded }: Sight): string {
  if (isBlindfolded()) return `Status: ${status}. ${BLINDFOLDED}`;
  return `Status: ${status}.${detail ? `\n${untrusted("the step", clip(show(detail), DETAIL_CHARACTERS))}` : ""}`;
}

/** `executor` gives null except while a failed step is being repaired. */
export function applyCommandTool(
  { gate, dossier, draft }: Briefing,
  veil: Veil & Sight,
  executor: () => Execute | null,
): Tool {
  return defineTool({
    name: "apply_command",
    description: "Runs one program on a staged copy of `writes`, and keeps the result if it holds no new program code.",
    parameters: Type.Object({ argv, writes, reason: Type.String({ description: "For the player." }) }),
    hidden: () => executor() === null,
    sequential: true,
    admit: (input) => {
      const execute = executor();
      if (!execute) return refuse("Denied: apply_command is only for repairing an accepted plan.");
      const step: StepOf<"apply_command"> = {
        kind: "apply_command",
        title: "Repair the step that failed",
        why: input.reason,
        argv: input.argv,
        writes: input.writes,
      };
      const standIn = veil.standInLeftIn(step);
      if (standIn) return refuse(`Refused: ${standIn} holds a stand-in for private text, and cannot be used.`);
      const plan = { ...draft, verdict: "fixable" as const, steps: [step] };
      const refusal = validate(plan, dossier, { draft, author: "model" }).refusals.find(({ index }) => index === 0);
      if (refusal) return refuse(`Refused: ${refusal.reason}`);
      // The executor is handed this very object, by which the gate knows its decision again.
      const run = Effect.suspend(() => execute(step)).pipe(Effect.map((outcome) => describeOutcome(outcome, veil)));
      return ifPermitted(gate.permitStep({ step }), run);
    },
  });
}
