import { dirname, join } from "node:path";
import { addArgument, addDllOverride, removeVariable, setVariable } from "@funfa/plan/launch-options/edit";
import { dllName, dllOverrides, variableValue } from "@funfa/plan/launch-options/parse";
import { executableSwap } from "@funfa/plan/launch-options/template";
import type { Step } from "@funfa/plan/step";
import { type Facts, failure, fileName } from "../facts.ts";
import { changeOptions, manual } from "../remedies/steps.ts";
import { type Fix, rule } from "../rule.ts";

/** Names that mod loaders take. Proton already prefers a game's own Direct3D DLLs, so those need no override. */
const LOADER_NAMES =
  /^(?:winhttp|winmm|version|dinput8?|dsound|ddraw|dwrite|dwmapi|wininet|d3d8|opengl32|msacm32|wsock32|xinput.*)$/;

const isXinput = ({ name }: { name: string }): boolean => name.startsWith("xinput");

/** Those beside a program; failing that, those anywhere in the folder, as the real program may not have been found. */
function loaderDlls({ folder }: Facts): { name: string; path: string }[] {
  const beside = folder?.proxyDlls.filter(({ name }) => LOADER_NAMES.test(name)) ?? [];
  const anywhere = folder?.dlls.map((path) => ({ name: dllName(path), path })) ?? [];
  return beside.length > 0 ? beside : anywhere.filter((dll) => LOADER_NAMES.test(dll.name) && !isXinput(dll));
}

const inOptions = (facts: Facts): Map<string, string> =>
  dllOverrides(variableValue(facts.options, "WINEDLLOVERRIDES") ?? "");

function isOverridden(facts: Facts, name: string): boolean {
  const inPrefix = Object.entries(facts.prefix?.dllOverrides ?? {}).find(([dll]) => dllName(dll) === name)?.[1];
  return (dllOverrides(facts.variable("WINEDLLOVERRIDES") ?? "").get(name) ?? inPrefix ?? "").startsWith("n");
}

/** The options without the overrides of these DLLs. */
export function withoutOverrides(facts: Facts, unwanted: (dll: string) => boolean): string {
  const all = [...inOptions(facts)];
  const kept = all.filter(([dll]) => !unwanted(dll)).map(([dll, order]) => `${dll}=${order}`);
  if (kept.length === all.length) return facts.options;
  return kept.length > 0
    ? setVariable(facts.options, "WINEDLLOVERRIDES", kept.join(";"))
    : removeVariable(facts.options, "WINEDLLOVERRIDES");
}

function override(facts: Facts, names: string[]): Step | null {
  const options = names.reduce((text, name) => addDllOverride(text, name), facts.options);
  const risk = names.some((name) => isXinput({ name })) ? " Mind: overriding xinput can cost you the controller." : "";
  return changeOptions(
    facts,
    options,
    "Let the mod loader load",
    `Proton then takes the mod's file in place of its own.${risk}`,
  );
}

/** Loaders that answer to xinput answer to dinput8 too, which leaves the controller alone. */
function renameToDinput(facts: Facts, path: string): Fix {
  if (!facts.imports.includes("dinput8.dll") || facts.folder?.dlls.includes("dinput8.dll")) return null;
  const target = join(dirname(path), "dinput8.dll");
  const why = "Under its xinput name it can cost you the controller.";
  const rename: Step = {
    kind: "apply_command",
    argv: ["mv", "--", path, target],
    writes: [path, target],
    title: "Rename the mod's file",
    why,
  };
  return [rename, override(facts, ["dinput8"])];
}

export const modOverride = rule({
  id: "mod-dll-override",
  build: "windows",
  check(facts) {
    const { folder } = facts;
    const idle = loaderDlls(facts).filter(({ name }) => !isOverridden(facts, name));
    const wanted =
      facts.reported("mods") || /ultra ?wide|wide ?screen|patch|loader|fix (?:does|is|wont|not)/.test(facts.words);
    const likely = wanted || facts.reported("other");
    const safe = idle.filter((dll) => !isXinput(dll));
    // Many games ship Microsoft's own xinput, so it counts only when it is the one candidate.
    const hasOther = loaderDlls(facts).some((dll) => !isXinput(dll));
    const chosen = safe.length > 0 || hasOther ? safe : idle;
    const [first] = chosen;
    if (!first || !(likely || folder?.modLoaders.length)) return null;
    return {
      certainty: wanted ? "high" : likely ? "medium" : "hint",
      message: `A mod loader lies beside the game, and Proton ${wanted ? "ignores" : "may ignore"} it until told to load it.`,
      evidence: [...chosen, ...(folder?.modLoaders ?? [])].map(({ path }) => `The game's folder holds ${path}.`),
      fixes: [
        isXinput(first) ? renameToDinput(facts, first.path) : null,
        [
          override(
            facts,
            chosen.map(({ name }) => name),
          ),
        ],
      ],
    };
  },
  examples: [
    {
      problem: "mods do not load",
      options: 'WINEDLLOVERRIDES="dxgi=n" %command%',
      arrange: (d) =>
        d.folder.proxyDlls.push({ name: "version", path: "version.dll" }, { name: "xinput1_3", path: "xinput1_3.dll" }),
      fix: /^set_launch_options WINEDLLOVERRIDES="dxgi=n;version=n,b" %command%$/,
    },
    {
      problem: "the ultrawide mod does nothing",
      arrange(d) {
        d.folder.proxyDlls.push({ name: "xinput1_3", path: "bin/xinput1_3.dll" });
        d.folder.programs[0]?.imports.push("dinput8.dll");
      },
      fix: /^apply_command mv -- bin\/xinput1_3.dll bin\/dinput8.dll\nset_launch_options .*"dinput8=n,b"/,
    },
    { arrange: (d) => d.folder.proxyDlls.push({ name: "dsound", path: "dsound.dll" }), fix: null, silent: true },
    { problem: "mods do not load", arrange: (d) => d.folder.dlls.push("version.dll"), fix: /"version=n,b"/ },
  ],
});

export const outdatedMod = rule({
  id: "mod-out-of-date",
  build: "windows",
  check(facts) {
    const loaded = facts.folder?.proxyDlls.filter(({ name }) => inOptions(facts).get(name)?.startsWith("n")) ?? [];
    if (!facts.failing || loaded.length === 0) return null;
    const options = withoutOverrides(facts, (dll) => loaded.some(({ name }) => name === dll));
    return {
      certainty: "medium",
      message: "The game starts with mods, and a mod made for an earlier version of a game can stop it.",
      evidence: [...loaded.map(({ path }) => `The launch options load ${path}.`), ...failure(facts)],
      fixes: [
        [changeOptions(facts, options, "Start it without the mods", "If it then runs, update the mods and undo this.")],
      ],
    };
  },
  examples: [
    {
      problem: "crashes since the last update",
      options: 'WINEDLLOVERRIDES="winhttp=n,b;xaudio2_7=n" %command%',
      arrange: (d) => d.folder.proxyDlls.push({ name: "winhttp", path: "winhttp.dll" }),
      fix: /^set_launch_options WINEDLLOVERRIDES="?xaudio2_7=n"? %command%$/,
    },
  ],
});

const startInstead = (from: string, to: string, why: string): Step => ({
  kind: "set_executable",
  from,
  to,
  title: `Start ${fileName(to)} in place of ${fileName(from)}`,
  why,
});

const program = (path: string) => ({ path, bits: 64 as const, imports: [], dotnet: false });

export const scriptExtender = rule({
  id: "script-extender",
  build: "windows",
  check(facts) {
    const [started, ...others] = facts.folder?.programs ?? [];
    const loader = others.find(({ path }) => /^\w{2,4}(?:se|se64|vr)_loader\.exe$/i.test(fileName(path)));
    if (!started || !loader || !facts.reported("mods") || facts.options.includes(fileName(loader.path))) return null;
    return {
      certainty: "high",
      message: "A script extender is installed, and the game is started without it.",
      evidence: [`The game's folder holds ${loader.path}, and the launcher starts ${started.path}.`],
      fixes: [[startInstead(started.path, loader.path, "Mods that need it load only then. No file is renamed.")]],
    };
  },
  examples: [
    {
      problem: "SKSE mods do not work",
      arrange: (d) => d.folder.programs.push(program("skse64_loader.exe")),
      fix: /^set_executable Game.exe skse64_loader.exe$/,
    },
  ],
});

export const noMods = rule({
  id: "no-mod-loader",
  build: "windows",
  check(facts) {
    const { folder } = facts;
    if (
      !facts.reported("mods") ||
      facts.failing ||
      !folder ||
      folder.proxyDlls.length + loaderDlls(facts).length + folder.modLoaders.length > 0
    )
      return null;
    const why = "Get it from the mod's own page: bug trackers attract fake download links.";
    return {
      certainty: "low",
      message: "funfa sees no mod loader in the game's folder.",
      evidence: facts.report,
      fixes: [[{ kind: "install_archive", title: "Install a mod that you have downloaded", why }]],
    };
  },
  examples: [{ problem: "Mods", fix: /^install_archive$/ }],
});

const SKIP_ARGUMENT = /(?<![\w-])--?(?:(?:no|skip)[-_]?launcher|launcher[-_]?skip)\b/i;
const NOT_THE_GAME = /launch|crash|report|unins|setup|install|redist|helper|config|update|server|editor|_loader/i;

export const launcherSkip = rule({
  id: "launcher-skip",
  check(facts) {
    if (!facts.reported("launcher") || executableSwap(facts.options)) return null;
    const { handheld, wiki, reports } = facts.community;
    const told = [
      handheld?.launchOptions ?? "",
      ...(wiki?.fixes ?? []).map(({ text }) => text),
      ...(reports?.advice ?? []).map(({ value }) => value),
    ];
    const argument = SKIP_ARGUMENT.exec(told.join("\n"))?.[0];
    const [started, ...others] = facts.folder?.programs ?? [];
    const isLauncher = started && /launch/i.test(started.path);
    const games = isLauncher ? others.filter(({ path }) => !NOT_THE_GAME.test(fileName(path))) : [];
    const title = "Skip the launcher";
    const fixes: Fix[] = [
      argument
        ? [changeOptions(facts, addArgument(facts.options, argument), title, "Other players use this argument for it.")]
        : null,
      ...games.map(({ path }) =>
        started ? [startInstead(started.path, path, "That is the game itself. No file is renamed.")] : null,
      ),
    ];
    const known = argument !== undefined || games.length > 0;
    const look = manual(
      "Look for a setting in the launcher",
      "Many can be told to step aside.",
      "See whether its settings offer to start the game directly.",
    );
    return {
      certainty: known ? "medium" : "low",
      message: known
        ? "The game can be started without its launcher."
        : "funfa knows no safe way past this game's launcher.",
      evidence: [
        ...facts.report,
        ...(argument ? [`Players report ${argument}.`] : []),
        ...games.map(({ path }) => `The game's folder holds ${path}.`),
      ],
      fixes: [...fixes, [look]],
    };
  },
  examples: [
    {
      problem: "skip the launcher",
      arrange: (d) =>
        Object.assign(d.folder, { programs: ["Launcher.exe", "CrashReporter.exe", "bin/Real.exe"].map(program) }),
      fix: /^set_executable Launcher.exe bin\/Real.exe$/,
    },
    {
      problem: "get rid of that launcher",
      arrange: (d) =>
        Object.assign(d.community, {
          wiki: { url: "", facts: {}, fixes: [{ heading: "", text: "Use --launcher-skip." }] },
        }),
      fix: /^set_launch_options --launcher-skip$/,
    },
  ],
});
