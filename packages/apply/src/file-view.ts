import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { LOGIN_WORD } from "@funfa/gate/logins";
import { realPath } from "@funfa/gate/real-path";
import type { Game } from "@funfa/plan/game";
import { isWithin } from "@funfa/plan/places";
import { mayHoldLogin } from "@funfa/plan/prefix-layout";
import type { ChangeView } from "@funfa/plan/run-record";
import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import { readText } from "./formats/text-file.ts";

const MOST_TEXT_BYTES = 1024 * 1024;
const MOST_DIFF_CHARACTERS = 32 * 1024;
const MOST_CHANGED_LINES = 1000;

function textAt(path: string): string | null {
  if (statSync(path).size > MOST_TEXT_BYTES) return null;
  const file = readText(readFileSync(path));
  return file.text.includes("\0") ? null : file.shown(file.text).replaceAll("\r\n", "\n");
}

/** A diff of two text files; none for binary or very different ones. `before` is null for a new file. */
export function fileView(game: Game, subject: string, before: string | null, after: string): ChangeView | undefined {
  const [old, fresh] = [before === null ? "" : textAt(before), textAt(after)];
  if (old === null || fresh === null || old === fresh) return undefined;
  // The lines around a change could hold a login.
  const roots = [game.prefix, game.folder].flatMap((root) => (root ? realPath(root) : []));
  const isLogin = roots.some((root) => isWithin(subject, root) && mayHoldLogin(relative(root, subject)));
  const context = isLogin || LOGIN_WORD.test(old) ? 0 : 2;
  const patch = structuredPatch(subject, subject, old, fresh, "", "", { context, maxEditLength: MOST_CHANGED_LINES });
  const diff = patch && formatPatch(patch, OMIT_HEADERS);
  return diff && diff.length <= MOST_DIFF_CHARACTERS ? { subject, diff } : undefined;
}
