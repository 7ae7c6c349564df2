import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readFileSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { runUnconfined } from "../../../packages/apply/src/winetricks/run-unconfined.ts";
import { watchedPaths } from "../../../packages/apply/src/winetricks/watched-paths.ts";
import { treeState } from "../../../packages/apply/test/support/tree-state.ts";
import { inScope } from "../../../packages/apply/test/support/workshop.ts";
import { heroicHome } from "../../../packages/launchers/test/support/heroic-home.ts";
import { lutrisHome } from "../../../packages/launchers/test/support/lutris-home.ts";
import { placesFrom } from "../../../packages/plan/src/places.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { machineFolder } from "../../../packages/probe/test/support/machine-folder.ts";
import { apart, SAVE, until } from "./support/applying.ts";
import { KEYS } from "./support/funfa.ts";
import { installing } from "./support/installing.ts";

const FLATPAK = "com.github.Matoking.protontricks";
const tricks = (...verbs) => [{ kind: "winetricks", verbs }];
const isRunning = (pidFile) => {
  const stat = `/proc/${readFileSync(pidFile, "utf8").trim()}/stat`;
  return existsSync(stat) && !readFileSync(stat, "utf8").includes(") Z ");
};

/** Stands in for protontricks, flatpak or winetricks: it records how it was run, and changes the prefix as they do. */
function standIn(path, then = "") {
  const notes = scratch();
  put(
    path,
    `#!/bin/sh
[ "$1" = info ] && exit 0
echo "$*" >> ${notes}/calls; env > ${notes}/env
cd "\${WINEPREFIX:-$STEAM_COMPAT_DATA_PATH/pfx}" || exit 9
until [ "$1" = -q ]; do shift; done; shift
[ "$1" = --force ] && force=1 && shift
for verb; do
  if [ $verb = vcrun2022 ] && [ -z "$force" ] && grep -qs vcrun2019 winetricks.log; then echo conflicts; exit 1; fi
  echo MZ > drive_c/windows/system32/$verb.dll
  echo changed > drive_c/windows/system32/kernel32.dll
  mkdir -p "drive_c/Program Files/dotnet" && echo x > "drive_c/Program Files/dotnet/$verb"
  printf '\\n[Software\\\\\\\\%s] 1700000000\\n"On"="1"\\n' $verb >> user.reg
  ${then}
  echo $verb >> winetricks.log
done
`,
    0o755,
  );
  const read = (name) => (existsSync(join(notes, name)) ? readFileSync(join(notes, name), "utf8").trim() : "");
  return { env: { PATH: `${dirname(path)}:/usr/bin:/bin` }, calls: () => read("calls"), seen: () => read("env") };
}

async function arranged(game?, then?, program = "protontricks") {
  const it = await installing(game);
  it.configure({ permission: { winetricks: "allow" } });
  return { it, tool: standIn(join(scratch(), program), then), [Symbol.dispose]: it[Symbol.dispose] };
}

describe("winetricks", () => {
  test("runs protontricks with no keys, and undo puts every byte back", async () => {
    using world = await arranged();
    const { it, tool } = world;
    const before = it.files();
    const secrets = {
      GITHUB_TOKEN: "CANARY",
      ANY_NAME: "CANARY",
      http_proxy: "http://me:CANARY@127.0.0.1:1",
    };
    const { statuses } = await it.apply(tricks("vcrun2022", "physx"), {
      env: { ...tool.env, ...secrets, DISPLAY: ":7", WINETRICKS: "/opt/winetricks" },
    });
    expect([statuses, tool.calls()]).toEqual([["applied"], `${it.game.id} -q vcrun2022 physx`]);
    expect(tool.seen()).not.toContain("CANARY");
    expect(tool.seen().split("\n")).toEqual(
      expect.arrayContaining(["DISPLAY=:7", "WINETRICKS=/opt/winetricks", `STEAM_DIR=${it.steam.root}`]),
    );
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
  });

  test("undo keeps saves made while it ran and since, in files and in the registry", async () => {
    using world = await arranged({}, `echo during > "${SAVE}"`);
    const { it, tool } = world;
    await it.apply(tricks("physx"), tool);
    put(it.inPrefix(`${SAVE}2`), "since");
    put(it.inPrefix("user.reg"), it.read(it.inPrefix("user.reg")).replace("00000003", "00000009"));
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect([SAVE, `${SAVE}2`].map((path) => it.read(it.inPrefix(path)))).toEqual(["during\n", "since"]);
    expect(it.read(it.inPrefix("user.reg"))).toContain("00000009");
    expect(it.read(it.inPrefix("user.reg"))).not.toContain("physx");
  });

  test.each([
    ["vcrun2019\r\n", ["physx", "vcrun2022"], "48190 -q physx\n48190 -q --force vcrun2022"],
    ["physx\n", ["physx", "xact"], "48190 -q xact"],
    ["vcrun2022\n", ["vcrun2019"], ""],
  ])("with %j installed, %p runs %j", async (log, verbs, calls) => {
    using world = await arranged({ prefix: { "winetricks.log": log } });
    const { statuses } = await world.it.apply(tricks(...verbs), world.tool);
    expect([statuses, world.tool.calls()]).toEqual([["applied"], calls]);
  });

  test.each([
    [
      "fails",
      "echo 'the download failed' >&2; exit 3",
      "exit code 3, so its changes were taken back. It printed:\nthe download failed",
    ],
    ["logs nothing", "exit 0", "ended without installing physx"],
  ])("is rolled back when it %s", async (_, then, words) => {
    using world = await arranged({}, then);
    const before = world.it.files();
    const { code, said } = await world.it.apply(tricks("physx"), world.tool);
    expect(said).toContain(words);
    expect([code, world.it.files()]).toEqual([1, before]);
  });

  test("waits for Wine's server to write the registry, so that undo covers it", async () => {
    using world = await arranged({}, `setsid -f sh -c 'sleep 0.6; echo late > drive_c/windows/late'; sleep 0.1`);
    const { it, tool } = world;
    const before = it.files();
    await it.apply(tricks("physx"), tool);
    expect(it.read(it.inPrefix("drive_c/windows/late"))).toBe("late\n");
    await it.undo();
    expect(it.files()).toEqual(before);
  });

  test("is stopped and rolled back when it fills the drive", async () => {
    using world = await arranged({}, "head -c 40M /dev/zero > drive_c/windows/large; sleep 50");
    const { it, tool } = world;
    const [copy, left] = [scratch(), join(scratch(), "left")];
    cpSync(it.game.prefix, copy, { recursive: true, verbatimSymlinks: true });
    const drive = apart("--size", String((1024 + 20) * 2 ** 20), "--tmpfs", it.game.prefix);
    const script = `cp -a ${copy}/. "$0"; "$@"; code=$?; diff -r --no-dereference ${copy} "$0" > ${left}; exit $code`;
    const wrapper = [...drive, "sh", "-c", script, it.game.prefix];
    const { code, said } = await it.apply(tricks("physx"), { ...tool, wrapper });
    expect(said).toContain("is too full");
    expect([code, tool.calls(), it.read(left)]).toEqual([1, "48190 -q physx", ""]);
  });

  test("is rolled back by Ctrl-C", async () => {
    using world = await arranged({}, "sleep 50");
    const { it, tool } = world;
    const before = it.files();
    const terminal = it.inTerminal(tricks("physx"), ["--bypass-confirms"], tool);
    await until(() => it.read(it.inPrefix("user.reg")).includes("physx"));
    terminal.type(KEYS.ctrlC);
    expect([(await terminal.finish()).code, it.files()]).toEqual([130, before]);
  });

  test("ends when funfa is killed, and undo puts the prefix right", async () => {
    const pid = join(scratch(), "pid");
    using world = await arranged({}, `echo $$ > ${pid}.new; mv ${pid}.new ${pid}; sleep 50`);
    const { it, tool } = world;
    const before = it.files();
    const { child } = it.start(tricks("physx"), { ...tool, wrapper: [] });
    await until(() => existsSync(pid));
    child.kill("SIGKILL");
    await until(() => !isRunning(pid));
    await it.undo();
    expect(it.files()).toEqual(before);
  });

  test("at its time limit stops even what left its process group", async () => {
    const [home, pid] = [scratch(), join(scratch(), "pid")];
    const argv = ["sh", "-c", `setsid -f sh -c 'echo $$ > ${pid}; exec sleep 50'; sleep 50`];
    const running = inScope(function* () {
      yield* runUnconfined(placesFrom({}, home), { argv, env: {} }, 1000);
    });
    await expect(running).rejects.toThrow("time limit of 1 second");
    expect(isRunning(pid)).toBe(false);
  });

  test("needs a person, whatever the flag", async () => {
    using world = await arranged();
    world.it.configure({});
    expect((await world.it.apply(tricks("physx"), world.tool)).statuses).toEqual(["denied"]);
    expect(world.tool.calls()).toBe("");
  });

  test("does not copy a game that is installed in the prefix", () => {
    const prefix = scratch();
    truncateSync(put(join(prefix, "drive_c/Program Files/Other Game/data")), 3 * 2 ** 30);
    for (const folder of ["windows", "users", "Games/This"])
      mkdirSync(join(prefix, "drive_c", folder), { recursive: true });
    const paths = watchedPaths(prefix, join(prefix, "drive_c/Games/This")).map((path) => path.slice(prefix.length + 1));
    expect(paths).toEqual(expect.arrayContaining(["user.reg", "drive_c/windows", "drive_c/Program Files/dotnet"]));
    expect(paths.filter((path) => /Game|users|Program Files$/.test(path))).toEqual([]);
  });
});

describe("the means of running winetricks", () => {
  test("the Flatpak is let into the game's library for that run", async () => {
    using world = await arranged({ card: true }, "", "flatpak");
    const { it, tool } = world;
    expect((await it.apply(tricks("physx"), tool)).statuses).toEqual(["applied"]);
    expect(tool.calls()).toBe(
      `run --filesystem=${it.steam.root} --filesystem=${it.library} ${FLATPAK} ${it.game.id} -q physx`,
    );
  });

  test("a shortcut goes by its app id", async () => {
    using world = await arranged();
    const { id, prefix } = world.it.steam.addShortcut({ name: "By Hand", proton: "proton_10" });
    expect((await world.it.apply(tricks("physx"), { ...world.tool, id })).statuses).toEqual(["applied"]);
    expect([world.tool.calls(), world.it.read(join(prefix, "winetricks.log"))]).toEqual([`${id} -q physx`, "physx\n"]);
  });

  test.each([
    [
      "Heroic",
      (home) => heroicHome({ home, games: [{ appName: "a", name: "A" }] }),
      "tools/winetricks",
      "tools/proton/GE-Proton9-27/files/bin/wine",
    ],
    [
      "Lutris",
      (home) => lutrisHome({ home, games: [{ slug: "a", name: "A" }] }),
      "runtime/winetricks/winetricks",
      "runners/wine/wine-ge-8-26-x86_64/bin/wine",
    ],
  ])("%s uses its own winetricks and the game's Wine", async (launcher, arrange, script, wine) => {
    using world = await arranged();
    const { it } = world;
    const { root, games } = arrange(it.steam.home);
    const [{ id, prefix }] = games;
    const before = treeState(prefix);
    expect((await it.apply(tricks("physx"), { id })).said).toContain(`In ${launcher}, open Winetricks`);
    const tool = standIn(join(root, script));
    expect((await it.apply(tricks("physx"), { id })).statuses).toEqual(["applied"]);
    expect(tool.seen().split("\n")).toEqual(
      expect.arrayContaining([`WINE=${join(root, wine)}`, `WINEPREFIX=${prefix}`]),
    );
    await it.undo();
    expect(treeState(prefix)).toEqual(before);
  });

  test("a Flatpak launcher's winetricks runs inside that Flatpak", async () => {
    using world = await arranged({}, "", "flatpak");
    const { root } = heroicHome({ home: world.it.steam.home, flatpak: true, games: [{ appName: "a", name: "A" }] });
    const script = put(join(root, "tools/winetricks"), "", 0o755);
    expect((await world.it.apply(tricks("physx"), { ...world.tool, id: "heroic:a" })).statuses).toEqual(["applied"]);
    expect(world.tool.calls()).toBe(`run --command=${script} com.heroicgameslauncher.hgl -q physx`);
  });

  test.each([
    ["steamos", `flatpak install flathub ${FLATPAK}`],
    ["fedora", "sudo dnf install protontricks"],
    ["arch", "sudo pacman -S protontricks"],
  ])("without protontricks, a player on %s is told: %s", async (id, command) => {
    using world = await arranged();
    const hardware = machineFolder({});
    put(join(hardware, "etc/os-release"), `ID=${id}\nNAME=${id}\n`);
    const { code, statuses, said } = await world.it.apply(tricks("physx"), {
      env: { FUNFA_FAKE_HARDWARE: hardware, PATH: scratch() },
    });
    expect([code, statuses]).toEqual([0, ["for_you"]]);
    expect(said).toContain(command);
  });
});
