import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { Effect } from "effect";
import { makeEvents } from "../../plan/src/event.ts";
import { placesFrom } from "../../plan/src/places.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { connectHomeAssistant } from "../src/home-assistant/connect.ts";
import { homeAssistantSecrets } from "../src/home-assistant/token.ts";
import { aGate } from "./support/gate.ts";
import { startHomeAssistant, TOKEN, until } from "./support/home-assistant.ts";

/** Puts each request to a gate that asks the stand-in's phone, and gives the decisions. */
function ask(server, requests, { token = TOKEN, others = [], ...settings } = {}) {
  const config = { url: server.url, notify: "mobile_app_phone", tokenVariable: "HA", timeoutSeconds: 20, ...settings };
  const events = makeEvents();
  const program = Effect.gen(function* () {
    const phone = yield* connectHomeAssistant(config, placesFrom({ HA: token }, scratch()), events, "Portal");
    const { gate } = aGate({ approvers: [phone, ...others], emit: events.emit, permission: { "*": "ask" } });
    return yield* Effect.forEach(requests, ([surface, subject]) => gate.permit({ surface, subject }));
  });
  return Effect.runPromise(Effect.scoped(program));
}

const PAGE = ["webfetch", "https://example.org/a"];
const tapping = (title, data) => ({ onNotification: (sent, server) => server.tap(sent.button(title), data) });

describe("a question on the phone", () => {
  test("shows what will be done, is cleared, and moves the sensors", async () => {
    using server = startHomeAssistant(tapping("Once"));
    expect(await ask(server, [PAGE])).toEqual([{ allowed: true, by: "you on your phone" }]);
    const [sent] = server.notifications;
    expect(sent.message).toContain("Game: Portal\nExactly: https://example.org/a");
    expect(sent.data.actions.map((action) => action.title)).toEqual(["Once", "Always, for this run", "Reject"]);
    expect(server.cleared).toEqual([sent.data.tag]);
    expect(server.statesOf("sensor.funfa_state")).toEqual(["working", "waiting_permission", "working", "idle"]);
    expect(server.statesOf("binary_sensor.funfa_permission_pending")).toEqual(["off", "on", "off", "off"]);
    expect(server.states.find(({ state }) => state === "on").attributes).toMatchObject({
      type: "webfetch",
      pattern: "https://example.org/*",
    });
    expect(JSON.stringify(server.states)).not.toContain(sent.button("Once").slice(-32));
    await until(() => server.sockets.size === 0);
  });

  test("always holds for the run, and is not offered for a shell", async () => {
    using server = startHomeAssistant({
      onNotification: (sent, server) =>
        server.tap(sent.button("Always") ?? sent.button("Reject"), { reply_text: "No shells" }),
    });
    const decisions = await ask(server, [PAGE, ["webfetch", "https://example.org/b"], ["bash", "sh -c ls"]]);
    expect(decisions).toMatchObject([
      { allowed: true },
      { allowed: true },
      { declined: true, reason: expect.stringContaining("No shells") },
    ]);
    expect(server.notifications).toHaveLength(2);
  });

  test("a stale, made-up or stranger's tap approves nothing", async () => {
    using server = startHomeAssistant({
      onNotification(sent, server) {
        const [first] = server.notifications;
        server.tap(first.button("Once"));
        if (sent === first) return;
        server.tap(sent.button("Reject").replace("REJECT", "ONCE"));
        server.tap(sent.button("Once"), { user: "guest" });
        server.tap(sent.button("Reject"));
        server.tap(sent.button("Once"));
      },
    });
    expect((await ask(server, [PAGE, PAGE], { userId: "owner" })).map((made) => made.allowed)).toEqual([true, false]);
  });

  test("text stays text, and the token stays out", async () => {
    using server = startHomeAssistant(tapping("Reject"));
    await ask(server, [["websearch", `<b>a</b> {{ b }} &lt; \u202e\nAfter: ${TOKEN}`]]);
    const { message } = server.notifications[0];
    expect(message).toContain("&lt;b&gt;a&lt;/b&gt; &#123;{ b }} &amp;lt; \\u{202e}\\nAfter: ");
    expect(message).not.toContain(TOKEN);
  });

  test("an answer at the terminal clears it", async () => {
    using server = startHomeAssistant();
    const terminal = {
      ask: () =>
        Effect.as(
          Effect.promise(() => until(() => server.notifications.length)),
          { type: "once", by: "the terminal" },
        ),
    };
    expect(await ask(server, [PAGE], { others: [terminal] })).toEqual([{ allowed: true, by: "the terminal" }]);
    expect(server.cleared).toHaveLength(1);
  });
});

describe("denies with the reason", () => {
  const eachSocket = (act) => ({ onNotification: (_sent, server) => server.sockets.forEach(act) });

  test.each([
    ["timed out", {}, { timeoutSeconds: 0.2 }],
    ["timed out", { mode: "silent" }, { timeoutSeconds: 0.2 }],
    ["refused the token", {}, { token: "wrong" }],
    ["no Home Assistant token", {}, { token: "" }],
    ["administrator's token", { mode: "not-admin" }, {}],
    ["notify.mobile_app_other: Service not found", {}, { notify: "mobile_app_other" }],
    ["closed the connection", eachSocket((socket) => socket.close()), {}],
    ["closed the connection", eachSocket((socket) => socket.send("<html>")), {}],
  ])("%s (%#)", async (reason, behaviour, settings) => {
    using server = startHomeAssistant(behaviour);
    expect(await ask(server, [PAGE], settings)).toMatchObject([
      { allowed: false, declined: false, reason: expect.stringContaining(reason) },
    ]);
    await until(() => server.sockets.size === 0);
  });

  test("a server that is down", async () => {
    const server = startHomeAssistant();
    server[Symbol.dispose]();
    expect((await ask(server, [PAGE]))[0].reason).toContain("could not be reached");
  });

  test("a question too long to show in full", async () => {
    using server = startHomeAssistant(tapping("Once"));
    expect((await ask(server, [["websearch", "word ".repeat(800)]]))[0].reason).toContain("too long");
    expect(server.notifications).toEqual([]);
  });
});

test("a token file is read as an editor saves it", () => {
  const tokenFile = put(join(scratch(), "token"), `\uFEFF${TOKEN}\r\n`);
  expect(homeAssistantSecrets({ tokenFile }, placesFrom({}, scratch()))).toEqual([TOKEN]);
});
