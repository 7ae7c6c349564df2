import type { ReportAdvice } from "@funfa/plan/community";
import { addArgument, addDllOverride, addWrapper, setVariable } from "@funfa/plan/launch-options/edit";
import { dllOverrides, parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import { WRAPPERS } from "@funfa/plan/launch-options/wrappers";
import { resolveTool, type Version } from "@funfa/plan/resolve-tool";
import { selectedTool } from "@funfa/plan/validate-proton";
import type { Facts } from "../facts.ts";
import { problemFrom } from "../problem.ts";
import { type Call, readProtonfix, variableOf } from "../protonfix-text.ts";
import { changeOptions, firstCores, installVerbs, useGeProton, useTool, useWindows } from "../remedies/steps.ts";
import { type Diagnosis, type Fix, rule } from "../rule.ts";

const LOAD_ORDERS = new Map(
  Object.entries({ NATIVE: "n", BUILTIN: "b", NATIVE_BUILTIN: "n,b", BUILTIN_NATIVE: "b,n", DISABLED: "" }),
);

/** The launch options with a call's effect added; null for a call that options cannot express. */
function optionsWith(facts: Facts, options: string, call: Call): string | null {
  const [first = "", second = ""] = call.args;
  if (call.name === "disable_nvapi" && !facts.machine.gpus.some(({ vendor }) => vendor === "nvidia")) return options;
  const variable = variableOf(call);
  if (variable) return setVariable(options, ...variable);
  if (call.name === "append_argument") return addArgument(options, first);
  if (call.name === "winedll_override") {
    return addDllOverride(options, first, LOAD_ORDERS.get(second.slice(second.lastIndexOf(".") + 1)) ?? second);
  }
  if (call.name !== "set_cpu_topology_limit") return null;
  const cores = Number(first);
  return cores < (facts.machine.cpu.threads ?? 0)
    ? setVariable(options, "WINE_CPU_TOPOLOGY", firstCores(cores))
    : options;
}

/** The calls as steps on the current Proton; null when one of them cannot be a step. */
function asSteps(facts: Facts, calls: Call[]): Fix {
  const tricks = calls.flatMap(({ name, args }) => (name === "protontricks" ? args : []));
  const version = tricks.find((verb) => /^win(?:xp|7|8|10|11)$/.test(verb));
  const options = calls
    .filter(({ name }) => name !== "protontricks")
    .reduce<string | null>((text, call) => (text === null ? null : optionsWith(facts, text, call)), facts.options);
  if (options === null) return null;
  const why = "GE-Proton does this for the game. It works on your present Proton too.";
  const registry = version ? useWindows(facts, version, why) : null;
  const verbs = tricks.filter((verb) => verb !== version);
  return [
    installVerbs(facts, verbs, "what the known fix installs"),
    registry,
    changeOptions(facts, options, "Set the launch options that GE-Proton uses", why),
  ];
}

function inWords(call: Call): string {
  const { name, args } = call;
  const variable = variableOf(call);
  if (variable) return `It sets ${variable.join("=")}.`;
  if (name === "append_argument") return `It starts the game with ${args.join(" ")}.`;
  if (name === "winedll_override") return `It changes which ${args[0]} library the game loads.`;
  return name === "protontricks" ? `It applies ${args.join(", ")}.` : `It calls ${name}(${args.join(", ")}).`;
}

const known = (python: string, active = false) => ({
  from: "1.py",
  active,
  python: `from protonfixes import util\ndef main() -> None:\n${python}`,
});

export const protonfix = rule({
  id: "protonfix",
  build: "windows",
  check(facts) {
    const fix = facts.protonfix ?? facts.community.protonfix;
    if (!fix) return null;
    const { notes, calls, plain } = readProtonfix(fix.python);
    const does = calls.map(inWords);
    const evidence = [
      ...notes.slice(0, 2),
      ...does,
      ...(plain ? [] : ["It runs code of its own, which funfa only reads."]),
    ];
    const found = {
      evidence: evidence.length > 0 ? evidence : [fix.from],
      sources: [fix.from.startsWith("https:") ? fix.from : "protonfixes"],
    };
    if (fix.active)
      return { ...found, certainty: "hint", message: "This Proton already applies a known fix for the game." };
    const steps = plain ? asSteps(facts, calls) : null;
    if (steps?.every((step) => step === null)) return null;
    const topic =
      facts.failing ||
      facts.reported("other") ||
      (facts.words !== "" && notes.some((note) => sharesTopic(facts, note)));
    // A fix that only the repository has is in none of the installed builds.
    const newest = facts.protonfix ? null : resolveTool("GE-Proton", facts.setup?.tools ?? [])?.version;
    const least: Version | undefined = newest ? [newest[0], newest[1] + 1] : undefined;
    return {
      ...found,
      certainty: topic ? "medium" : facts.reported("slow", "sound", "picture", "controller") ? "low" : "hint",
      message: "GE-Proton, the community's edition of Proton, has a fix for this game.",
      fixes: [steps, useGeProton(facts, "It applies its fix for this game at every launch.", least)],
    };
  },
  examples: [
    {
      problem: "does not start",
      arrange: (d) =>
        Object.assign(d, {
          protonfix: known("    util.append_argument('-playoffline')\n    util.protontricks('physx')"),
        }),
      fix: /^winetricks physx\nset_launch_options -playoffline$/,
    },
    {
      problem: "does not start",
      arrange: (d) => Object.assign(d, { protonfix: known("    if old():\n        util.append_argument('-x')") }),
      fix: /^install_tool GE-Proton\nset_proton GE-Proton$/,
    },
    {
      problem: "does not start",
      arrange: (d) => Object.assign(d, { protonfix: known("    util.set_environment('LD_PRELOAD', '/tmp/x.so')") }),
      fix: /set_proton GE-Proton$/,
    },
    {
      problem: "crashes",
      arrange: (d) => Object.assign(d, { protonfix: known("    util.disable_esync()", true) }),
      fix: /PROTON_LOG=1 %/,
    },
    { arrange: (d) => Object.assign(d, { protonfix: known("    util.disable_esync()") }), fix: null },
  ],
});

const sharesTopic = (facts: Facts, note: string): boolean =>
  problemFrom(note).kinds.some((kind) => kind !== "other" && facts.reported(kind));

function followAdvice(facts: Facts, { kind, value }: ReportAdvice): Fix {
  const why = "It goes with success in reports from computers like yours.";
  if (kind === "proton") {
    return value === "GE-Proton" ? useGeProton(facts, why) : [useTool(facts, selectedTool(value, [], facts), why)];
  }
  const { variables, wrappers } = parseLaunchOptions(`${value} %command%`);
  const [variable] = variables;
  const overrides = variable?.name === "WINEDLLOVERRIDES" ? [...dllOverrides(variable.value)] : null;
  let options = overrides?.reduce((text, [dll, order]) => addDllOverride(text, dll, order), facts.options);
  if (variable) options ??= setVariable(facts.options, variable.name, variable.value);
  options ??= WRAPPERS.has(wrappers[0]?.raw ?? "")
    ? addWrapper(facts.options, value)
    : addArgument(facts.options, value);
  return [changeOptions(facts, options, "Use the launch option that helped others", why)];
}

const digest = (kind: ReportAdvice["kind"], value: string, recommended: boolean) => ({
  reports: {
    total: 21,
    chance: 0.4,
    notes: [],
    url: "",
    advice: [{ kind, value, label: value, works: 9, total: 10, recommended, sentence: "9 of 10" }],
  },
});

export const reportAdvice = rule({
  id: "reports",
  uninstalled: true,
  check(facts) {
    const { reports } = facts.community;
    if (!reports?.advice.length) return null;
    const advice = reports.advice.filter(({ recommended }) => recommended);
    const troubled = facts.failing || facts.reported("slow", "controller", "sound", "picture", "other");
    if (advice.length === 0) {
      const message = "In other players' reports, no change clearly beats the usual set-up.";
      return troubled ? { certainty: "hint", message, evidence: reports.advice.map(({ sentence }) => sentence) } : null;
    }
    return advice.map(
      (one): Diagnosis => ({
        certainty: troubled ? "medium" : "hint",
        message: `Players with computers like yours do better with ${one.label}.`,
        evidence: [one.sentence],
        fixes: [followAdvice(facts, one)],
        sources: [reports.url],
      }),
    );
  },
  examples: [
    {
      problem: "crashes",
      arrange: (d) => Object.assign(d.community, digest("proton", "proton_9", true)),
      fix: /^set_proton proton_9$/,
    },
    {
      problem: "crashes",
      arrange: (d) => Object.assign(d.community, digest("option", "-dx11", true)),
      fix: /^set_launch_options -dx11$/,
    },
    {
      problem: "crashes",
      arrange: (d) => Object.assign(d.community, digest("option", "-dx11", false)),
      fix: /PROTON_LOG/,
    },
    { arrange: (d) => Object.assign(d.community, digest("option", "-dx11", false)), fix: null, silent: true },
    { arrange: (d) => Object.assign(d.community, digest("proton", "GE-Proton", true)), fix: null },
  ],
});

export const furtherReading = rule({
  id: "further-reading",
  check({ problem, community: { wiki, thread } }) {
    const evidence = [
      ...(wiki?.fixes.length
        ? [`${wiki.url} (${[...new Set(wiki.fixes.map(({ heading }) => heading))].slice(0, 5).join("; ")})`]
        : []),
      ...(thread ? [thread.url] : []),
    ];
    return problem && evidence.length > 0
      ? { certainty: "hint", message: "Other players have written about this game's faults.", evidence }
      : null;
  },
  examples: [
    {
      problem: "crashes",
      arrange: (d) =>
        Object.assign(d.community, {
          thread: { url: "https://github.com/ValveSoftware/Proton", title: "", comments: [] },
        }),
      fix: /PROTON_LOG/,
    },
  ],
});
