import { obstacleAt } from "@funfa/files/paths";
import { explain } from "@funfa/plan/error";
import type { GameRef } from "@funfa/plan/game";
import type { Warn } from "../files.ts";
import { stringAt } from "../settings/document.ts";

export interface LutrisGame {
  ref: GameRef;
  runner: string;
  folder: string;
  /** The name of its settings file, without `.yml`; "" when it has none. */
  config: string;
}

function readRows(path: string, warn: Warn): unknown[] {
  try {
    const { Database }: typeof import("bun:sqlite") = require("bun:sqlite");
    using database = new Database(path, { readonly: true });
    database.run("PRAGMA busy_timeout = 500");
    return database.query("SELECT * FROM games ORDER BY installed DESC, id").all();
  } catch (cause) {
    // SQLite does not say why it could not open a file.
    warn(obstacleAt(path) ?? explain(cause, `read ${path}`).message);
    return [];
  }
}

/** Every game that Lutris knows, by id. Those that it only hands over to Steam are Steam's. */
export function readLutrisLibrary(path: string, warn: Warn): Map<string, LutrisGame> {
  const games = new Map<string, LutrisGame>();
  for (const row of readRows(path, warn)) {
    const column = (name: string): string => stringAt(row, name);
    const [slug, runner, config, installed] = [
      column("slug"),
      column("runner"),
      column("configpath"),
      column("installed") === "1",
    ];
    const isRepeat = games.has(`lutris:${slug}`);
    if (!slug || runner === "steam" || (isRepeat && !installed)) continue;
    // One game can be installed twice under the same slug.
    const id = isRepeat ? `lutris:${slug}:${column("id")}` : `lutris:${slug}`;
    const lastPlayed = Number(column("lastplayed")) * 1000 || null;
    const ref: GameRef = { id, name: column("name") || slug, launcher: "lutris", installed, lastPlayed };
    games.set(id, { ref, runner, folder: column("directory"), config: config.includes("/") ? "" : config });
  }
  return games;
}
