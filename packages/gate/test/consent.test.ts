import { describe, expect, test } from "bun:test";
import { appendFileSync, chownSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { FunfaError } from "../../plan/src/error.ts";
import { put } from "../../plan/test/support/scratch.ts";
import { decisionsOf, reviewLogPath } from "../src/review-log.ts";
import { aGate, person, step } from "./support/gate.ts";

const proton = (fields = {}) => step("set_proton", { tool: "proton_9", ...fields });
const edit = (fields = {}) => step("edit", { path: "a.ini", old: "", new: "a", ...fields });
const manual = () => step("manual", { instructions: "Click Play." });
const allowedOf = async ({ permitStep }, steps) =>
  (await Promise.all(steps.map((one) => permitStep(one)))).map((made) => made.allowed);

describe("reviewing a plan", () => {
  test("one yes answers every step of the fix, and shows what they really do", async () => {
    const player = person("once");
    const world = aGate({ approvers: [player] });
    const steps = [proton(), edit(), step("winetricks", { verbs: ["vcrun2022"] })];
    expect(await world.review(steps)).toEqual({ type: "decided", fix: 1 });
    expect(await allowedOf(world, steps)).toEqual([true, true, true]);
    expect(player.questions).toHaveLength(1);
    expect(JSON.stringify(player.questions[0].facts)).toContain("proton_9");
    expect(JSON.stringify(player.questions[0].facts)).not.toContain("A title from the plan");
    expect(decisionsOf(world.places, "run-1").map(({ surface, by }) => [surface, by])).toEqual(
      steps.map(({ kind }) => [kind, "the tester"]),
    );
  });

  test("a switch of builds is spelled out", async () => {
    const player = person("once");
    await aGate({ approvers: [player] }).review([proton()], { switchesBuild: () => true });
    expect(player.questions[0].facts.at(-1).value).toContain("Linux and Windows");
  });

  test("a no covers the steps that a rule allows too", async () => {
    const world = aGate({ approvers: [person("reject")], permission: { edit: "allow" } });
    const steps = [proton(), edit()];
    await world.review(steps);
    for (const one of steps) expect(await world.permitStep(one)).toMatchObject({ allowed: false, declined: true });
  });

  test("a yes lifts neither a deny nor the floor", async () => {
    const world = aGate({ approvers: [person("once")], permission: { set_proton: "deny" } });
    const steps = [proton(), edit({ path: "~/.bashrc" }), edit()];
    await world.review(steps);
    expect(await allowedOf(world, steps)).toEqual([false, false, true]);
  });

  test("another fix is offered in its turn, and only it is accepted", async () => {
    const player = person({ type: "other_fix", fix: 2 }, "once", "reject");
    const world = aGate({ approvers: [player] });
    const [first, second] = [proton(), edit({ fix: 2 })];
    expect(await world.review([first, second])).toEqual({ type: "decided", fix: 2 });
    expect(await allowedOf(world, [second, first])).toEqual([true, false]);
    expect(player.questions.map((question) => question.review?.fix)).toEqual([1, 2, undefined]);
  });

  test("it can start at a later fix, or end in a wish", async () => {
    const player = person({ type: "revise", text: "Keep my Proton" });
    const world = aGate({ approvers: [player] });
    expect(await world.review([manual(), proton({ fix: 2 })], { startAt: 2 })).toEqual({
      type: "revise",
      text: "Keep my Proton",
    });
    expect(player.questions[0].review.fix).toBe(2);
  });

  test("nobody is asked about manual steps, allowed steps or an empty plan", async () => {
    const world = aGate({ approvers: [person()], permission: { edit: "allow" } });
    const steps = [manual(), edit()];
    await world.review([]);
    await world.review(steps);
    expect(await allowedOf(world, steps)).toEqual([true, true]);
  });

  test("with nobody there, exactly what is allowed passes", async () => {
    const world = aGate({ permission: { "*": "deny", edit: { "*.ini": "allow" }, set_proton: "ask" } });
    const steps = [edit(), edit({ path: "b.cfg" }), proton()];
    await world.review(steps);
    expect(await allowedOf(world, steps)).toEqual([true, false, false]);
    expect(await world.permitStep(steps[2])).toMatchObject({
      declined: false,
      reason: expect.stringContaining("nobody"),
    });
  });

  test("a yes is not reused for a step that changed, or that now leads elsewhere", async () => {
    const world = aGate({ approvers: [person("once", "reject")] });
    const [changed, moved] = [edit(), edit({ path: "cfg/b.ini" })];
    await world.review([changed, moved]);
    changed.new = "something else";
    symlinkSync(world.home, join(world.folder, "cfg"));
    expect(await allowedOf(world, [changed, moved])).toEqual([false, false]);
  });
});

describe("--bypass-confirms", () => {
  test("answers for steps and undo without asking, and denies other asks", async () => {
    const world = aGate({ bypassConfirms: true, approvers: [person()], permission: { edit: "deny" } });
    const steps = [proton(), edit()];
    await world.review(steps);
    expect(await allowedOf(world, steps)).toEqual([true, false]);
    expect(await world.permit("undo", "run-0")).toEqual({ allowed: true, by: "--bypass-confirms" });
    for (const [surface, subject] of [
      ["webfetch", "https://example.org/"],
      ["mcp", "a:b"],
      ["doom_loop", "bash"],
      ["a_plugin", ""],
    ])
      expect((await world.permit(surface, subject)).allowed).toBe(false);
  });

  const asset = "https://github.com/doitsujin/dxvk/releases/download/v1/a.tar.gz";
  const personal = {
    winetricks: (world) => world.permitStep(step("winetricks", { verbs: ["vcrun2022"] })),
    reset_prefix: (world) => world.permitStep(step("reset_prefix")),
    copy_saves: (world) => world.permitStep(step("copy_saves", { from: "a", to: "b" })),
    install_archive: (world) => world.permitStep(step("install_archive")),
    set_proton: (world) => world.permitStep(proton(), { switchesBuild: true }),
    download: (world) => world.permit("download", asset, { needsPerson: true }),
    restart_steam: (world) => world.permit("restart_steam", ""),
  };

  test.each(Object.keys(personal))("is not enough for %s, nor is a wildcard", async (surface) => {
    const allowed = async (options) => (await personal[surface](aGate({ bypassConfirms: true, ...options }))).allowed;
    expect(await allowed({})).toBe(false);
    expect(await allowed({ permission: { "*": "allow", [`${surface}*`]: "allow" } })).toBe(false);
    expect(await allowed({ approvers: [person("once")] })).toBe(true);
    expect(await allowed({ permission: { [surface]: "allow" } })).toBe(surface !== "install_archive");
  });

  test("its answer is not reused once the step turns out to switch builds", async () => {
    const world = aGate({ bypassConfirms: true });
    const one = proton();
    await world.review([one]);
    expect((await world.permitStep(one, { switchesBuild: true })).allowed).toBe(false);
  });
});

describe("always", () => {
  const bash = { "*": "ask", "ls /secret*": "deny" };

  test("covers its pattern for the run, and never a deny", async () => {
    const player = person("always");
    const { permit, saved } = aGate({ approvers: [player], permission: { bash } });
    await permit("bash", "ls /game");
    expect(player.questions[0].pattern).toBe("ls *");
    expect((await permit("bash", "ls -l /usr")).allowed).toBe(true);
    expect((await permit("bash", "ls /secret")).allowed).toBe(false);
    expect(saved).toEqual([]);
  });

  test.each([
    ["bash", "flatpak list --app", "flatpak list *"],
    ["bash", "lspci | grep VGA", "lspci *, grep *"],
    ["webfetch", "https://example.org/a?b", "https://example.org/*"],
    ["set_proton", "proton_9", "proton_9"],
    ...[
      "sh -c ls",
      "python3.12 a.py",
      "/usr/bin/perl -e 1",
      "env ls",
      "sudo ls",
      "ls | awk 1",
      "$X",
      "A=1 ls",
      "echo '",
      "'*' a",
    ].map((line) => ["bash", line, null]),
    ["edit", "*.ini", null],
    ["install_archive", "", null],
  ])("for %s %j offers %j", async (surface, subject, pattern) => {
    const player = person("save");
    const { permit, saved } = aGate({ approvers: [player], permission: { "*": "ask" } });
    await permit(surface, subject);
    expect(player.questions[0].pattern).toBe(pattern);
    expect(saved.map((rule) => rule.pattern).join(", ")).toBe(pattern ?? "");
  });

  test("saves only the one subject where the pattern could outrank a deny", async () => {
    const { permit, saved, events } = aGate({ approvers: [person("save", "save", "save")], permission: { bash } });
    for (const line of ["ls /game", "/bin/ls /usr", "uname -r"]) await permit("bash", line);
    expect(saved.map((rule) => rule.pattern)).toEqual(["ls /game", "/bin/ls /usr", "uname *"]);
    expect(events.filter((event) => event.type === "notice")).toHaveLength(2);
  });

  test("a rule that cannot be saved still holds for the run", async () => {
    const saveRule = () => Promise.reject(new Error("The drive is read-only."));
    const { permit, events } = aGate({ approvers: [person("save")], saveRule });
    expect([(await permit("mcp", "a:b")).allowed, (await permit("mcp", "a:b")).allowed]).toEqual([true, true]);
    expect(events.at(-1).text).toContain("read-only");
  });
});

describe("asking", () => {
  const slow = (reply, trace = []) => ({
    ask: () =>
      Effect.gen(function* () {
        trace.push("asked");
        yield* Effect.sleep(5);
        trace.push("answered");
        return { ...reply, by: "the slow one" };
      }),
  });
  const broken = { ask: () => Effect.fail(new FunfaError("network", "The phone is off.")) };

  test("one question at a time, and an always settles those that wait", async () => {
    const trace = [];
    const { permit } = aGate({ approvers: [slow({ type: "always" }, trace)] });
    await Promise.all(["a:b", "a:b", "c:d"].map((tool) => permit("mcp", tool)));
    expect(trace).toEqual(["asked", "answered", "asked", "answered"]);
  });

  test("the first answer wins and withdraws the other question", async () => {
    let withdrawn = false;
    const mute = { ask: () => Effect.onInterrupt(Effect.never, () => Effect.sync(() => (withdrawn = true))) };
    const { permit, events } = aGate({ approvers: [mute, slow({ type: "reject", reason: "Not that site" })] });
    expect(await permit("mcp", "a:b")).toMatchObject({
      declined: true,
      reason: expect.stringContaining("Not that site"),
    });
    expect(withdrawn).toBe(true);
    expect(events.map((event) => event.type)).toEqual(["question_asked", "question_answered"]);
  });

  test("one who fails leaves it to the other, and alone denies with the reason", async () => {
    expect((await aGate({ approvers: [broken, slow({ type: "once" })] }).permit("mcp", "a:b")).allowed).toBe(true);
    expect(await aGate({ approvers: [broken] }).permit("mcp", "a:b")).toMatchObject({
      allowed: false,
      declined: false,
      reason: "The phone is off.",
    });
  });

  test("a cancelled prompt ends the question for everyone", async () => {
    const { permit, events } = aGate({
      approvers: [{ ask: () => Effect.never }, { ask: () => Effect.die(new Error("Cancelled")) }],
    });
    await expect(permit("mcp", "a:b")).rejects.toThrow("Cancelled");
    expect(events.at(-1)).toMatchObject({ type: "question_answered", answer: "withdrawn" });
  });
});

describe("the review log", () => {
  test("appears with the first decision, private and scrubbed", async () => {
    const { gate, permit, places } = aGate({ scrub: (text) => text.replaceAll('hun"ter2', "<secret>") });
    gate.judgeStep({ step: edit() });
    expect(existsSync(places.state)).toBe(false);
    await permit("websearch", 'a\nhun"ter2');
    expect([statSync(places.state).mode & 0o777, statSync(reviewLogPath(places)).mode & 0o777]).toEqual([0o700, 0o600]);
    expect(JSON.parse(readFileSync(reviewLogPath(places), "utf8"))).toMatchObject({
      run: "run-1",
      subject: "a\n<secret>",
      decision: "allowed",
      source: "default",
    });
  });

  test("gives one run's decisions, past a line that was cut short", async () => {
    const { permit, places, home } = aGate();
    await permit("skill", "one");
    await aGate({ home, run: "run-2" }).permit("skill", '"run":"run-1",');
    appendFileSync(reviewLogPath(places), '{"time":"2027","run":"run-1","dec');
    await permit("skill", "two");
    expect(decisionsOf(places, "run-1").map((entry) => entry.subject)).toEqual(["one", "two"]);
  });

  test.skipIf(process.getuid() !== 0)("is not left as root's in another user's home", async () => {
    const { permit, places } = aGate();
    chownSync(places.home, 1234, 1234);
    await permit("skill", "one");
    expect(existsSync(places.state)).toBe(false);
  });

  test("that cannot be written is reported once, and does not block an undo", async () => {
    const { permit, places, events } = aGate({ bypassConfirms: true });
    put(places.state);
    expect([(await permit("undo", "a")).allowed, (await permit("undo", "b")).allowed]).toEqual([true, true]);
    expect(events).toMatchObject([{ type: "notice", text: expect.stringContaining("review-log.jsonl") }]);
  });
});
