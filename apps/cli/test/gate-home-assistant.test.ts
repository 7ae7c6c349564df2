import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { call, submit } from "../../../packages/agent/test/support/scripted-model.ts";
import { startHomeAssistant, TOKEN, until } from "../../../packages/gate/test/support/home-assistant.ts";
import { put } from "../../../packages/plan/test/support/scratch.ts";
import { applying } from "./support/applying.ts";
import { funfa, inTerminal } from "./support/funfa.ts";
import { GAME, withModel } from "./support/with-model.ts";

const tapping = (title) => ({ onNotification: (sent, server) => server.tap(sent.button(title)) });

function withPhone(server, { token = TOKEN, ...settings } = {}) {
  const { steam, planFile, inGame, read, state } = applying();
  const homeAssistant = { url: server.url, notify: "notify.mobile_app_phone", tokenFile: "token", ...settings };
  put(join(steam.places.config, "config.jsonc"), JSON.stringify({ homeAssistant }));
  put(join(steam.places.config, "token"), `${token}\n`);
  const args = ["apply", planFile([{ kind: "edit", path: "game.ini", old: "Fps=30", new: "Fps=60" }]), "--offline"];
  return {
    // Home Assistant is reached directly, so a proxy never sees its token.
    unattended: () =>
      funfa([...args, "--json"], { home: steam.home, env: { HTTP_PROXY: "http://127.0.0.1:1", NO_PROXY: "" } }),
    atTerminal: () => inTerminal(args, { home: steam.home }),
    changed: () => read(inGame("game.ini")).includes("Fps=60"),
    log: () => read(join(state, "review-log.jsonl")),
  };
}

describe("with no terminal", () => {
  test("a tap applies the plan, and the sensors end idle", async () => {
    using server = startHomeAssistant(tapping("Once"));
    const { unattended, changed, log } = withPhone(server);
    expect([(await unattended()).code, changed()]).toEqual([0, true]);
    expect(server.notifications[0].message).toContain("Edits: game.ini\nBefore: Fps=30\nAfter: Fps=60");
    expect(server.statesOf("sensor.funfa_state")).toEqual(["working", "waiting_permission", "working", "idle"]);
    expect(JSON.parse(log())).toMatchObject({ decision: "allowed", by: "you on your phone" });
  });

  test.each([
    ["declined", "on your phone", tapping("Reject"), {}],
    ["denied", "timed out", {}, { timeoutSeconds: 0.3 }],
    ["denied", "refused the token", {}, { token: "a-wrong-token" }],
    [
      "denied",
      "closed the connection",
      { onNotification: (_, server) => server.sockets.forEach((socket) => void socket.close()) },
      {},
    ],
  ])("%s: %s", async (status, reason, behaviour, settings) => {
    using server = startHomeAssistant(behaviour);
    const { unattended, changed } = withPhone(server, settings);
    const { code, json } = await unattended();
    expect([code, changed()]).toEqual([3, false]);
    expect(json.steps).toMatchObject([{ status, detail: expect.stringContaining(reason) }]);
  });
});

describe("at a terminal", () => {
  test("the phone's answer closes the menu", async () => {
    using server = startHomeAssistant();
    const { atTerminal, changed } = withPhone(server);
    const terminal = atTerminal();
    await terminal.see("Apply this fix?");
    await until(() => server.notifications.length > 0);
    server.tap(server.notifications[0].button("Once"));
    expect([(await terminal.finish()).code, changed()]).toEqual([0, true]);
  });

  test("the terminal's answer clears the phone", async () => {
    using server = startHomeAssistant();
    const { atTerminal, changed } = withPhone(server);
    const terminal = atTerminal();
    await until(() => server.notifications.length > 0);
    await terminal.choose("Apply this fix?", "No");
    expect([(await terminal.finish()).code, changed()]).toEqual([3, false]);
    expect(server.cleared).toEqual([server.notifications[0].data.tag]);
  });

  test("a phone that fails leaves the terminal to answer", async () => {
    using server = startHomeAssistant();
    const { atTerminal, changed } = withPhone(server, { token: "a-wrong-token" });
    const terminal = atTerminal();
    await terminal.choose("Apply this fix?", "Yes");
    const { code, text } = await terminal.finish();
    expect([code, changed()]).toEqual([0, true]);
    expect(text).toContain("refused the token");
  });
});

test("the model's question reaches the phone, and the token reaches neither the model nor the log", async () => {
  using server = startHomeAssistant(tapping("Always"));
  const turns = [
    call("bash", { command: "cat /game/notes.txt" }),
    call("bash", { command: `cat /game/notes.txt ${TOKEN}` }),
    submit([]),
  ];
  using scene = await withModel(turns, { files: { "notes.txt": `a note ${TOKEN}` } });
  const homeAssistant = { url: server.url, notify: "mobile_app_phone", tokenVariable: "HOUSE" };
  scene.inConfig("config.jsonc", { homeAssistant, permission: { bash: "ask" } });
  expect((await scene.run([GAME, "--json"], { HOUSE: TOKEN })).code).toBe(0);
  expect(server.notifications).toHaveLength(1);
  expect(scene.results().join()).toContain("a note <secret>");
  expect(scene.model.requests[1].raw).not.toContain(TOKEN);
  expect(scene.read(join(scene.steam.places.state, "review-log.jsonl"))).toContain("cat /game/notes.txt <secret>");
});
