import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { readText } from "@funfa/files/read";
import { expandHome, type Places } from "@funfa/plan/places";
import { formatBytes } from "@funfa/plan/units";
import { userFolders } from "@funfa/plan/user-folders";
import { Effect } from "effect";
import type { Choice, Player } from "./player.ts";

const ARCHIVE = /\.(zip|tar|tgz|tar\.(gz|xz|zst))$/i;
const MOST_SHOWN = 12;
const ANOTHER = Symbol("another file");

/** On a French desktop it is ~/Téléchargements. */
function downloadsFolder(places: Places): string {
  const [line = ""] = readText(join(places.configHome, "user-dirs.dirs"))?.match(/^XDG_DOWNLOAD_DIR=.*/m) ?? [];
  return userFolders({ ...places, env: {} }, line)[0] ?? join(places.home, "Downloads");
}

function newestArchives(folder: string): Choice<string>[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && ARCHIVE.test(entry.name))
    .map(({ name }) => ({ name, stats: statSync(join(folder, name)) }))
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
    .slice(0, MOST_SHOWN)
    .map(({ name, stats }) => ({ value: join(folder, name), label: name, hint: formatBytes(stats.size) }));
}

/** The newest downloads are on the menu, so that a player with no keyboard can pick one. */
export const pickArchive = Effect.fnUntraced(function* (player: Player, places: Places) {
  const choice = yield* player.choose<string | null | typeof ANOTHER>("Which file did you download?", [
    { value: null, label: "None: skip this" },
    ...newestArchives(downloadsFolder(places)),
    { value: ANOTHER, label: "Another file" },
  ]);
  if (choice !== ANOTHER) return choice;
  // Dragging a file into a terminal pastes its path in quotes.
  const typed = (yield* player.write("Where is the file?")).trim().replace(/^(['"])(.*)\1$/, "$2");
  return typed ? resolve(expandHome(typed, places.home)) : null;
});
