import { type TObject, type TSchema, Type } from "@sinclair/typebox";
import { Errors, type ValueError, ValueErrorType } from "@sinclair/typebox/errors";
import { FunfaError } from "./error.ts";
import { OneOf } from "./one-of.ts";
import type { Finding, Plan, Verdict } from "./plan.ts";
import { savedJson } from "./saved-json.ts";
import { STEP_SCHEMAS, type Step } from "./step.ts";
import { formatBytes, MB } from "./units.ts";
import { checkText, commandIn } from "./untrusted-text.ts";
import { MOST_STEPS } from "./validate.ts";

export const LARGEST_PLAN_FILE = 4 * MB;
const PLAN_VERSION = 1;
const SCHEMAS = new Map<unknown, TObject>(Object.entries(STEP_SCHEMAS));
/** What funfa's own output says became of a step. */
const OUTCOME_KEYS = new Set(["status", "detail", "paste", "repaired", "approvedBy", "changes", "undone"]);

const FindingSchema = Type.Object({
  id: Type.String(),
  severity: OneOf(["problem", "hint"]),
  message: Type.String(),
  evidence: Type.Array(Type.String()),
});

const PlanFileSchema = Type.Object({
  version: Type.Literal(PLAN_VERSION),
  game: Type.Object({
    id: Type.Union([Type.String({ minLength: 1 }), Type.Integer({ minimum: 0, maximum: Number.MAX_SAFE_INTEGER })], {
      description: "The id that `funfa list` shows.",
    }),
  }),
  steps: Type.Array(Type.Unknown(), { maxItems: MOST_STEPS }),
  verdict: Type.Optional(OneOf(["works", "fixable", "blocked", "unknown"])),
  summary: Type.Optional(Type.String()),
  problem: Type.Optional(Type.String()),
  findings: Type.Optional(Type.Array(Type.Unknown())),
});

interface PlanFile {
  game: { id: string | number };
  steps: unknown[];
  verdict?: Verdict;
  summary?: string;
  problem?: string;
  findings?: unknown[];
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Models and other programs write null for a field that they leave out. */
const withoutNulls = (object: object): [string, unknown][] =>
  Object.entries(object).filter(([, value]) => value !== null);

function inWords({ type, path, schema, message }: ValueError): string {
  const field = `"${path.slice(1, 80).replaceAll("/", ".")}"`;
  if (type === ValueErrorType.ObjectRequiredProperty) return `${field} is missing.`;
  if (type === ValueErrorType.ObjectAdditionalProperties)
    return `${field} is not one of its fields, which are ${Object.keys(schema.properties).join(", ")}.`;
  if (type === ValueErrorType.Union) return `${field} is not valid. ${schema.description}`;
  return `${field} is not valid: ${message.toLowerCase()}.`;
}

function faultIn(schema: TSchema, value: unknown): string | null {
  const error = Errors(schema, value).First();
  return error ? inWords(error) : null;
}

/** A step, or why the value is none. Each kind meets its own schema, so that the reason names the field. */
export function decodeStep(value: unknown): Step | string {
  if (!isObject(value)) return "A step must be an object with a kind and a title.";
  const schema = SCHEMAS.get(value.kind);
  if (!schema) {
    const fault =
      typeof value.kind === "string" ? `There is no kind "${value.kind.slice(0, 80)}".` : '"kind" is missing.';
    return `${fault} The kinds are ${[...SCHEMAS.keys()].join(", ")}.`;
  }
  const step = Object.fromEntries(withoutNulls(value).filter(([key]) => !OUTCOME_KEYS.has(key)));
  const fault = faultIn(schema, step);
  return fault ? `In this ${value.kind} step, ${fault}` : (step as Step);
}

/** Findings only inform, so one that is malformed or would hand the player a command is left out, not refused. */
function isShowable(value: unknown): value is Finding {
  if (faultIn(FindingSchema, value)) return false;
  const { message, evidence } = value as Finding;
  return checkText(message) === null && evidence.every((line) => commandIn(line) === null);
}

/** Reads a plan file, which may be funfa's own `--json` output. `path` is for messages. */
export function decodePlanFile(bytes: Uint8Array, path: string): { gameId: string; plan: Plan; problem?: string } {
  const refuse = (fault: string, next = "`funfa <game> --dry-run --json` prints a plan to start from."): FunfaError =>
    new FunfaError("usage", `Could not use the plan file ${path}. ${fault}`, { next });
  if (bytes.length > LARGEST_PLAN_FILE) throw refuse(`It is larger than ${formatBytes(LARGEST_PLAN_FILE)}.`);
  const json = savedJson(bytes);
  if ("fault" in json) throw refuse(json.fault);
  const parsed = json.value;
  if (!isObject(parsed)) throw refuse("It must be an object with version, game and steps.");
  if (typeof parsed.version === "number" && parsed.version > PLAN_VERSION)
    throw refuse(`It is of version ${parsed.version}, and this funfa reads version ${PLAN_VERSION}.`, "Update funfa.");
  const fields: unknown = Object.fromEntries(withoutNulls(parsed));
  const fault = faultIn(PlanFileSchema, fields);
  if (fault) throw refuse(fault);

  const { game, verdict = "fixable", summary = "", problem, findings = [], steps: written } = fields as PlanFile;
  const steps = written.map((value, index) => {
    const step = decodeStep(value);
    if (typeof step === "string") throw refuse(`Step ${index + 1}: ${step}`);
    return step;
  });
  const plan = { verdict, summary, findings: findings.filter(isShowable), steps };
  return { gameId: String(game.id), plan, ...(problem === undefined ? {} : { problem }) };
}
