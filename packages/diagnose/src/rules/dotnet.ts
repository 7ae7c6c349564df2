import { setVariable } from "@funfa/plan/launch-options/edit";
import { failure } from "../facts.ts";
import {
  guessOptions,
  installVerbs,
  leaveOldProton,
  RESET_PREFIX,
  setVariables,
  verifyGame,
} from "../remedies/steps.ts";
import { rule } from "../rule.ts";
import { lacking } from "../wording.ts";

const NEWER_MONO = "Newer Protons run more .NET games unaided.";

export const xna = rule({
  id: "missing-xna",
  build: "windows",
  signs: { xna: ["Microsoft.Xna.Framework"] },
  explains: ["dotnet-framework", "cpu-cores"],
  check(facts, seen) {
    // Stack traces of games built on FNA or MonoGame name the same classes.
    const lines = seen.xna.filter((line) =>
      /(?:not|n't) (?:be )?(?:load|found|resolve)|Missing\w{1,9}Exception/i.test(line),
    );
    if (/\bxna\b/.test(facts.words) && facts.failing) lines.push(...facts.report);
    if (lines.length === 0) return null;
    const version = lines.some((line) => /Version=3\.|\b3\.1\b/.test(line)) ? "31" : "40";
    return {
      certainty: "high",
      message: "The game is built on Microsoft's XNA, which is missing.",
      evidence: lines,
      fixes: [[installVerbs(facts, [`xna${version}`], "Microsoft's XNA")], [leaveOldProton(facts, NEWER_MONO)]],
    };
  },
  examples: [
    {
      log: ["Could not load file or assembly 'Microsoft.Xna.Framework.Game, Version=3.1.0.0'"],
      fix: /^winetricks xna31$/,
    },
    {
      log: ["System.MissingMethodException: Method not found: Microsoft.Xna.Framework.Game.get_Content()"],
      fix: /xna40$/,
    },
    { problem: "it says that XNA Framework 3.1 is not installed", fix: /^winetricks xna31$/ },
    { log: ["  at Microsoft.Xna.Framework.Game.Run ()"], fix: null, silent: true },
  ],
});

export const modernDotnet = rule({
  id: "dotnet-runtime",
  build: "windows",
  signs: {
    host: ["hostfxr", "must install .NET", "must install or update .NET", "dotnet-core-applaunch"],
    told: [lacking("\\.net (?:core|(?:desktop )?runtime|(?:[5-9]|1\\d)\\b)")],
    versions: ["Framework: 'Microsoft.", "App host version: "],
  },
  explains: ["dotnet-framework"],
  check(facts, { host, told, versions }) {
    const failed = host.filter((line) => /fail|not (?:be )?found|error|must install|applaunch/i.test(line));
    const lines = [...failed, ...told];
    const inherited = facts.variable("DOTNET_ROOT");
    const [title, why] = [
      "Hide DOTNET_ROOT from the game",
      "It points at the Linux edition of .NET, which a Windows program cannot use.",
    ];
    if (lines.length === 0) {
      if (!inherited?.startsWith("/") || !facts.failing) return null;
      return {
        certainty: facts.folder?.programs.some(({ dotnet }) => dotnet) ? "medium" : "low",
        message: "A setting of your system misleads games and launchers that are written for .NET.",
        evidence: [`DOTNET_ROOT=${inherited}`, ...failure(facts)],
        fixes: [[guessOptions(facts, setVariable(facts.options, "DOTNET_ROOT", ""), title, why)]],
      };
    }
    const asked = /(?:\.NET (?:Desktop )?(?:Runtime )?|version[=: ]{1,2}'?)(\d{1,2})\.\d/i.exec(
      [...versions, ...lines].join("\n"),
    );
    const installed = facts.prefix?.verbs.find((verb) => /^dotnet(?:desktop)?(?:[6-9]|10)$/.test(verb));
    const major = Number(asked?.[1] ?? 8);
    const verb = major < 5 ? "dotnetcoredesktop3" : `dotnetdesktop${Math.min(Math.max(major, 6), 10)}`;
    const misled = inherited?.startsWith("/") || lines.some((line) => /Z:\\+(?:usr|opt|nix|snap)\\/.test(line));
    const blank = misled ? setVariables(facts, { DOTNET_ROOT: "" }, title, why) : null;
    const install = !asked && installed ? null : installVerbs(facts, [verb], `Microsoft's .NET ${major} runtime`);
    return {
      certainty: "high",
      message: "The game, or one of its mods, cannot find Microsoft's .NET runtime.",
      evidence: [...lines, ...(blank && inherited ? [`DOTNET_ROOT=${inherited}`] : [])],
      // With no version asked for, the runtime may well be there, installed by the game itself.
      fixes: [asked ? null : [blank], [install, blank]],
    };
  },
  examples: [
    {
      log: ["Failed to load hostfxr. Please make sure you have installed the .NET 6.0 runtime."],
      fix: /dotnetdesktop6$/,
    },
    {
      log: [
        "You must install or update .NET to run this.",
        "Framework: 'Microsoft.NETCore.App', version '9.0.0' (x64)",
      ],
      fix: /^winetricks dotnetdesktop9$/,
    },
    {
      log: ["The required library hostfxr.dll could not be found in [Z:\\usr\\share\\dotnet\\host\\fxr\\7.0.0]"],
      arrange(d) {
        d.prefixes[0]?.verbs.push("dotnetdesktop6");
        d.machine.environment.push({ name: "DOTNET_ROOT", value: "/usr/share/dotnet", namesMissingFile: false });
      },
      fix: /^set_launch_options DOTNET_ROOT=("")? %command%$/,
    },
    {
      problem: "the launcher crashes",
      arrange: (d) =>
        d.machine.environment.push({ name: "DOTNET_ROOT", value: "/opt/dotnet", namesMissingFile: false }),
      fix: /^set_launch_options DOTNET_ROOT=("")? PROTON_LOG=1 %command%$/,
    },
    {
      log: ['trace:loaddll:build_module Loaded L"Z:\\\\game\\\\hostfxr.dll" at 7980: native'],
      fix: null,
      silent: true,
    },
    { log: ["The .NET Desktop Runtime 7.0 is not installed"], logKind: "given", fix: /dotnetdesktop7$/ },
  ],
});

export const dotnetFramework = rule({
  id: "dotnet-framework",
  build: "windows",
  signs: {
    noMono: [
      "Wine Mono is not installed",
      "mscoree.dll not found",
      "Library mscoree.dll",
      "Could not load Mono into",
      "broken .NET installation",
    ],
    fatal: ["FATAL UNHANDLED EXCEPTION"],
    uncaught: ["Unhandled Exception:"],
    helper: ["at Xalia."],
    gaps: ["System.TypeLoadException", "System.MissingMethodException", "System.NotImplementedException"],
    thrown: [/^(?!.*EXCEPTION handling).*\bSystem\.[\w.]{0,60}Exception\b/],
    asked: [lacking("\\.net (?:framework|[234]\\.)")],
    assembly: ["Could not load file or assembly"],
  },
  explains: ["cpu-cores"],
  check(facts, { noMono, uncaught, gaps, assembly, ...seen }) {
    // Proton's own helper for controllers is a .NET program too, and the game outlives it.
    if (seen.helper.length > 0 && noMono.length === 0 && !facts.failing) return null;
    // Games and mod loaders catch and log such exceptions all the time.
    const fatal = [...seen.fatal, ...(uncaught.length > 0 ? seen.thrown : facts.failing ? gaps : [])];
    const newer = [leaveOldProton(facts, NEWER_MONO)];
    const microsofts = [installVerbs(facts, ["dotnet48"], "Microsoft's .NET Framework")];
    if (noMono.length > 0) {
      return {
        certainty: "high",
        message:
          "The game is written for .NET, and Proton's stand-in for it is missing from the game's Windows folder.",
        evidence: noMono,
        // dotnet48 removes Mono and often fails to install, so a clean folder comes first.
        fixes: [newer, RESET_PREFIX, microsofts],
      };
    }
    const asked = /\.net (?:framework|[234]\.)/.test(facts.words) && facts.failing ? facts.report : seen.asked;
    if (asked.length > 0 && fatal.length === 0) {
      const message = "The game asks for Microsoft's own .NET Framework, and does not accept Proton's stand-in for it.";
      return { certainty: "medium", message, evidence: asked, fixes: [newer, microsofts] };
    }
    const ofFramework = assembly.filter((line) =>
      /assembly '?(?:System|Presentation|WindowsBase|Microsoft\.)/.test(line),
    );
    const stopped = facts.failing || uncaught.length > 0;
    if (fatal.length + ofFramework.length === 0 && !(stopped && assembly.length > 0)) return null;
    const gamesOwn = assembly.length > 0 && ofFramework.length === 0;
    return {
      certainty: fatal.length > 0 || facts.failing ? "high" : "medium",
      message: "The game is written for .NET, and stops on something that Proton's stand-in for it cannot do.",
      evidence: [...new Set([...fatal, ...assembly]), ...failure(facts)],
      fixes: [newer, microsofts, gamesOwn ? [verifyGame(facts)] : RESET_PREFIX],
    };
  },
  examples: [
    { log: ["err:mscoree:CLRRuntimeInfo_GetRuntimeHost Wine Mono is not installed"], fix: /^reset_prefix$/ },
    {
      log: ['err:module:fixup_imports_ilonly mscoree.dll not found, IL-only binary L"Game.exe" cannot be loaded'],
      arrange: (d) => Object.assign(d.game, { proton: "proton_7" }),
      fix: /^set_proton proton_10$/,
    },
    { log: ["[ERROR] FATAL UNHANDLED EXCEPTION: System.NotImplementedException"], fix: /^winetricks dotnet48$/ },
    { log: ["Unhandled Exception:", "System.TypeLoadException: Could not resolve type"], fix: /^winetricks dotnet48$/ },
    { problem: "says that .NET Framework 4.5 is required", fix: /^winetricks dotnet48$/ },
    { log: ["Could not load file or assembly 'OptionalPlugin, Version=1.0.0.0'"], fix: null, silent: true },
    { log: ["This application requires .NET Framework 4.7.2"], logKind: "given", fix: /^winetricks dotnet48$/ },
    { log: ["Unhandled Exception:", "System.InvalidProgramException: Invalid IL code"], fix: /^winetricks dotnet48$/ },
    {
      log: ["Unhandled Exception:", "System.NullReferenceException", "  at Xalia.Sdl.WindowingSystem.Create ()"],
      fix: null,
      silent: true,
    },
  ],
});
