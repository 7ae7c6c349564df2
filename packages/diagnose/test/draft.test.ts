import { describe, expect, test } from "bun:test";
import { validate } from "@funfa/plan/validate";
import * as fc from "fast-check";
import { geProton, NOW } from "../../plan/test/support/dossier.ts";
import { machineFindings } from "../src/doctor.ts";
import { didNotHelp, draftPlan, LOG_SIGNS } from "../src/draft.ts";
import { problemFrom } from "../src/problem.ts";
import { RULES } from "../src/rulebook.ts";
import { aLog, fixText, situation } from "./support/situation.ts";

const draft = (example) => draftPlan(situation(example));
const idsOf = ({ findings }) => findings.map(({ id }) => id);
const missing = (dll) => `err:module:import_dll Library ${dll} (which is needed by L"Z:\\\\Game.exe") not found`;

describe("ranking", () => {
  test("a cause in the log comes before what is only likely, and leaves guesses out", () => {
    const plan = draft({
      problem: "crashes",
      log: ["winegstreamer error: missing a plug-in"],
      arrange: (d) => Object.assign(d.machine.limits, { maxMapCount: 65530 }),
    });
    expect(plan.steps.map(({ fix, kind, confidence }) => `${fix} ${kind} ${confidence}`)).toEqual([
      "1 install_tool high",
      "1 set_proton high",
      "2 manual medium",
      "3 manual medium",
    ]);
    expect(idsOf(plan)).not.toContain("unknown-cause");
  });

  test("words that funfa does not understand make a guess of what would explain a failure", () => {
    const told = (problem) =>
      draft({ problem, arrange: (d) => Object.assign(d.machine.limits, { maxMapCount: 65530 }) });
    const guess = told("das Spiel stürzt ab");
    expect(guess).toMatchObject({
      verdict: "unknown",
      findings: [{ id: "max-map-count", severity: "hint" }, { id: "no-evidence" }],
    });
    expect(idsOf(told("Something else"))).toEqual(["no-evidence"]);
  });

  test("GE-Proton is downloaded only when none is installed, or the one installed is too old", () => {
    const withGe = (problem, major) =>
      fixText(draft({ problem, arrange: (d) => d.setup.tools.push(geProton(major, 5)) }));
    expect(withGe("colour bars", 9)).toBe("set_proton GE-Proton");
    expect(withGe("no HDR", 10)).toStartWith("set_proton GE-Proton");
    expect(withGe("no HDR", 9)).toStartWith("install_tool GE-Proton");
  });

  test("videos that GE-Proton does not play either leave Valve's copies to try", () => {
    const plan = draft({
      problem: "colour bars",
      arrange(d) {
        d.setup.tools.push(geProton(10, 5));
        d.game.proton = "GE-Proton10-5";
      },
    });
    expect(fixText(plan)).toMatch(/^set_proton proton_10\nmanual .*Pre-Caching/);
  });

  test("what an active protonfix does is not proposed", () => {
    const python = "def main():\n    util.disable_esync()\n    util.protontricks('physx')\n";
    const plan = draft({
      log: [missing("PhysXLoader.dll"), "eventfd: Too many open files"],
      arrange: (d) => Object.assign(d, { protonfix: { from: "1.py", active: true, python } }),
    });
    expect(JSON.stringify(plan.steps)).not.toMatch(/physx|ESYNC/);
    expect(idsOf(plan)).toEqual(["missing-physx", "open-file-limit", "protonfix"]);
  });

  test("a native build is never given a Windows fix or Proton's log", () => {
    const plan = draft({
      problem: "does not start",
      log: [missing("mfc140u.dll")],
      arrange(d) {
        Object.assign(d.game, { build: "native", proton: null });
        d.setup.builds = { native: 1 };
      },
    });
    expect(plan).toMatchObject({ verdict: "unknown", steps: [] });
    expect(idsOf(plan)).toEqual(["native-build"]);
  });
});

describe("after a fix", () => {
  /** Applies the first fix for `before`, and gives the Dossier of the next run. */
  function later(before, after) {
    const { steps, findings } = draft(before);
    const dossier = situation(after);
    dossier.history.push({
      run: "r1",
      appliedAt: NOW - 5000,
      steps: steps.filter(({ fix }) => fix === 1),
      findings,
      undoneAt: null,
    });
    return dossier;
  }
  const mfc = { problem: "does not start", log: [missing("mfc140u.dll")] };

  test.each([
    ["the same line is back", mfc, { log: mfc.log }, "r1"],
    ["the player still cannot start it", mfc, { problem: "crashes", log: ["fsync: up"] }, "r1"],
    ["another library is now missing", mfc, { ...mfc, log: [missing("mfc42.dll")] }, undefined],
    ["the trouble is a new one", mfc, { problem: "crackling sound", log: ["fsync: up"] }, undefined],
    ["the game works", mfc, { log: ["fsync: up"] }, undefined],
    ["it only turned logging on", { problem: "crashes" }, { problem: "crashes", log: ["fsync: up"] }, undefined],
  ])("its undo is offered or not when %s", (_, before, after, run) => {
    expect(didNotHelp(later(before, after))?.run).toBe(run);
  });

  test("a log from before it is no evidence", () => {
    const dossier = later(mfc, {});
    dossier.logs = [aLog(mfc.log, { modified: NOW - 6000 })];
    expect(draftPlan(dossier)).toMatchObject({ steps: [], findings: [{ id: "old-log" }] });
    expect(didNotHelp(dossier)).toBeNull();
  });

  test("logging stays on while a problem is left", () => {
    const leak = { log: ["eventfd: Too many open files"] };
    const plan = draftPlan(later(leak, { ...leak, options: "PROTON_LOG=1 PROTON_NO_ESYNC=1 %command%" }));
    expect(plan).toMatchObject({ verdict: "unknown", steps: [] });
  });
});

describe("the verdict", () => {
  const protonDb = { tier: "gold", trendingTier: null, confidence: null, total: 9, url: "" };
  const listed = (status, offlinePlay = false) => ({ status, antiCheats: ["X"], offlinePlay, notes: [], url: "" });
  const valveBan = {
    device: "deck",
    rating: "unsupported",
    reasons: [{ token: "UnsupportedAntiCheat_Other", weight: "blocker", text: "" }],
  };
  const verdictOf = (community, more = {}, problem = undefined) =>
    draft({
      problem,
      arrange(d) {
        Object.assign(d.community, community);
        Object.assign(d, more);
      },
    });

  test.each([
    ["a good tier", { protonDb }, undefined, "works"],
    ["no rating at all", {}, undefined, "unknown"],
    ["a poor tier", { protonDb: { ...protonDb, tier: "borked" } }, undefined, "unknown"],
    ["a ban beside a good tier", { protonDb, antiCheat: listed("Denied") }, undefined, "blocked"],
    ["a ban of online play alone", { protonDb, antiCheat: listed("Denied", true) }, undefined, "works"],
    ["the same, for one who wants to play online", { antiCheat: listed("Denied", true) }, "kicked online", "blocked"],
    ["Valve's ban", { ratings: [valveBan] }, undefined, "blocked"],
    ["Valve's ban, since lifted", { protonDb, ratings: [valveBan], antiCheat: listed("Running") }, undefined, "works"],
  ])("with %s", (_, community, problem, verdict) => {
    expect(verdictOf(community, {}, problem)).toMatchObject({ verdict, steps: [] });
  });

  test("a source that did not answer is not taken for good news", () => {
    const dossier = situation({});
    Object.assign(dossier, {
      setup: null,
      folder: null,
      sources: [{ name: "areweanticheatyet", url: "", status: "unavailable" }],
    });
    Object.assign(dossier.game, { installed: false });
    Object.assign(dossier.community, { protonDb });
    const { verdict, summary } = draftPlan(dossier);
    expect(verdict).toBe("unknown");
    expect(summary).toMatch(/not installed.*could not be checked.*No community source was reached/);
  });
});

test.each(["steamos", "atomic", "nixos", "other"])("no package manager is proposed on %s", (os) => {
  const { machine } = situation({ os });
  machine.vulkan.drivers = [];
  const [{ id, message }] = machineFindings(machine, []);
  expect(id).toBe("vulkan-missing");
  expect(message).not.toMatch(/pacman|apt |dnf|zypper/);
});

test("doctor does not hold the system's drivers against Flatpak Steam", () => {
  const { machine } = situation({});
  machine.vulkan.drivers[0].bits = [64];
  expect(machineFindings(machine, ["flatpak"])).toEqual([]);
  expect(machineFindings(machine, ["flatpak", "native"]).map(({ id }) => id)).toEqual(["vulkan-32bit"]);
});

test("any mix of situations and stray text gives a valid plan of at most three small fixes", () => {
  const example = fc.constantFrom(...RULES.flatMap(({ examples }) => examples));
  const stray = fc.array(
    fc.tuple(fc.string(), fc.constantFrom(...LOG_SIGNS), fc.string()).map((parts) => parts.join("")),
  );
  const launcher = fc.constantFrom("steam", "steam", "shortcut", "heroic");
  fc.assert(
    fc.property(example, example, example, stray, fc.string(), launcher, (a, b, c, lines, words, launcher) => {
      const log = [...(a.log ?? []), ...(b.log ?? []), ...lines.map((line) => `${line} PLANTED`)];
      const dossier = situation({ ...a, ...b, ...c, log });
      dossier.game.launcher = launcher;
      dossier.problem ??= problemFrom(words);
      const plan = draftPlan(dossier);
      expect(validate(plan, dossier, { draft: null, author: "rules" }).refusals).toEqual([]);
      expect(
        [1, 2, 3, 4].map((fix) => plan.steps.filter((step) => step.fix === fix).length > (fix < 4 ? 3 : 0)),
      ).not.toContain(true);
      expect(plan.findings.filter(({ evidence }) => evidence.length === 0)).toEqual([]);
      expect(JSON.stringify(plan.steps)).not.toContain("PLANTED");
    }),
    { seed: 1, numRuns: 500 },
  );
});
