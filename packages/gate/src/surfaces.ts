import type { StepKind } from "@funfa/plan/step";

/** Each surface's question, in funfa's own words. */
const STEP_TITLES: Record<StepKind, string> = {
  install_tool: "Install this?",
  set_proton: "Change this game's Proton?",
  set_launch_options: "Change this game's launch options?",
  winetricks: "Install these Windows components?",
  reset_prefix: "Give this game a fresh private Windows folder?",
  edit: "Change this file?",
  download: "Download this file?",
  apply_command: "Run this command?",
  manual: "Show these instructions?",
  delete_log: "Delete this log?",
  set_ini: "Change this setting?",
  set_registry: "Change this Windows setting?",
  set_steam_input: "Change Steam Input?",
  set_executable: "Start another program in this game's place?",
  install_archive: "Unpack a file of yours into the game?",
  copy_saves: "Copy these saves?",
};

const TITLES = new Map(
  Object.entries({
    ...STEP_TITLES,
    external_directory: "Change something outside the game's folder?",
    webfetch: "Let the assistant read this page?",
    websearch: "Let the assistant search the web for this?",
    bash: "Let the assistant run this read-only command?",
    skill: "Let the assistant read this skill?",
    task: "Let the assistant hand a task to this agent?",
    mcp: "Let the assistant use this tool?",
    doom_loop: "The assistant keeps repeating itself. Let it go on?",
    restart_steam: "Restart Steam and apply?",
    prune: "Delete these backups?",
    undo: "Undo these changes?",
  }),
);

export const STEP_SURFACES = Object.keys(STEP_TITLES);

/** A plugin's tool adds one more, under its own name. */
export const SURFACES = [...TITLES.keys()];

const TOOL_SURFACES = ["bash", "webfetch", "websearch", "skill", "task", "mcp", "doom_loop", "apply_command"];

/** A model's tool call, a plugin's tool included. It can come again in the same run, and a "no" has a reader. */
export const isModelsRequest = (surface: string): boolean =>
  TOOL_SURFACES.includes(surface) || !(TITLES.has(surface) || surface === "plan");

export const titleOf = (surface: string): string => TITLES.get(surface) ?? `Let the assistant use ${surface}?`;
