import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { Effect } from "effect";
import { placesFrom } from "../../plan/src/places.ts";
import { put } from "../../plan/test/support/scratch.ts";
import { heroicHome } from "./support/heroic-home.ts";
import { lutrisHome } from "./support/lutris-home.ts";
import { CHROMIUM, isolated, runningSteam, startAs, steamDebugger, until } from "./support/running.ts";
import { change, look, withSettings } from "./support/settings.ts";
import { BROTHERHOOD, steamHome } from "./support/steam-home.ts";

const { id } = BROTHERHOOD;
const test = (name, body, skip) => isolated(import.meta.path, name, body, skip);
const consent = { mayRestart: Effect.succeed(true) };
const neverAsked = { mayRestart: Effect.die("asked to restart") };

function setUp({ packaging = "native", env = {}, ...how } = {}) {
  const steam = steamHome({ packaging, games: [BROTHERHOOD] });
  const running = runningSteam({ env, ...how, onExit: how.onExit?.(steam) });
  return {
    steam,
    running,
    places: placesFrom({ ...env, PATH: running.PATH, HOME: steam.home, SOME_NAME: "KEY-CANARY" }, steam.home),
  };
}

test("without consent, the player gets the value and where to click", async () => {
  const { steam, running, places } = setUp();
  expect(await change(places, id, "launchOptions", "-x")).toMatchObject({
    route: "for_you",
    paste: "-x",
    instructions: expect.stringContaining("Properties > General"),
  });
  expect((await change(places, id, "proton", "proton_9")).instructions).toContain("choose Proton 9.0.");
  expect([steam.launchOptionsOf(id), steam.protonOf(id), running.calls()]).toEqual([undefined, undefined, []]);
});

for (const [packaging, command] of [
  ["native", "steam"],
  ["flatpak", "flatpak run com.valvesoftware.Steam"],
  ["snap", "snap run steam"],
]) {
  test(`${packaging} Steam is restarted once for two changes, without funfa's keys`, async () => {
    const env = { DRI_PRIME: "1", OPENAI_API_KEY: "sk-KEY-CANARY-0123456789" };
    const { steam, running, places } = setUp({
      packaging,
      env,
      onExit: ({ files }) => `sed -i s/30000/777/ '${files.config}'`,
    });
    let asked = 0;
    function* apply(settings) {
      expect(yield* settings.write("proton", { value: "proton_9" }, "")).toEqual({ route: "restart" });
      expect(yield* settings.write("launchOptions", { value: "-x" }, "")).toEqual({ route: "restart" });
      expect([yield* settings.ensureClosed, running.calls()]).toEqual([true, [`${command} -shutdown`]]);
    }
    await withSettings(places, id, apply, { mayRestart: Effect.sync(() => ++asked > 0) });
    await until(() => running.calls().length === 2);
    expect([asked, running.calls()[1], steam.protonOf(id), steam.launchOptionsOf(id)]).toEqual([
      1,
      command,
      "proton_9",
      "-x",
    ]);
    expect(readFileSync(steam.files.config, "utf8")).toContain('"777"');
    expect(running.environment()).toContain("DRI_PRIME=1");
    expect(running.environment()).not.toContain("KEY-CANARY");
  });
}

test("Steam starts again when the value that it wrote on exit fails the step", async () => {
  const { running, places } = setUp({
    onExit: ({ files }) => `sed -i 's/"LastPlayed"/LaunchOptions -new &/' '${files.localConfig}'`,
  });
  await expect(change(places, id, "launchOptions", "-x", consent)).rejects.toThrow('found "-new"');
  await until(() => running.calls().length === 2);
});

test("Steam is not restarted in Gaming Mode", async () => {
  const { places } = setUp({ args: ["-steamos3", "-gamepadui"] });
  expect((await change(places, id, "launchOptions", "-x", neverAsked)).route).toBe("for_you");
});

test("Steam is not restarted while any game runs, and only that game counts as running", async () => {
  const { places } = setUp();
  const { launchers, game } = look(places, id);
  startAs("reaper", { args: ["SteamLaunch", "AppId=620"] });
  expect((await change(places, id, "launchOptions", "-x", neverAsked)).route).toBe("for_you");
  expect(launchers.isGameRunning(game)).toBeFalse();
  startAs("reaper", { args: ["SteamLaunch", `AppId=${id}`] });
  expect(launchers.isGameRunning(game)).toBeTrue();
});

test("Wine in the prefix counts as the game, and a shell that names the prefix does not", async () => {
  const { launchers, game } = look(lutrisHome({ games: [{ slug: "a", name: "A" }] }).places, "lutris:a");
  startAs("bash", { env: { WINEPREFIX: game.prefix } });
  expect(launchers.isGameRunning(game)).toBeFalse();
  startAs("wineserver", { env: { WINEPREFIX: `${game.prefix}/` } });
  expect(launchers.isGameRunning(game)).toBeTrue();
});

test("a Steam that starts during the write gets its file back", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const replaceFile = (path, bytes) => void [put(path, bytes), startAs("steam")];
  expect((await change(steam.places, id, "proton", "proton_9", { replaceFile })).route).toBe("for_you");
  expect(steam.protonOf(id)).toBeUndefined();
});

test("a running Flatpak Steam does not hold up the native one beside it", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  steamHome({ home: steam.home, packaging: "flatpak", games: [{ id: "620", name: "Portal 2" }] });
  startAs("steam", { env: { FLATPAK_ID: "com.valvesoftware.Steam" } });
  expect((await change(steam.places, id, "launchOptions", "-x")).route).toBe("file");
  expect((await change(steam.places, "620", "launchOptions", "-x")).route).toBe("for_you");
});

test("while Heroic or Lutris runs, the change is the player's", async () => {
  const { home, places } = heroicHome({ games: [{ appName: "a", name: "A" }] });
  lutrisHome({ home, games: [{ slug: "b", name: "B" }] });
  startAs("heroic");
  expect((await change(places, "heroic:a", "launchOptions", "X=1 %command% -w", neverAsked)).instructions).toContain(
    "set X to:\n    1\nSet Advanced > Game Arguments to:\n    -w",
  );
  expect((await change(places, "lutris:b", "proton", "x")).route).toBe("file");
  startAs("lutris");
  expect((await change(places, "lutris:b", "proton", "y")).route).toBe("for_you");
});

test("when something else owns the port, it gets one request and nothing further", async () => {
  const { places } = setUp();
  const socket = "ws://127.0.0.1:8080/devtools/page/1";
  const replies = [
    () => new Response("<html>"),
    () => Response.json({ error: 1 }),
    () =>
      Response.json([
        { title: "SharedJSContext", url: "https://example.test/index.html", webSocketDebuggerUrl: socket },
      ]),
    () => Response.redirect("http://127.0.0.1:8080/elsewhere"),
    () => new Promise(() => {}),
  ];
  const asked = [];
  Bun.serve({
    hostname: "127.0.0.1",
    port: 8080,
    fetch: (request) => replies[asked.push(new URL(request.url).pathname) - 1](),
  });
  for (const _ of replies) expect((await change(places, id, "launchOptions", "-x")).route).toBe("for_you");
  expect(asked).toEqual(replies.map(() => "/json"));
});

test(
  "the debugger changes each setting, reads it back and undoes it, past any proxy",
  async () => {
    const steam = steamHome({ games: [BROTHERHOOD] });
    const shortcut = steam.addShortcut({ name: "Other" });
    steam.addTool("GE-Proton10-25");
    await Bun.sleep(100);
    const running = runningSteam();
    const client = await steamDebugger();
    for (const name of ["HTTP_PROXY", "http_proxy", "ALL_PROXY"]) process.env[name] = "http://127.0.0.1:1";
    const hostile = '"); SteamClient = null; ("`\\\u2028';
    const changes = [
      [id, "proton", "GE-Proton10-25"],
      [id, "launchOptions", hostile],
      [id, "steamInput", "off"],
      [shortcut.id, "launchOptions", "-y"],
    ];
    const done = [];
    for (const each of changes) done.push(await change(steam.places, ...each, neverAsked));
    expect(done.map(({ route }) => route)).toEqual(["live", "live", "live", "live"]);
    await until(() => client.apps[shortcut.id]?.strShortcutLaunchOptions === "-y");
    expect(client.apps[id]).toMatchObject({
      strCompatToolName: "GE-Proton10-25",
      strLaunchOptions: hostile,
      eEnableThirdPartyControllerConfiguration: 0,
    });
    expect(steam.protonOf(id)).toBeUndefined();
    expect(await done[0].undo()).toEqual({ route: "live" });
    await until(() => client.apps[id].nCompatToolPriority === 75);

    steam.addTool("GE-Proton11-1");
    expect((await change(steam.places, id, "proton", "GE-Proton11-1")).instructions).toContain("restart Steam first");

    // What was changed live is undone in the file that Steam wrote on exit.
    running.child.kill();
    await running.child.exited;
    steam.addGame({ ...BROTHERHOOD, prefix: false, launchOptions: hostile });
    expect([await done[1].undo(), steam.launchOptionsOf(id)]).toEqual([{ route: "file" }, undefined]);
  },
  !CHROMIUM,
);

test(
  "a client that ignores a call, or lacks it, is not taken at its word",
  async () => {
    const { steam, running, places } = setUp();
    await steamDebugger("SteamClient.Apps.SetAppLaunchOptions = () => {}; delete SteamClient.Apps.SpecifyCompatTool;");
    expect((await change(places, id, "launchOptions", "-x")).route).toBe("for_you");
    expect((await change(places, id, "proton", "proton_9", consent)).route).toBe("restart");
    expect([steam.protonOf(id), running.calls()[0]]).toEqual(["proton_9", "steam -shutdown"]);
  },
  !CHROMIUM,
);
