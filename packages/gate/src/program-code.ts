import { basename } from "node:path";
import { foldCase } from "./fold-case.ts";

/** How much of a file's start the checks here need. */
export const HEAD_BYTES = 8;

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const PROGRAMS = words(`exe dll asi com scr cpl ocx sys drv ax efi msi msp so dylib appimage node pyd pyc jar class
  wasm luac pex addon addon32 addon64 lnk pif url scf desktop service`);
const SCRIPTS = words(`sh bash zsh ksh csh fish command run bat cmd ps1 psm1 vbs vbe wsf wsh hta js jse mjs cjs py pyw
  rpy rpyc pl rb php lua nut gd gdc tcl ahk au3 cs csx reds reg inf`);

const MAGIC = [
  { start: "MZ", kind: "a Windows program" },
  { start: "\x7fELF", kind: "a Linux program" },
  { start: "#!", kind: "a script" },
  { start: "\xef\xbb\xbf#!", kind: "a script" },
];

/** Windows drops dots and spaces from the end of a name, so `a.dll.` is `a.dll`. */
function extensionsOf(path: string): string[] {
  const parts = foldCase(basename(path)).split(".").slice(1);
  return parts.map((part) => part.trimEnd()).filter(Boolean);
}

/** What kind of program code a file is, in words, going by its first bytes and its name. Null for data. */
export function programKind(path: string, head: Uint8Array): string | null {
  const start = String.fromCharCode(...head.subarray(0, HEAD_BYTES));
  const magic = MAGIC.find((known) => start.startsWith(known.start));
  if (magic) return magic.kind;
  const extensions = extensionsOf(path);
  const last = extensions.at(-1) ?? "";
  if (PROGRAMS.has(last) || extensions.findLast((part) => !/^\d+$/.test(part)) === "so") return "a program";
  // Steam runs the commands in a game's installscript.vdf before its first launch.
  const isInstallScript = last === "vdf" && /install|runasadmin/.test(foldCase(basename(path)));
  return SCRIPTS.has(last) || isInstallScript ? "a script" : null;
}

export interface FileState {
  /** The file's bytes, or at least its first `HEAD_BYTES`. */
  head: Uint8Array;
  mode: number;
}

const isExecutable = (file: FileState | null): boolean => file !== null && (file.mode & 0o111) !== 0;

/**
 * Why a new or changed file counts as program code, in words; null when it is data. Steam marks every file of a
 * Windows game executable, so a bit that was already set counts only on a name with no extension: a shell runs such a
 * file even without a `#!` line.
 */
export function programChange(path: string, before: FileState | null, after: FileState): string | null {
  const kind = programKind(path, after.head) ?? (before && programKind(path, before.head));
  if (kind) return kind;
  const runs = isExecutable(after) && (!isExecutable(before) || extensionsOf(path).length === 0);
  return runs ? "an executable file" : null;
}
