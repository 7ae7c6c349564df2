import { parseBinary } from "../keyvalues/binary.ts";
import { type Entry, entriesAt, find, isBlock, numberAt, textAt } from "../keyvalues/entry.ts";

/** A game that the player added to Steam. */
export interface Shortcut {
  id: string;
  name: string;
  executable: string;
  startFolder: string;
  launchOptions: string;
  lastPlayed: number;
  entry: Entry;
}

/** Steam keeps the quotes, and players put arguments after them. */
const unquoted = (text: string): string => /^\s*"([^"]*)"/.exec(text)?.[1] ?? text.trim();

export function parseShortcuts(bytes: Buffer): Shortcut[] {
  const root = parseBinary(bytes);
  if (!find(root, "shortcuts")) throw new SyntaxError("it holds no list of shortcuts");
  return entriesAt(root, "shortcuts")
    .filter(isBlock)
    .map((entry) => {
      const [name, exe] = [textAt(entry, "AppName") ?? "", textAt(entry, "Exe") ?? ""];
      // Only old clients leave the id to be worked out.
      const id = String((numberAt(entry, "appid") || Bun.hash.crc32(exe + name) | 0x8000_0000) >>> 0);
      return {
        id,
        name: name || unquoted(exe),
        executable: unquoted(exe),
        startFolder: unquoted(textAt(entry, "StartDir") ?? ""),
        launchOptions: textAt(entry, "LaunchOptions") ?? "",
        lastPlayed: numberAt(entry, "LastPlayTime"),
        entry,
      };
    });
}

/** The 20-digit id that logs and steam://rungameid use. */
export const shortcutGameId = (id: string): string => String((BigInt(id) << 32n) | 0x0200_0000n);
