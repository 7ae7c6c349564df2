import { describe, expect, test } from "bun:test";
import { Effect, Fiber } from "effect";
import { call, MODEL_KEY, submit } from "./support/scripted-model.ts";
import { inSession, planned, rule } from "./support/session.ts";

const options = (text: string) => ({ kind: "set_launch_options", options: text, title: "Set options" });
const skill = (name: string) => call("load_skill", { name });
const budgets = (changes: object) => ({ budgets: { turns: 12, seconds: 100, dollars: 1, ...changes } });

describe("planning", () => {
  test("an ordinary game takes one request, which holds the two skills and offers no apply_command", async () => {
    const finding = { id: "x", severity: "hint" as const, message: "A hint.", evidence: [] };
    const { value, requests, spent, emitted } = await planned({
      turns: [submit([options("%command% -windowed")])],
      draft: { verdict: "works", summary: "Fine.", findings: [finding], steps: [] },
    });
    expect(value).toMatchObject({
      verdict: "fixable",
      findings: [finding],
      steps: [{ options: "%command% -windowed", from: "", fix: 1 }],
    });
    expect(requests).toHaveLength(1);
    expect(requests[0].tools.sort()).toEqual(["bash", "fetch_page", "load_skill", "submit_plan", "task", "web_search"]);
    expect(requests[0].system).toContain("# The loop");
    expect(requests[0].system).toContain("# Writing the plan");
    expect(spent).toMatchObject({ model: "scripted/main", requests: 1, tokens: 1100 });
    expect(spent.dollars).toBeCloseTo(0.0045, 6);
    expect(emitted).toEqual([{ type: "agent_action", tool: "submit_plan", subject: "fixable" }]);
  });

  test("a valid plan ends the research even beside another call", async () => {
    const { value, requests } = await planned({ turns: [[skill("deck"), submit([])]] });
    expect(value?.verdict).toBe("works");
    expect(requests).toHaveLength(1);
  });

  test.each([
    ["a no-op", options("DXVK_ASYNC=1 %command%"), "DXVK_ASYNC"],
    ["a missing field", { kind: "winetricks", title: "Install" }, "verbs"],
    ["another kind's field", { ...options("%command% -a"), verbs: ["xact"] }, "verbs"],
    ["an unknown kind", { kind: "run_script", title: "Run" }, "kind"],
    ["a path outside the game", { kind: "edit", path: "/etc/motd", old: "", new: "x", title: "Edit" }, "Step 1"],
    ["the player's deny", { kind: "winetricks", verbs: ["xact"], title: "Install" }, "I install those myself"],
  ])("%s comes back with the reason, and the next plan is taken", async (_name, step, reason) => {
    const { value, results } = await planned({
      turns: [submit([step]), submit([options("%command% -dx11")])],
      config: { permission: [rule("winetricks", "*", "deny", "I install those myself")] },
    });
    expect(results[0]).toContain(reason);
    expect(value?.steps).toMatchObject([{ options: "%command% -dx11" }]);
  });

  test("fields that a model fills in with blanks count as absent, unless the kind needs them", async () => {
    const blanks = { tool: "", version: "", verbs: [], path: "", readOnly: false, from: "", why: "", sha256: null };
    const { value } = await planned({
      turns: [submit([{ ...blanks, kind: "edit", title: "Create", path: "a.ini", old: "", new: "x=1" }])],
    });
    expect(value?.steps).toEqual([{ kind: "edit", title: "Create", path: "a.ini", old: "", new: "x=1", fix: 1 }]);
  });

  test("a model that only talks is reminded once", async () => {
    const reminded = await planned({ turns: [{ text: "Try GE-Proton." }, submit([])] });
    expect(reminded.value?.verdict).toBe("works");
    const stubborn = await planned({ turns: [{ text: "Hm." }, { text: "Hm." }, submit([])] });
    expect(stubborn.error).toMatchObject({ code: "model", message: expect.stringContaining("without handing in") });
    expect(stubborn.requests).toHaveLength(2);
  });

  test("a revision goes on in the same conversation, with research allowed", async () => {
    const { value, requests } = await inSession(
      { turns: [submit([options("%command% -a")]), skill("deck"), submit([options("%command% -b")])] },
      (session) => Effect.andThen(session.plan, session.revise("use b, I am wanderer77")),
    );
    expect(value?.steps).toMatchObject([{ options: "%command% -b" }]);
    expect(requests[1].said.at(-1)).toEndWith("use b, I am <user>");
  });
});

describe("rules", () => {
  test("wholly denied tools and denied skills are hidden, and cannot be used", async () => {
    const permission = [rule("bash", "*", "deny"), rule("task", "*", "deny"), rule("skill", "mods", "deny", "No mods")];
    const { requests, results, emitted } = await planned({
      config: { permission },
      turns: [[call("bash", { command: "echo $((6*7))" }), skill("mods"), skill("deck")], submit([])],
    });
    expect(requests[0].tools.sort()).toEqual(["fetch_page", "load_skill", "submit_plan", "web_search"]);
    expect(requests[0].raw).toContain("deck: Steam Deck");
    expect(requests[0].raw).not.toContain("mods: Mods");
    expect(results).toEqual([
      expect.stringContaining("not found"),
      "Denied: No mods",
      expect.stringContaining("# Steam Deck"),
    ]);
    expect(emitted.filter(({ type }) => type === "agent_action")).toHaveLength(4);
  });

  test("under default-deny only submit_plan is left", async () => {
    const { requests } = await planned({ config: { permission: [rule("*", "*", "deny")] }, turns: [submit([])] });
    expect(requests[0].tools).toEqual(["submit_plan"]);
  });

  test.each(["read", "write", "edit", "apply_command"])("%s cannot be called while planning", async (tool) => {
    const input = { path: "/etc/os-release", argv: ["true"], writes: [], reason: "x" };
    const { results } = await planned({ bypassConfirms: true, turns: [call(tool, input), submit([])] });
    expect(results).toEqual([`Tool ${tool} not found`]);
  });

  test("the third identical call is a doom loop, whatever the order of its keys", async () => {
    const url = "https://www.protondb.com/app/1";
    const [one, other] = [call("fetch_page", { url, page: 1 }), call("fetch_page", { page: 1, url })];
    const { results } = await planned({ turns: [one, skill("deck"), other, one, submit([])] });
    expect(results.map((result) => result.includes("this very call 3 times"))).toEqual([false, false, false, true]);
  });

  test("a player's reason for saying no reaches the model", async () => {
    const { results } = await planned({
      approver: { ask: () => Effect.succeed({ type: "reject", reason: "not that site", by: "you" }) },
      turns: [call("fetch_page", { url: "https://example.com/fix" }), submit([])],
    });
    expect(results[0]).toContain("not that site");
  });

  test("without a key, search points to fetch_page", async () => {
    const { results } = await planned({ turns: [call("web_search", { query: "hades crash" }), submit([])] });
    expect(results[0]).toContain("Use fetch_page");
  });
});

describe("budgets", () => {
  test("requests stop at the limit, and the last one is announced", async () => {
    const { error, requests } = await planned({
      config: budgets({ turns: 3 }),
      turns: [skill("deck"), skill("mods"), skill("video"), submit([])],
    });
    expect(error).toMatchObject({ code: "model", message: "The model used up its budget of 3 requests." });
    expect(requests.map(({ said }) => said.at(-1)?.includes("one more reply"))).toEqual([false, false, true]);
  });

  test("a plan in the last request counts", async () => {
    const { value } = await planned({ config: budgets({ turns: 1, dollars: 0.001 }), turns: [submit([])] });
    expect(value?.verdict).toBe("works");
  });

  test("cost", async () => {
    const { error, requests } = await planned({
      config: budgets({ dollars: 0.008 }),
      turns: [skill("deck"), skill("mods"), submit([])],
    });
    expect(error?.message).toBe("The model used up its budget of $0.008.");
    expect(requests).toHaveLength(2);
  });

  test.each([
    ["a provider", "hang" as const],
    ["a command", call("bash", { command: "sleep 600" })],
  ])("time runs out on %s that hangs", async (_name, turn) => {
    const { error } = await planned({ config: budgets({ seconds: 1 }), turns: [turn, "hang"] });
    expect(error?.message).toBe("The model used up its budget of 1 second.");
  });

  test("waiting for the player takes none of the time", async () => {
    const { value } = await planned({
      config: { ...budgets({ seconds: 4 }), permission: [rule("skill", "*", "ask")] },
      approver: { ask: () => Effect.as(Effect.sleep(4200), { type: "once", by: "you" }) },
      turns: [skill("deck"), submit([])],
    });
    expect(value?.verdict).toBe("works");
  });
});

describe("a provider's errors", () => {
  test.each([
    [401, `Incorrect API key provided: ${MODEL_KEY}`, "did not accept the key", 1],
    [402, "Payment required", "credit or quota is used up", 1],
    [429, "You exceeded your current quota, please check your plan and billing details", "credit or quota", 1],
    [429, "Rate limit reached", "limiting how often", 2],
    [503, "Service Unavailable", "down or overloaded", 2],
    [404, "No such model", "No such model", 1],
  ])("%i %s", async (status, message, explanation, tries) => {
    const failure = { status, message, headers: { "retry-after": "3000" } };
    const { error, requests } = await planned({ turns: [failure, failure, failure] });
    expect(error).toMatchObject({ code: "model", message: expect.stringContaining(explanation) });
    expect(error?.message).not.toContain(MODEL_KEY);
    expect(requests).toHaveLength(tries);
  });

  test("one hiccup is retried", async () => {
    const { value, spent } = await planned({ turns: [{ status: 503, message: "Overloaded" }, submit([])] });
    expect(value?.verdict).toBe("works");
    expect(spent.requests).toBe(2);
  });
});

test("interrupting withdraws an open question and makes no further request", async () => {
  const asked = Promise.withResolvers<void>();
  let withdrawn = false;
  const ask = () =>
    Effect.callback<never>(() => {
      asked.resolve();
      return Effect.sync(() => {
        withdrawn = true;
      });
    });
  const { requests } = await inSession(
    { approver: { ask }, turns: [call("fetch_page", { url: "https://example.com/" }), submit([])] },
    Effect.fnUntraced(function* (session) {
      const fiber = yield* Effect.forkChild(session.plan);
      yield* Effect.promise(() => asked.promise);
      yield* Fiber.interrupt(fiber);
    }),
  );
  expect(withdrawn).toBe(true);
  expect(requests).toHaveLength(1);
});

describe("repair", () => {
  const failure = {
    step: { kind: "edit" as const, path: "a.ini", old: "x", new: "y", title: "Edit" },
    outcome: { status: "failed" as const, detail: "wanderer77 has no a.ini" },
    willRetry: false,
  };
  const command = (...argv: string[]) => call("apply_command", { argv, writes: ["a.ini"], reason: "It is missing." });

  async function repair(turns: Parameters<typeof planned>[0]["turns"], status: "applied" | "failed", bypass = true) {
    const executed: object[] = [];
    const execute = (step: object) => Effect.sync(() => executed.push(step) && { status });
    const run = await inSession({ bypassConfirms: bypass, turns: [submit([]), ...turns] }, (session) =>
      Effect.andThen(session.plan, session.repair(failure, execute as never)),
    );
    return { ...run, executed };
  }

  test("switches apply_command on, and runs what the gate allowed", async () => {
    const { value, executed, requests } = await repair([command("touch", "a.ini"), { text: "Made it." }], "applied");
    expect(value).toBe(true);
    expect(executed).toMatchObject([{ kind: "apply_command", argv: ["touch", "a.ini"], writes: ["a.ini"] }]);
    expect(requests.map(({ tools }) => tools.includes("apply_command"))).toEqual([false, true, true]);
    expect(requests[1].said.at(-1)).toContain("<user> has no a.ini");
  });

  test.each([
    ["no command", [{ text: "Repaired." }], "applied", true, 0],
    ["a command that failed", [command("false"), { text: "Repaired." }], "failed", true, 1],
    [
      "only looking",
      [call("apply_command", { argv: ["ls"], writes: [], reason: "Look." }), { text: "Repaired." }],
      "applied",
      true,
      1,
    ],
    ["giving up", [command("true"), { text: "NOT REPAIRED" }], "applied", true, 1],
    ["nobody to ask", [command("true"), { text: "Repaired." }], "applied", false, 0],
    ["a URL in the argv", [command("curl", "https://example.com/x"), { text: "Repaired." }], "applied", true, 0],
  ] as const)("%s is no repair", async (_name, turns, status, bypass, runs) => {
    const { value, executed } = await repair([...turns], status, bypass);
    expect(value).toBe(false);
    expect(executed).toHaveLength(runs);
  });
});
