import { type Facts, usesSteam } from "../facts.ts";
import { currentProton, manual, steamLink, useGeProton, useTool } from "../remedies/steps.ts";
import { rule } from "../rule.ts";
import { saying } from "../wording.ts";
import { protonRefused } from "./storage.ts";

export const protonGone = rule({
  id: "proton-gone",
  cheap: true,
  check(facts) {
    const { game, setup, tool } = facts;
    const name = game.forcedProton || game.proton;
    // Steam fetches its own tools when it needs them.
    if (
      !setup ||
      !name ||
      tool?.folder ||
      tool?.family === "valve" ||
      setup.tools.some((one) => one.name === name && one.fetchedOnDemand) ||
      /^(?:proton[_-](?:\d|exp|hot|sta)|steamlinuxruntime)/i.test(name)
    )
      return null;
    const why = "The game cannot start until it has one that exists.";
    const sameFamily = /^GE-Proton|-GE-/.test(name) ? useGeProton(facts, why) : null;
    return {
      certainty: "high",
      message: `The game is set to run with ${name}, which is no longer installed.`,
      evidence: [`${name} is not among the installed tools.`],
      fixes: [sameFamily, [useTool(facts, currentProton(facts), why)]],
    };
  },
  examples: [
    {
      arrange: (d) => Object.assign(d.game, { proton: "GE-Proton8-25", forcedProton: "GE-Proton8-25" }),
      fix: /GE-Proton$/,
    },
    {
      arrange: (d) => Object.assign(d.game, { proton: "Custom", forcedProton: "Custom" }),
      fix: /^set_proton proton_10$/,
    },
    { arrange: (d) => Object.assign(d.game, { proton: "proton_513" }), fix: null, silent: true },
  ],
});

export const protonDamaged = rule({
  id: "proton-damaged",
  build: "windows",
  signs: { shell: [": Permission denied", "/proton: "], errors: ["Error: [Errno 2]"] },
  explains: ["broken-prefix"],
  check(facts, { shell, errors }) {
    const gone = errors.filter(
      (line) => /Proton[^/]{0,40}\/(?:files|dist)\//.test(line) && !line.includes("compatdata"),
    );
    const evidence = [...protonRefused(shell), ...gone];
    if (evidence.length === 0) return null;
    const how =
      facts.tool?.family === "valve"
        ? "Verify Proton: find the version in use in your Steam library, then open Properties, Installed Files, Verify."
        : "Remove this Proton and reinstall it, the way that you first got it.";
    return {
      certainty: "high",
      message: "Proton, the layer that runs Windows games, has files that are missing or cannot be run.",
      evidence,
      fixes: [
        [manual("Repair Proton", "Your games and saves are not touched.", how)],
        [useTool(facts, currentProton(facts), "It has files of its own.")],
      ],
    };
  },
  examples: [
    {
      log: ["/bin/sh: /x/steamapps/common/Proton 10.0/proton: Permission denied"],
      logKind: "console",
      fix: /Verify Proton/,
    },
    {
      log: [
        "FileNotFoundError: [Errno 2] No such file or directory: '/x/Proton 10.0/files/share/default_pfx/system.reg'",
      ],
      logKind: "console",
      fix: /Verify Proton/,
    },
    { log: ["cat: /proc/1/environ: Permission denied"], logKind: "console", fix: null, silent: true },
  ],
});

const RUNTIME_NAMES = new Map([
  ["1391110", "Steam Linux Runtime 2.0 (soldier)"],
  ["1628350", "Steam Linux Runtime 3.0 (sniper)"],
  ["4183110", "Steam Linux Runtime 4.0"],
]);

/** The runtime that the lines blame, by its id or its folder; else the one that the game's Proton uses. */
function blamedRuntime(facts: Facts, lines: string[]): string | null {
  const text = lines.join("\n");
  const byFolder = facts.setup?.runtimes.find(({ folder }) =>
    text.includes(`${folder.slice(folder.lastIndexOf("/"))}/`),
  );
  const byName = [...RUNTIME_NAMES].find(
    ([id, name]) => text.includes(`Tool ${id} `) || text.includes(`_${/\((\w+)/.exec(name)?.[1]}`),
  );
  return byName?.[0] ?? byFolder?.appId ?? facts.tool?.runtimeAppId ?? null;
}

export const steamRuntime = rule({
  id: "steam-runtime",
  signs: {
    tools: [
      " unsupported version 0",
      "Compatibility tool failed",
      "_v2-entry-point: ",
      "Failed to load manifest",
      "on dependent tool failed",
      saying("dependent tool|compat(?:ibility)? tool|toolmanifest", "failed|unsupported version"),
      saying(
        "SteamLinuxRuntime\\w{0,12}/[\\w./-]{1,120}['\"]?: (?:No such file|Permission denied|not found|cannot exec)",
      ),
      /pressure-vessel-[a-z]{1,12}: E: /,
    ],
    programs: ['_v2-entry-point": ', "pressure-vessel/bin/"],
    container: ["pressure-vessel-wrap[", "pressure-vessel-adverb[", "pv-adverb[", "bwrap: execvp"],
  },
  explains: ["wrapper-fails"],
  check(facts, { tools, programs, container }) {
    if (!usesSteam(facts)) return null;
    const said = /compatibility tool/.test(facts.words) ? facts.report : [];
    const unrunnable = programs.filter((line) =>
      /(?:point"|bin\/[\w-]{1,40}): (?:Permission denied|No such file|not found)/.test(line),
    );
    const lines = [...tools, ...unrunnable, ...container.filter((line) => /\]: E: |execvp/.test(line)), ...said];
    const appId = blamedRuntime(facts, lines);
    const runtime = facts.setup?.runtimes.find((installed) => installed.appId === appId);
    const name = runtime?.name ?? RUNTIME_NAMES.get(appId ?? "") ?? "Steam Linux Runtime";
    // Steam fetches a runtime along with its own Protons, but not always for the community's.
    const absent = appId && !runtime && facts.tool?.folder && facts.failing ? [`${name} is not installed.`] : [];
    const damage = runtime?.damage.map((fault) => `${name}: ${fault}`) ?? [];
    if (lines.length + absent.length + damage.length === 0) return null;
    const link =
      appId && /^\d+$/.test(appId) ? ["Or run:", steamLink(facts, runtime ? "validate" : "install", appId)] : [];
    const repair = manual(
      `Repair ${name}`,
      "Steam then fetches its missing or damaged files.",
      `Verify ${name}: find it in your Steam library, install it if it is not there, then open Properties, Installed Files, Verify.`,
      ...link,
      `Do the same for ${facts.tool?.family === "valve" ? facts.tool.displayName : "Proton"}, then restart Steam.`,
    );
    return {
      certainty: lines.length + damage.length > 0 ? "high" : "medium",
      message: "Steam Linux Runtime, the container that Steam runs games in, is damaged or missing.",
      evidence: [...damage, ...absent, ...lines],
      fixes: [[repair]],
    };
  },
  examples: [
    {
      log: ["pressure-vessel-wrap[24306]: E: Unable to open the runtime"],
      logKind: "console",
      fix: /validate\/1628350/,
    },
    {
      log: ['Tool 1391110 "Steam Linux Runtime 2.0 (soldier)" unsupported version 0.'],
      logKind: "compat",
      arrange: (d) => Object.assign(d.setup, { packaging: "flatpak" }),
      fix: /flatpak run com.valvesoftware.Steam steam:\/\/install\/1391110/,
    },
    {
      log: ["/x/SteamLinuxRuntime_sniper/run: line 30: ./pressure-vessel/bin/pressure-vessel-unruntime: No such file"],
      logKind: "console",
      fix: /validate\/1628350/,
    },
    {
      log: ["GetCompatibilityToolCommandLineInternal on dependent tool failed"],
      logKind: "console",
      fix: /validate\/1628350/,
    },
    {
      arrange: (d) => d.setup.runtimes[0]?.damage.push("_v2-entry-point is not executable"),
      fix: /Verify Steam Linux/,
    },
    { log: ["pressure-vessel-wrap[24306]: W: Unable to find libfoo"], logKind: "console", fix: null, silent: true },
    {
      log: ["Failed to create compatibility tool command prefix: dependent tool cmdline wrap failed."],
      logKind: "compat",
      fix: /validate\/1628350/,
    },
  ],
});
