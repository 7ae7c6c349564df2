import { explain } from "@funfa/plan/error";
import { VERSION } from "@funfa/plan/version";
import { type Call, parseCall } from "./arguments.ts";
import type { CommandName } from "./command-table.ts";
import { helpText } from "./help.ts";
import { printJson, stdoutFault, write } from "./terminal/write.ts";

/** Gives the exit code. */
export type Handler = (call: Call) => number | Promise<number>;

// Each command loads only its own code.
const HANDLERS: Record<CommandName, () => Promise<Handler>> = {
  plan: async () => (await import("./commands/plan.ts")).plan,
  apply: async () => (await import("./commands/apply.ts")).apply,
  undo: async () => (await import("./commands/undo.ts")).undo,
  history: async () => (await import("./commands/history.ts")).history,
  list: async () => (await import("./commands/list.ts")).list,
  doctor: async () => (await import("./commands/doctor.ts")).doctor,
  report: async () => (await import("./commands/report.ts")).report,
  update: async () => (await import("./commands/update.ts")).update,
  login: async () => (await import("./commands/sign-in.ts")).signIn,
  logout: async () => (await import("./commands/sign-in.ts")).signOut,
  permissions: async () => (await import("./commands/permissions.ts")).permissions,
  completions: async () => (await import("./commands/completions.ts")).completions,
};

async function main(args: string[]): Promise<number> {
  const call = parseCall(args);
  const { help, version, json } = call.flags;
  if (!help && !version) return (await HANDLERS[call.command]())(call);
  const text = help ? helpText(call.named ? call.command : null) : VERSION;
  if (json) printJson({ [help ? "help" : "version"]: text });
  else write("stdout", `${text}\n`);
  return 0;
}

const args = process.argv.slice(2);
const fail = async (error: unknown): Promise<never> =>
  process.exit((await import("./failure.ts")).reportFailure(error, args));

// Such as a plugin's timer that throws. The journal covers a step that this cuts short.
process.on("uncaughtException", fail).on("unhandledRejection", fail);
const exitCode = await main(args).catch(fail);
if (stdoutFault) await fail(explain(stdoutFault, "write the output"));
process.exit(exitCode);
