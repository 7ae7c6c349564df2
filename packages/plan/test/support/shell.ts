import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "./scratch.ts";

export const SHELLS = ["/bin/sh", Bun.which("bash") ?? "/bin/bash"];

const home = scratch();
const work = scratch();
const bin = scratch();
const trace = join(scratch(), "trace");
const script = (path: string, body: string) => put(path, `#!/bin/sh\n${body}\n`, 0o755);

script(join(bin, "game"), `printf '%s\\0' "$@"`);
script(join(bin, "canary"), `echo canary >> '${trace}'`);
script(join(bin, "own"), `echo own >> '${trace}'; exec "$@"`);
script(join(bin, "gamescope"), `while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done; shift; exec "$@"`);
for (const name of ["gamemoderun", "mangohud"]) script(join(bin, name), `[ "$1" = --dlsym ] && shift; exec env "$@"`);
for (const path of [join(bin, "prime-run"), join(home, "lsfg")]) script(path, `exec "$@"`);
for (const name of ["env", "bash", "sh"]) symlinkSync(Bun.which(name) as string, join(bin, name));

export const GAME_PATH = "/games/It's a Game/Launcher.exe";

/** Runs launch options as Steam does, with nothing on the PATH but stand-ins that say when they ran. */
export function launch(options: string, shell = "/bin/sh", gamePath = GAME_PATH) {
  const command = `'${bin}/game' waitforexitandrun '${gamePath.replaceAll("'", `'\\''`)}'`;
  const line = options.includes("%command%") ? options.replaceAll("%command%", () => command) : `${command} ${options}`;
  rmSync(trace, { force: true });
  const { stdout, stderr } = spawnSync(shell, ["-c", line], {
    cwd: work,
    env: { PATH: bin, HOME: home },
    encoding: "utf8",
  });
  const files = readdirSync(work);
  for (const file of files) rmSync(join(work, file));
  const ran = existsSync(trace) ? readFileSync(trace, "utf8").trim().split("\n") : [];
  return { argv: stdout.split("\0").slice(0, -1), ran, files, stderr };
}
