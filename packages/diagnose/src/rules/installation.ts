import { type Facts, failure, usesSteam } from "../facts.ts";
import { currentProton, manual, RESET_PREFIX, steamLink, useGeProton, useTool, verifyGame } from "../remedies/steps.ts";
import { rule } from "../rule.ts";
import { UNUSABLE_PREFIX } from "./storage.ts";
import { NEED_SIGNS, rootNeeds, WINES_OWN } from "./windows-libraries.ts";

export const unmounted = rule({
  id: "drive-not-mounted",
  cheap: true,
  check: ({ setup }) =>
    setup?.unmountedLibrary
      ? {
          certainty: "high",
          message:
            "The drive or card that holds the game is not connected. Plug it in, or open it in your file manager.",
          evidence: [`${setup.unmountedLibrary} is not there.`],
          ends: "unknown",
        }
      : null,
  examples: [
    {
      problem: "does not start",
      arrange: (d) => Object.assign(d.setup, { unmountedLibrary: "/run/media/card" }),
      fix: null,
    },
  ],
});

export const gameFiles = rule({
  id: "game-files",
  cheap: true,
  check(facts) {
    const { setup, folder } = facts;
    const state = setup?.state ?? [];
    const evidence = [
      ...(folder?.executableMissing ? [`${setup?.executable} is not there.`] : []),
      ...(state.includes("files-missing") ? ["The launcher lists it as installed, but files are missing."] : []),
      ...(state.includes("corrupt") ? ["The launcher marks its files as damaged."] : []),
    ];
    if (evidence.length > 0) {
      return {
        // A game that starts through its publisher's link may be kept wherever that launcher likes.
        certainty: setup?.executable?.includes("://") ? "low" : "high",
        message: "Some of the game's files are missing or damaged.",
        evidence,
        fixes: [[verifyGame(facts)]],
      };
    }
    const message = "An update of the game is waiting. Let it finish before you change anything.";
    return state.includes("update-needed") && facts.problem
      ? { certainty: "hint", message, evidence: ["The launcher marks it as out of date."] }
      : null;
  },
  examples: [{ arrange: (d) => Object.assign(d.folder, { executableMissing: true }), fix: /Verify integrity/ }],
});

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
    tools: [" unsupported version 0", "Compatibility tool failed", "_v2-entry-point: ", "Failed to load manifest"],
    container: ["pressure-vessel-wrap[", "pressure-vessel-adverb[", "pv-adverb[", "bwrap: execvp"],
  },
  explains: ["wrapper-fails"],
  check(facts, { tools, container }) {
    if (!usesSteam(facts)) return null;
    const said = /compatibility tool/.test(facts.words) ? facts.report : [];
    const lines = [...tools, ...container.filter((line) => /\]: E: |execvp/.test(line)), ...said];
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
      arrange: (d) => d.setup.runtimes[0]?.damage.push("_v2-entry-point is not executable"),
      fix: /Verify Steam Linux/,
    },
    { log: ["pressure-vessel-wrap[24306]: W: Unable to find libfoo"], logKind: "console", fix: null, silent: true },
  ],
});

export const brokenPrefix = rule({
  id: "broken-prefix",
  build: "windows",
  signs: {
    core: UNUSABLE_PREFIX,
    setup: ["in setup_prefix"],
    unreadable: ["Prefix has an invalid version"],
    errors: ["Error: [Errno "],
    needs: NEED_SIGNS,
  },
  explains: ["cpu-cores"],
  check(facts, seen) {
    const { prefix, tool } = facts;
    const errors = seen.errors.filter(
      (line) =>
        /\[Errno (?:2|17|20|21|39|40)\]/.test(line) && (seen.setup.length > 0 || /compatdata|pfx|drive_c/.test(line)),
    );
    const own = rootNeeds(seen.needs).filter(({ dll, by }) => by && WINES_OWN.test(dll) && !/^(?:d3d|dxgi)/.test(dll));
    const lines = [
      ...seen.core,
      ...errors,
      ...own.filter(({ line }) => line.includes("not found")).map(({ line }) => line),
    ];
    const damage = prefix?.damage ?? [];
    const stopped = facts.freshLogs.some((log) => log.kind === "proton" && log.headerOnly);
    const wasGe = /GE/.test(prefix?.version ?? "");
    const switched = prefix?.version && tool && tool.family !== "wine" && wasGe !== (tool.family === "GE-Proton");
    const said = /(?:chang|switch)\w{0,3} (?:\S{1,20} ){0,4}(?:ge-?)?proton/.test(facts.words);
    const suspicions = [
      ...(stopped && facts.problem ? ["The log ends after its header, before the game was started."] : []),
      ...(facts.failing && switched
        ? [`The folder was set up by ${prefix.version}, and the game now uses ${tool.displayName}.`]
        : []),
      ...(facts.failing && said ? facts.report : []),
      // Alone it is harmless: Proton prints it for every version name of another family.
      ...(facts.failing ? seen.unreadable : []),
      ...seen.setup,
    ];
    if (lines.length + damage.length + suspicions.length === 0) return null;
    const sure = lines.length > 0 || (damage.length > 0 && facts.failing);
    return {
      certainty: sure ? "high" : "medium",
      message: `The game's private Windows folder ${lines.length + damage.length > 0 ? "is" : "may be"} damaged.`,
      evidence: [...lines, ...damage, ...suspicions],
      fixes: [RESET_PREFIX],
    };
  },
  examples: [
    { log: ["wine: could not load kernel32.dll, status c0000135"], fix: /^reset_prefix$/ },
    { log: ["OSError: [Errno 39] Directory not empty: '/x/compatdata/1/pfx/drive_c/users'"], fix: /^reset_prefix$/ },
    {
      problem: "crashes at once",
      arrange: (d) => Object.assign(d.prefixes[0] ?? {}, { version: "GE-Proton9-27" }),
      fix: /^reset_prefix$/,
    },
    {
      log: ["wine: could not load kernel32.dll, status c0000135"],
      arrange: (d) => Object.assign(d.machine.drives[0] ?? {}, { filesystem: "exfat" }),
      fix: /ext4/,
      silent: true,
    },
    {
      log: ["Proton: Upgrading prefix from 9.0-203 to 10.0-1", "Proton: Prefix has an invalid version?!"],
      fix: null,
      silent: true,
    },
  ],
});

export const nativeBuild = rule({
  id: "native-build",
  build: "native",
  signs: { libraries: ["error while loading shared libraries", "version `GLIBC", "symbol lookup error"] },
  check(facts, { libraries }) {
    const overridden = facts.variable("WINEDLLOVERRIDES") !== null || Boolean(facts.folder?.proxyDlls.length);
    const forMods = facts.reported("mods");
    if (!forMods && !facts.failing && libraries.length === 0) return null;
    const why = forMods
      ? "Steam then downloads the Windows edition, which the mods are made for."
      : "The Windows edition is often better kept.";
    const windows = facts.setup?.builds.windows === undefined ? null : [useTool(facts, currentProton(facts), why)];
    const sure = libraries.length > 0 || (forMods && overridden);
    const unsure = windows ? "low" : "hint";
    return {
      certainty: sure ? "high" : forMods ? "medium" : unsure,
      message: forMods
        ? "The game runs as its Linux edition, where mods made for Windows and DLL overrides do nothing."
        : `The game runs as its Linux edition, ${libraries.length > 0 ? "which needs libraries that your system lacks" : "so Proton's settings and log do not apply"}.`,
      evidence: [
        `The launcher starts ${facts.setup?.executable ?? "a Linux program"}.`,
        ...libraries,
        ...failure(facts),
      ],
      fixes: [windows],
    };
  },
  examples: [
    {
      problem: "mods do not load",
      arrange(d) {
        Object.assign(d.game, { build: "native", proton: null });
        d.setup.builds.native = 1;
      },
      fix: /^set_proton proton_10$/,
    },
    { arrange: (d) => Object.assign(d.game, { build: "native", proton: null }), fix: null, silent: true },
  ],
});
