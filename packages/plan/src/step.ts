import { type Static, type TProperties, Type } from "@sinclair/typebox";
import { OneOf } from "./one-of.ts";
import { TOOL_NAMES } from "./tools.ts";

const text = (description: string) => Type.String({ description });
const Path = text("Relative to the game's folder, or starting with /game/ or /prefix/.");
const Expected = Type.Optional(text("The value expected before the change. funfa fills it in."));

const Common = {
  title: Type.String({ minLength: 1, description: "A few plain words." }),
  why: Type.Optional(text("The evidence, in words for a player who is no tinkerer.")),
  fix: Type.Optional(Type.Integer({ minimum: 1, maximum: 3, description: "Steps with the same number go together." })),
  confidence: Type.Optional(OneOf(["high", "medium", "low"])),
  sources: Type.Optional(Type.Array(Type.String())),
};

const step = <const Kind extends string, Fields extends TProperties>(kind: Kind, fields: Fields) =>
  Type.Object({ kind: Type.Literal(kind), ...fields, ...Common }, { additionalProperties: false });

/** The one description of each step: it serves the types, plan files and the model's `submit_plan`. */
export const STEP_SCHEMAS = {
  install_tool: step("install_tool", {
    tool: OneOf(TOOL_NAMES),
    version: Type.Optional(text("A release tag. Leave it out for the latest.")),
  }),
  set_proton: step("set_proton", {
    tool: text('An internal name, or a family such as GE-Proton. "" clears the choice.'),
    from: Expected,
  }),
  set_launch_options: step("set_launch_options", { options: text("The whole new string."), from: Expected }),
  winetricks: step("winetricks", { verbs: Type.Array(Type.String(), { minItems: 1 }) }),
  reset_prefix: step("reset_prefix", {}),
  edit: step("edit", { path: Path, old: text("Must occur once. Empty creates the file."), new: Type.String() }),
  download: step("download", { url: Type.String(), path: Path, sha256: Type.Optional(Type.String()) }),
  apply_command: step("apply_command", {
    argv: Type.Array(Type.String(), { minItems: 1, description: "No shell and no network. Starts in /game." }),
    writes: Type.Array(Path, { description: "The only paths that may change." }),
  }),
  manual: step("manual", {
    instructions: Type.String(),
    unchecked: Type.Optional(Type.Boolean({ description: "funfa sets it on text that did not come from its rules." })),
  }),
  delete_log: step("delete_log", {}),
  set_ini: step("set_ini", {
    path: Path,
    section: Type.String(),
    key: Type.String(),
    value: Type.String(),
    readOnly: Type.Optional(Type.Boolean()),
  }),
  set_registry: step("set_registry", {
    key: text("Such as HKCU\\Software\\Wine."),
    name: Type.String(),
    value: text("Text, or dword:0000001e."),
  }),
  set_steam_input: step("set_steam_input", { mode: OneOf(["off", "default", "on"]), from: Expected }),
  set_executable: step("set_executable", {
    from: text("The program that the launcher starts, relative to the game's folder."),
    to: text("The program to start in its place."),
  }),
  install_archive: step("install_archive", {}),
  copy_saves: step("copy_saves", {
    from: text("One of this game's prefixes or native save folders."),
    to: text("Another of them."),
  }),
};

export type StepKind = keyof typeof STEP_SCHEMAS;
export type StepOf<Kind extends StepKind> = Static<(typeof STEP_SCHEMAS)[Kind]>;
export type Step = { [Kind in StepKind]: StepOf<Kind> }[StepKind];
