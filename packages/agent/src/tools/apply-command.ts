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
import { loginRefusal } from "../view/private-files.ts";
import { defineTool, ifPermitted, refuse, type Tool } from "./tool.ts";

export interface Repair {
  /** The number of the fix whose step failed. */
  fix: number;
  execute(step: StepOf<"apply_command">): Effect.Effect<StepOutcome, FunfaError>;
}

const DETAIL_CHARACTERS = 4000;
const { argv, writes } = STEP_SCHEMAS.apply_command.properties;

export function describeOutcome({ status, detail }: StepOutcome, { show, isBlindfolded }: Sight): string {
  if (isBlindfolded()) return `Status: ${status}. ${BLINDFOLDED}`;
  return `Status: ${status}.${detail ? `\n${untrusted("the step", clip(show(detail), DETAIL_CHARACTERS))}` : ""}`;
}

/** `repair` gives null except while a failed step is being repaired. */
export function applyCommandTool(
  { gate, dossier, draft }: Briefing,
  veil: Veil & Sight,
  repair: () => Repair | null,
): Tool {
  return defineTool({
    name: "apply_command",
    description: "Runs one program on a staged copy of `writes`, and keeps the result if it holds no new program code.",
    parameters: Type.Object({ argv, writes, reason: Type.String({ description: "For the player." }) }),
    hidden: () => repair() === null,
    sequential: true,
    admit: (input) => {
      const current = repair();
      if (!current) return refuse("Denied: apply_command is only for repairing an accepted plan.");
      const step: StepOf<"apply_command"> = {
        kind: "apply_command",
        title: "Repair the step that failed",
        why: input.reason,
        argv: input.argv,
        writes: input.writes,
        fix: current.fix,
      };
      const standIn = veil.standInLeftIn(step);
      if (standIn) return refuse(`Refused: ${standIn} holds a stand-in for private text, and cannot be used.`);
      const plan = { ...draft, verdict: "fixable" as const, steps: [{ ...step, fix: 1 }] };
      const refusal = validate(plan, dossier, { draft, author: "model" }).refusals.find(({ index }) => index === 0);
      const reason = refusal?.reason ?? loginRefusal(step, gate);
      if (reason) return refuse(`Refused: ${reason}`);
      // The executor is handed this very object, by which the gate knows its decision again.
      const run = Effect.suspend(() => current.execute(step)).pipe(
        Effect.map((outcome) => describeOutcome(outcome, veil)),
      );
      return ifPermitted(gate.permitStep({ step }), run);
    },
  });
}
