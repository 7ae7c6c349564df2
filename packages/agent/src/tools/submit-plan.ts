import { decodeStep } from "@funfa/plan/decode-plan";
import { OneOf } from "@funfa/plan/one-of";
import type { Plan } from "@funfa/plan/plan";
import { STEP_SCHEMAS, type Step, type StepKind } from "@funfa/plan/step";
import { switchesBuild, validate } from "@funfa/plan/validate";
import { type TObject, type TSchema, Type } from "@sinclair/typebox";
import { Effect } from "effect";
import type { Briefing } from "../agent.ts";
import { asWritten, isFilledIn } from "../prompt/as-written.ts";
import type { Veil } from "../prompt/veil.ts";
import { loginRefusal } from "../view/private-files.ts";
import { defineTool, refuse, type Tool } from "./tool.ts";
import { unknownVariableHints, unknownVariablesIn } from "./unknown-variables.ts";

/**
 * Every kind of step as one flat object. A union of them would repeat the common fields sixteen times in each request,
 * and a wrong step would be answered with sixteen errors. Each step meets its own schema afterwards.
 */
function flatStepSchema(): TObject {
  const { kind: _, ...common } = STEP_SCHEMAS.reset_prefix.properties;
  const fields = new Map<string, TSchema>();
  const lines = Object.entries<TObject>(STEP_SCHEMAS).map(([kind, { properties, required = [] }]) => {
    const own = Object.entries(properties).filter(
      ([name]) => name !== "kind" && !(name in common) && !isFilledIn(kind, name),
    );
    for (const [name, { type = "string" }] of own) {
      fields.set(name, type === "array" ? Type.Array(Type.String()) : Type.Unsafe({ type }));
    }
    const described = own.map(([name, { description }]) =>
      [name + (required.includes(name) ? "" : "?"), description && `(${description})`].filter(Boolean).join(" "),
    );
    return `${kind}: ${described.join(", ") || "no more fields"}`;
  });
  return Type.Object(
    {
      kind: Type.Unsafe<StepKind>({ type: "string", enum: Object.keys(STEP_SCHEMAS) }),
      ...common,
      ...Object.fromEntries([...fields].map(([name, schema]) => [name, Type.Optional(schema)])),
    },
    { description: `Give only the fields of its kind.\n${lines.join("\n")}` },
  );
}

const PARAMETERS = Type.Object({
  verdict: OneOf(["works", "fixable", "blocked", "unknown"]),
  summary: Type.String({ minLength: 1, description: "One or two sentences." }),
  steps: Type.Array(flatStepSchema()),
});

/** Some providers make a model fill in every field of the flat object. A blank counts only where its kind needs it. */
function withoutBlanks(written: { kind?: unknown }): object {
  const { required = [] }: TObject = STEP_SCHEMAS[written.kind as StepKind];
  const isBlank = (value: unknown) => value === "" || value === false || (Array.isArray(value) && !value.length);
  return Object.fromEntries(
    Object.entries(written).filter(([name, value]) => required.includes(name) || !isBlank(value)),
  );
}

interface Inbox {
  isOpen(): boolean;
  accept(plan: Plan): void;
}

export function submitPlanTool({ dossier, draft, gate }: Briefing, veil: Veil, inbox: Inbox): Tool {
  const unknownVariables = new Set<string>();
  const aboutStep = (index: number, reason: string) => (index < 0 ? reason : `Step ${index + 1}: ${reason}`);

  /** The step with its real text, or why it cannot be read. */
  function read(written: object): Step | string {
    const decoded = decodeStep(withoutBlanks(written));
    if (typeof decoded === "string") return decoded;
    const step = veil.restore(asWritten(decoded));
    const standIn = veil.standInLeftIn(step);
    if (!standIn) return step;
    return `${standIn} holds a stand-in for what you cannot see. Repeat the word or text exactly as it was shown, or leave it out.`;
  }

  function refusedByGate(step: Step, index: number): string[] {
    const { action, rule, reason } = gate.judgeStep({
      step,
      switchesBuild: switchesBuild(step, dossier.game, dossier.setup),
    });
    const refusal = action === "deny" ? (reason ?? `The rule ${rule} denies it.`) : loginRefusal(step, gate);
    return refusal ? [aboutStep(index, refusal)] : [];
  }

  function check(verdict: Plan["verdict"], summary: string, written: object[]): Plan | string[] {
    const readings = written.map(read);
    const unreadable = readings.flatMap((step, index) => (typeof step === "string" ? [aboutStep(index, step)] : []));
    if (unreadable.length) return unreadable;
    const kept = summary === veil.show(draft.summary) ? draft.summary : summary;
    const steps = readings as Step[];
    for (const variable of unknownVariablesIn(steps, dossier.game.launchOptions)) unknownVariables.add(variable);
    const findings = [...draft.findings, ...unknownVariableHints(unknownVariables)];
    const proposed = { verdict, summary: kept, findings, steps };
    const { plan, refusals } = validate(proposed, dossier, { draft, author: "model" });
    const reasons = [
      ...refusals.map(({ index, reason }) => aboutStep(index, reason)),
      ...plan.steps.flatMap((step, index) =>
        refusals.some((refusal) => refusal.index === index) ? [] : refusedByGate(step, index),
      ),
    ];
    return reasons.length ? reasons : plan;
  }

  return defineTool({
    name: "submit_plan",
    description: "Hands in the plan. A valid one ends your work; a refused one comes back with the reasons.",
    parameters: PARAMETERS,
    admit: ({ verdict, summary, steps }) => {
      if (!inbox.isOpen()) return refuse("The plan is already being applied. Answer in words.");
      const submit = Effect.suspend(() => {
        const checked = check(verdict, summary, steps);
        if (Array.isArray(checked)) {
          return refuse(["The plan was refused. Correct it and submit the whole plan again.", ...checked].join("\n"));
        }
        inbox.accept(checked);
        return Effect.succeed("The plan is valid, and goes to the player.");
      });
      return Effect.succeed(submit);
    },
  });
}
