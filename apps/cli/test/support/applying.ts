import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { treeState } from "../../../../packages/apply/test/support/tree-state.ts";
import { BROTHERHOOD, steamHome } from "../../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../../packages/plan/test/support/scratch.ts";
import { funfa, isolation, start } from "./funfa.ts";

export const SAVE = "drive_c/users/steamuser/Documents/Game/slot1.sav";

export const USER_REG = String.raw`WINE REGISTRY Version 2

#arch=win64

[Software\\Blizzard Entertainment\\Battle.net] 1700000000
"Token"="REGISTRY-CANARY"

[Software\\Maker\\Game] 1700000000
"Level"=dword:00000003

[Software\\Wine] 1700000000
"Version"="win10"
`;

/** Nothing outside the test is seen or reached: no other process, and no port of Steam's. */
export const apart = (...bwrapFlags: string[]) =>
  isolation(["--unshare-pid", "--unshare-net", "--proc", "/proc", ...bwrapFlags]);

/** Runs funfa beside an idle process whose program is at `path`. */
export function beside(path: string) {
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync("/bin/sleep", path);
  const script = '"$0" 100 >/dev/null 2>&1 & until [ "/proc/$!/exe" -ef "$0" ]; do :; done; exec "$@"';
  return [...apart(), "sh", "-c", script, path];
}

export const besideSteam = () => beside(join(scratch(), "steam"));

/** One Steam game with a save, and the commands that change it. `card` puts it in a second library. */
export function applying({ files = {}, prefix = {}, card = false, allowed = {}, ...settings } = {}) {
  const steam = steamHome();
  const library = card ? steam.addLibrary() : steam.root;
  const game = steam.addGame({
    ...BROTHERHOOD,
    library,
    files: { "game.ini": "[Video]\nFps=30\n", ...files },
    prefix: { [SAVE]: "first save", "user.reg": USER_REG, ...prefix },
    ...settings,
  });
  const permission = { reset_prefix: "allow", copy_saves: "allow", prune: "allow", ...allowed };
  put(join(steam.places.config, "config.jsonc"), JSON.stringify({ permission }));
  const options = (more) => ({ home: steam.home, wrapper: apart(), ...more });
  const flags = ["--bypass-confirms", "--offline", "--json"];

  function planFile(steps, id = game.id) {
    const plan = { version: 1, game: { id }, steps: steps.map((step) => ({ title: step.kind, ...step })) };
    return put(join(scratch(), "plan.json"), JSON.stringify(plan));
  }

  async function run(args, more) {
    const result = await funfa(args, options(more));
    const steps = result.json?.steps ?? [];
    const said = [...steps.map(({ detail }) => detail), result.json?.error?.message, result.stderr].join("\n");
    return { ...result, run: result.json?.run, statuses: steps.map(({ status }) => status), said };
  }

  return {
    steam,
    game,
    library,
    state: steam.places.state,
    inGame: (path) => join(game.folder, path),
    inPrefix: (path) => join(game.prefix, path),
    read: (path) => readFileSync(path, "utf8"),
    /** The game's folder, its prefix and Steam's files. */
    files: () => ({ ...treeState(steam.root), ...(card && treeState(join(library, "steamapps"))) }),
    planFile,
    apply: (steps, more?) => run(["apply", planFile(steps), ...flags], more),
    resume: (name, more?) => run(["apply", name, ...flags], more),
    undo: (name?, more?) => run(["undo", ...(name ? [name] : []), ...flags], more),
    history: (...args) => run(["history", ...args, "--json"], {}),
    start: (args, more?) => start([...args, ...flags], options(more)),
  };
}

export const command = (script: string, ...writes: string[]) => ({
  kind: "apply_command",
  argv: ["sh", "-c", script],
  writes,
});

export async function until(isSo: () => unknown) {
  for (const deadline = Date.now() + 30_000; !(await isSo()); await Bun.sleep(1)) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${isSo}`);
  }
}
