import { dirname } from "node:path";
import type { Dossier } from "./dossier.ts";
import { isWithin } from "./places.ts";
import type { StepOf } from "./step.ts";

// Each check gives the reasons to refuse a step. Where a path really leads is for the gate to judge.

const LONGEST_PATH = 4096;
const LINE_BREAK = /[^\P{Cc}\t]|[\p{Zl}\p{Zp}]/u;

export function checkPath(path: string): string[] {
  if (!path.trim() || path.length > LONGEST_PATH || /\p{Cc}/u.test(path))
    return ["A path is empty, too long or holds a control character. Give a plain one."];
  return path.split(/[/\\]/).includes("..")
    ? [`The path ${path} holds "..". Give it from the game's folder, or starting with /game/ or /prefix/.`]
    : [];
}

/** A Windows spelling would make a file of that very name, which the game never reads. */
function checkWrittenPath(path: string): string[] {
  const reasons = checkPath(path);
  if (reasons.length > 0 || !/\\|^[a-z]:|^%\w+%/i.test(path)) return reasons;
  return [`The path ${path} is written for Windows. Use / between folders, and /prefix/drive_c for C:.`];
}

export const checkEdit = (step: StepOf<"edit">): string[] => [
  ...checkWrittenPath(step.path),
  ...(step.old && step.old === step.new ? ["old and new are the same. Leave the step out."] : []),
];

export function checkDownload({ url, path, sha256 }: StepOf<"download">): string[] {
  const reasons = checkWrittenPath(path);
  if (URL.parse(url)?.protocol !== "https:") reasons.push("A download needs a whole https:// address.");
  if (sha256 !== undefined && !/^[\da-f]{64}$/i.test(sha256))
    reasons.push("sha256 must be 64 hex digits. Leave it out if you do not have the published one.");
  return reasons;
}

export function checkCommand({ argv, writes }: StepOf<"apply_command">): string[] {
  const reasons = writes.flatMap(checkWrittenPath);
  if (!argv[0]) reasons.push("argv must start with a program's name.");
  if (argv.some((word) => /\w:\/\/|\b(?:https?|ftp):[/\\]/i.test(word)))
    reasons.push("argv holds a URL, and commands have no network. Fetch the file with a download step.");
  return reasons;
}

export function checkIni({ path, section, key, value }: StepOf<"set_ini">): string[] {
  const reasons = checkWrittenPath(path);
  if ([section, key, value].some((text) => LINE_BREAK.test(text)))
    reasons.push("section, key and value may hold no line break. Use one set_ini step for each key.");
  if (/[[\]]/.test(section)) reasons.push("Give the section's name without brackets.");
  if (!key.trim() || /^[[;#]|=/.test(key.trim()))
    reasons.push("Give the key's name alone: no =, and no [, ; or # in front.");
  return reasons;
}

export function checkResetPrefix({ game, setup }: Pick<Dossier, "game" | "setup">): string[] {
  if (!game.prefix) return [];
  // Steam's prefix is set aside together with the folder around it.
  const whole = game.prefix.endsWith("/pfx") ? dirname(game.prefix) : game.prefix;
  if ([game.folder, setup?.executable].some((path) => path && isWithin(path, whole)))
    return ["The game is installed inside its prefix, so a reset would take the game away. Choose another fix."];
  const others = setup?.prefixSharedWith ?? [];
  return others.length > 0
    ? [`The prefix is shared with ${others.join(", ")}, so it cannot be reset. Choose another fix.`]
    : [];
}

export function checkCopySaves(
  step: StepOf<"copy_saves">,
  { game, prefixes, nativeSaves }: Pick<Dossier, "game" | "prefixes" | "nativeSaves">,
): string[] {
  const own = [...prefixes, ...nativeSaves].map(({ path }) => path);
  const [from, to] = [step.from, step.to].map((path) =>
    path.replace(/\/$/, "").replace(/^\/prefix$/, () => game.prefix ?? ""),
  );
  if (![from, to].every((path) => path && own.includes(path)))
    return [
      `Saves are copied only between this game's own prefixes and save folders: ${own.join(", ") || "it has none"}.`,
    ];
  return from === to ? ["from and to are the same place. Name two different ones."] : [];
}
