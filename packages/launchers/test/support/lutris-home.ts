import { Database } from "bun:sqlite";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { placesFrom } from "../../../plan/src/places.ts";
import { put, scratch } from "../../../plan/test/support/scratch.ts";
import { type Files, makePrefix, makeProton, putAll, windowsProgram } from "./game-files.ts";

export interface LutrisGame {
  slug: string;
  name: string;
  runner?: string;
  files?: Files;
  prefix?: Files;
  /** YAML that follows the `game` section's `exe` and `prefix`. */
  settings?: string;
}

/** Lutris in a scratch home, or in that of a `steamHome`. Games lie inside their prefixes, as its installers put them. */
export function lutrisHome({ home = scratch(), flatpak = false, games = [] as LutrisGame[] } = {}) {
  const root = join(home, flatpak ? ".var/app/net.lutris.Lutris/data/lutris" : ".local/share/lutris");
  const addTool = (name: string) => makeProton(join(root, "runners/wine", name), name, "1628350");
  put(join(root, "runners/wine/wine-ge-8-26-x86_64/bin/wine"), "#!/bin/sh\n", 0o755);
  using database = new Database(join(root, "pga.db"));
  database.run(
    "CREATE TABLE games (id INTEGER PRIMARY KEY, name, slug, runner, directory, lastplayed, installed, configpath)",
  );

  const made = games.map(({ slug, name, runner = "wine", ...game }, index) => {
    const config = `${slug}-${1_760_000_000 + index}`;
    const prefix = makePrefix(join(home, "Games", config), game.prefix);
    const folder = join(prefix, "drive_c/Games", name);
    putAll(folder, { "Game.exe": windowsProgram(), ...game.files });
    const { settings = "system: {}\nwine:\n  version: wine-ge-8-26-x86_64\n" } = game;
    const yaml = `game:\n  exe: ${JSON.stringify(`drive_c/Games/${name}/Game.exe`)}\n  prefix: ${prefix}\n${settings}`;
    database.run("INSERT INTO games VALUES (NULL, ?, ?, ?, ?, 1760000000, 1, ?)", [name, slug, runner, prefix, config]);
    return {
      id: `lutris:${slug}`,
      slug,
      name,
      folder,
      prefix,
      settingsFile: put(join(root, `games/${config}.yml`), yaml),
    };
  });

  const env = { HOME: home };
  const settingsOf = (slug: string) =>
    Bun.YAML.parse(readFileSync(made.find((game) => game.slug === slug).settingsFile, "utf8"));
  return { home, root, env, places: placesFrom(env, home), games: made, addTool, settingsOf };
}
