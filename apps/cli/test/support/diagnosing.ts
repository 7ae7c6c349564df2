import { utimesSync } from "node:fs";
import { join } from "node:path";
import { treeState } from "../../../../packages/apply/test/support/tree-state.ts";
import { steamHome } from "../../../../packages/launchers/test/support/steam-home.ts";
import { put } from "../../../../packages/plan/test/support/scratch.ts";
import { apart } from "./applying.ts";
import { funfa } from "./funfa.ts";

export { fixText as firstFix } from "../../../../packages/diagnose/test/support/situation.ts";

export const GAME = { id: "4000000", name: "Example Game" };

export const idsOf = ({ findings }) => findings.map(({ id }) => id);

/** One Steam game on a fake machine, planned by rules alone and offline unless `internet` is given. */
export function playing(settings = {}, hardware = "desktop-amd", internet?) {
  const steam = steamHome({ games: [{ ...GAME, ...settings }] });
  const env = { FUNFA_FAKE_HARDWARE: hardware, ...internet?.env };
  const where = { home: steam.home, env, ...(!internet && { wrapper: apart() }) };
  const run = async (...args: string[]) => {
    const { json, stderr } = await funfa([...args, "--json", ...(internet ? [] : ["--offline"])], where);
    if (!json || json.error) throw new Error(json?.error.message ?? stderr);
    return json;
  };
  return {
    ...steam.games[0],
    steam,
    where,
    plan: (...args: string[]) => run(GAME.id, "--no-agent", "--dry-run", ...args),
    fix: (...args: string[]) => run(GAME.id, "--no-agent", "--bypass-confirms", ...args),
    undo: () => run("undo", "--bypass-confirms"),
    allow: (surface: string) =>
      put(join(steam.places.config, "config.jsonc"), JSON.stringify({ permission: { [surface]: "allow" } })),
    options: () => steam.launchOptionsOf(GAME.id),
    files: () => treeState(steam.root),
    /** Leaves the log of a launch that has just ended. A file's own time can lag behind the clock. */
    launch(...lines: string[]) {
      const log = put(join(steam.home, `steam-${GAME.id}.log`), `${lines.join("\n")}\n`);
      utimesSync(log, new Date(), new Date());
      return log;
    },
  };
}
