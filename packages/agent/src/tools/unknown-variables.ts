import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import { VARIABLES } from "@funfa/plan/launch-options/variables";
import type { Finding } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";

const MOST_SHOWN = 3;
/** The player may copy what is shown, so it never holds a path, an address or a command. */
const PLAIN_SETTING = /^\w{1,64}=[\w,-]{1,32}$/;

/** The variables that these steps would add to `had` and that funfa does not know, as NAME=value or as a name alone. */
export function unknownVariablesIn(steps: readonly Step[], had: string): string[] {
  const own = new Set(parseLaunchOptions(had).variables.map(({ name }) => name));
  return steps
    .flatMap((step) => (step.kind === "set_launch_options" ? parseLaunchOptions(step.options).variables : []))
    .filter(({ name }) => !VARIABLES.has(name) && !own.has(name))
    .map(({ name, value }) => (PLAIN_SETTING.test(`${name}=${value}`) ? `${name}=${value}` : name.slice(0, 64)));
}

/** A plan may not set such a variable, but the player gets to hear of it. */
export function unknownVariableHints(variables: ReadonlySet<string>): Finding[] {
  const shown = [...variables].slice(0, MOST_SHOWN);
  const message = `Unchecked: the model wanted ${shown.join(", ")} in the launch options. funfa sets only variables that it knows, so this is for you to judge.`;
  return shown.length > 0 ? [{ id: "unknown-variable", severity: "hint", message, evidence: shown }] : [];
}
