import type { StepKind } from "@funfa/plan/step";
import { Effect } from "effect";
import type { Executor } from "./executor.ts";

/** Each loads when a step of its kind is due. */
const EXECUTORS: { [Kind in StepKind]: () => Promise<Executor<Kind>> } = {
  set_proton: async () => (await import("./executors/settings.ts")).setProton,
  set_launch_options: async () => (await import("./executors/settings.ts")).setLaunchOptions,
  set_steam_input: async () => (await import("./executors/settings.ts")).setSteamInput,
  set_executable: async () => (await import("./executors/settings.ts")).setExecutable,
  edit: async () => (await import("./executors/edit.ts")).edit,
  set_ini: async () => (await import("./executors/edit.ts")).setIni,
  set_registry: async () => (await import("./executors/set-registry.ts")).setRegistry,
  apply_command: async () => (await import("./executors/apply-command.ts")).applyCommand,
  reset_prefix: async () => (await import("./executors/reset-prefix.ts")).resetPrefix,
  copy_saves: async () => (await import("./executors/copy-saves.ts")).copySaves,
  delete_log: async () => (await import("./executors/delete-log.ts")).deleteLog,
  install_tool: async () => (await import("./executors/install-tool.ts")).installTool,
  download: async () => (await import("./executors/download.ts")).download,
  winetricks: async () => (await import("./executors/winetricks.ts")).winetricks,
  install_archive: async () => (await import("./executors/install-archive.ts")).installArchive,
  manual: async () => (step) => Effect.succeed({ status: "for_you", detail: step.instructions }),
};

export const executorOf = <Kind extends StepKind>(kind: Kind): Promise<Executor<Kind>> => EXECUTORS[kind]();
