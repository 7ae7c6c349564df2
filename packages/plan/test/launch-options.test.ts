import { describe, expect, test } from "bun:test";
import { addArgument, addDllOverride, addWrapper, removeVariable, setVariable } from "../src/launch-options/edit.ts";
import { lintContext, lintOptions, repairOptions } from "../src/launch-options/lint.ts";
import { parseLaunchOptions } from "../src/launch-options/parse.ts";
import { executableSwap, withExecutable } from "../src/launch-options/template.ts";
import { asTyped } from "../src/launch-options/words.ts";
import { aDossier, aGpu, type DossierChanges, geProton, valveProton } from "./support/dossier.ts";
import { GAME_PATH, launch, SHELLS } from "./support/shell.ts";

const context = (changes?: DossierChanges) => lintContext(aDossier(changes));
const on = (tool) => ({ game: { proton: tool.name }, setup: { tools: [tool] } });

test("a line is split into its parts, each with its offsets", () => {
  const text = `cd "my dir" && A="x y" env B=$(a "b c") gamescope -f -- %command% -novid 'q r' 2>&1 # note`;
  const options = parseLaunchOptions(text);
  expect([options.lead, options.wrappers, options.args, options.tail].map(asTyped)).toEqual([
    'cd "my dir" &&',
    'env B=$(a "b c") gamescope -f --',
    "-novid 'q r'",
    "2>& 1 # note",
  ]);
  expect(options.variables.map(({ name, value, word }) => [name, value, word.expands, word.start])).toEqual([
    ["A", "x y", false, 15],
    ["B", '$(a "b c")', true, 27],
  ]);
});

test.each([
  [setVariable("", "PROTON_LOG", "1"), "PROTON_LOG=1 %command%"],
  [setVariable("-novid  -high", "PROTON_LOG", "1"), "PROTON_LOG=1 %command% -novid  -high"],
  [setVariable("A='b'  mangohud %command%", "LD_PRELOAD", ""), `A='b'  LD_PRELOAD="" mangohud %command%`],
  [setVariable("PROTON_LOG=0 %command%", "PROTON_LOG", "1"), "PROTON_LOG=1 %command%"],
  [setVariable("cd bin; %command% > log", "A", "b c"), 'cd bin; A="b c" %command% > log'],
  [removeVariable("PROTON_LOG=1 %command%", "PROTON_LOG"), ""],
  [removeVariable("A=1 B=2 A=3 %command%  -x", "A"), "B=2 %command%  -x"],
  [addDllOverride("-x", "WinHTTP.dll"), 'WINEDLLOVERRIDES="winhttp=n,b" %command% -x'],
  [addDllOverride("WINEDLLOVERRIDES=a,b=b %command%", "b"), 'WINEDLLOVERRIDES="a=b;b=n,b" %command%'],
  [addDllOverride("WINEDLLOVERRIDES='b.dll=n,b' %command%", "b"), "WINEDLLOVERRIDES='b.dll=n,b' %command%"],
  [addWrapper("A=1 ~/own.sh %command%", "gamescope -f --"), "A=1 gamescope -f -- ~/own.sh %command%"],
  [addWrapper("mangohud %command%", "mangohud"), "mangohud %command%"],
  [addArgument("", "-novid"), "-novid"],
  [addArgument("%command% -a > log", "+fps_max 60"), "%command% -a +fps_max 60 > log"],
  [addArgument("-NoVid", "-novid"), "-NoVid"],
])("an edit keeps the rest as typed: %#", (edited, expected) => expect(edited).toBe(expected));

describe("the linter", () => {
  test.each([
    "",
    "-novid",
    "%command%",
    "gamemoderun mangohud %command%",
    'WINEDLLOVERRIDES="winmm,version=n,b" %command% --launcher-skip',
    `bash -c 'exec "\${@/Launcher.exe/Game.exe}"' -- %command%`,
    `eval $(echo "%command%" | sed "s/Launcher.exe'.*/Game.exe'/")`,
    "gamescope -W 2560 -H 1440 --some-new-flag 3 -f -- env MANGOHUD=1 %command%",
    "echo %command% > /tmp/line; %command%",
    'LD_PRELOAD="" PROTON_LOG_DIR=~/logs %command% -name "Assassin’s" Map=Arena',
    '-language "x"',
    "export PROTON_LOG=1; %command%",
    withExecutable("mangohud %command%", "Launcher.exe", "bin/Game.exe"),
  ])("has nothing to say of %j", (text) => expect(lintOptions(text, context())).toEqual([]));

  test.each([
    ["PROTON_LOG=1", "missing-command", "PROTON_LOG=1 %command%"],
    ["MY_OWN=1 gamemoderun -novid", "missing-command", "MY_OWN=1 gamemoderun %command% -novid"],
    ["-novid PROTON_LOG=1", "missing-command", "PROTON_LOG=1 %command% -novid"],
    ["PROTON_LOG=1 %comand%", "misspelt-command", "PROTON_LOG=1 %command%"],
    ["mangohud %command -x", "misspelt-command", "mangohud %command% -x"],
    ["PROTON_LOG=1%command%", "misspelt-command", "PROTON_LOG=1 %command%"],
    ["%command%-novid", "misspelt-command", "%command% -novid"],
    ["SteamDeck=0 %command% PROTON_LOG=1 %command%", "misspelt-command", "SteamDeck=0 PROTON_LOG=1 %command%"],
    ['WINEDLLOVERRIDES="a=n,b %command% -x', "unclosed-quote", 'WINEDLLOVERRIDES="a=n,b" %command% -x'],
    ['WINEDLLOVERRIDES=a=n,b" %command%', "unclosed-quote", "WINEDLLOVERRIDES=a=n,b %command%"],
    ['DXVK_HUD="fps WINEDEBUG="-all" %command%', "unclosed-quote", 'DXVK_HUD="fps" WINEDEBUG="-all" %command%'],
    ["WINEDLLOVERRIDES=“a,b=n,b,c” %command%", "curly-quotes", 'WINEDLLOVERRIDES="a,b=n,b,c" %command%'],
    ["–novid", "pasted-characters", "-novid"],
    ["WINEDLLOVERRIDES=a=n;b=n,b %command%", "unquoted-value", 'WINEDLLOVERRIDES="a=n;b=n,b" %command%'],
    ["PROTON_LOG=1; %command%", "cut-off-variable", "PROTON_LOG=1 %command%"],
    ["%command% PROTON_LOG=1 -x", "misplaced-variable", "PROTON_LOG=1 %command% -x"],
    ["gamescope -f -- DXVK_HUD=1 %command%", "misplaced-variable", "DXVK_HUD=1 gamescope -f -- %command%"],
    ["%command% gamemoderun", "misplaced-wrapper", "gamemoderun %command%"],
    ["A=1 obs-gamecapture %command% -x", "wrapper-missing", "A=1 %command% -x"],
    ["~/gone.sh --flag mangohud %command%", "wrapper-missing", "mangohud %command%"],
    ["~/lsfg %command%", "wrapper-missing", ""],
    ["gamemode %command%", "wrapper-misspelt", "gamemoderun %command%"],
    ['DXVK_FILTER_DEVICE_NAME="GeForce RTX" %command%', "device-filter", ""],
  ])("repairs %j", (text, id, repaired) => {
    expect(lintOptions(text, context())[0]).toMatchObject({ id, severity: "problem" });
    expect(repairOptions(text, context())).toBe(repaired);
  });

  test.each(["LD_PRELOAD=/tmp/x.so", 'A="1 canary %command%', "./script.sh %comand%"])(
    "names the fault in %j, but wakes no code by repairing it",
    (text) => expect(lintOptions(text, context())[0]).toMatchObject({ severity: "problem", repaired: null }),
  );

  const ge = on(geProton(10, 25));
  const nvidia = { machine: { gpus: [aGpu({ vendor: "nvidia", driver: "nvidia" })] } };
  const screen = (hdr) => ({ ...ge, machine: { displays: [{ connector: "DP-1", resolution: null, hdr }] } });
  const scripted = (name) => ({ protonBuilds: [{ name: "proton_10", variables: [name], flags: [], cpuLimit: null }] });
  test.each([
    ["DXVK_ASYNC=1", "obsolete", {}, scripted("DXVK_ASYNC")],
    ["__GL_SHADER_DISK_CACHE=1", "other-vendor", {}, nvidia],
    ["RADV_DEBUG=nodcc", "other-vendor", nvidia, {}],
    ["PROTON_ENABLE_NVAPI=1", "not-read", nvidia, { ...nvidia, ...on(valveProton(8)) }],
    ["PROTON_NO_STEAMINPUT=1", "not-read", {}, ge],
    ["PROTON_NO_NTSYNC=1", "not-read", on(geProton(10, 9)), scripted("PROTON_NO_NTSYNC")],
    ["PROTON_ENABLE_HDR=1", "hdr-without-display", screen(false), screen(true)],
    ["ENABLE_HDR_WSI=1", "wrong-session", { machine: { session: "gaming-mode" } }, {}],
    ["gamescope -f --", "wrong-session", { machine: { session: "gaming-mode" } }, {}],
    ["WINEDLLOVERRIDES=a=n,b", "native-build", { game: { build: "native" } }, {}],
    ["mangohud", "wrapper-missing", { setup: { packaging: "flatpak" } }, { setup: { packaging: "snap" } }],
    ["mangohud", "wrapper-not-executable", { machine: { programs: { mangohud: "not-executable" } } }, {}],
    ["~/lsfg", "wrapper-missing", {}, { machine: { programs: { "~/lsfg": "ok" } } }],
    ["~/own.sh", "wrapper-missing", {}, { machine: { programs: { "~/own.sh": "ok" } } }],
  ])("judges %s by where it runs (%s)", (option, id, wrong, right) => {
    expect(lintOptions(`${option} %command%`, context(wrong))).toMatchObject([{ id, repaired: "" }]);
    expect(lintOptions(`${option} %command%`, context(right))).toEqual([]);
  });

  test.each([
    ["MY_OWN=1", "unknown-variable", null],
    ["WINEDLLOVERRIDES=xinput1_3=n,b", "xinput-override", null],
    ["PROTON_ENABLE_D8VK=1", "obsolete", "PROTON_DXVK_D3D8=1 %command%"],
    ["RADV_PERFTEST=gpl,sam", "obsolete", "RADV_PERFTEST=sam %command%"],
    ["PROTON_FORCE_LARGE_ADDRESS_AWARE=1", "already-default", ""],
    ["gamemoderun PROTON_LOG=1", "late-variable", "PROTON_LOG=1 gamemoderun %command%"],
    ["gamescope -f", "missing-separator", "gamescope -f -- %command%"],
  ])("only hints at %s, and a repair leaves it alone", (option, id, repaired) => {
    const text = `${option} %command%`;
    expect(lintOptions(text, context())).toMatchObject([{ id, severity: "hint", repaired }]);
    expect(repairOptions(text, context())).toBe(text);
  });
});

describe.each(SHELLS)("the template, run by %s", (shell) => {
  test.each([
    ["", "Game.exe", []],
    ["-novid Launcher.exe", "bin/Game (x64) v1.2+.exe", ["-novid", "Launcher.exe"]],
    ["A=1 gamescope -f -- mangohud %command% -x", "skse64_loader.exe", ["-x"]],
    [withExecutable("-x", "Launcher.exe", "Old.exe"), "New.exe", ["-x"]],
  ])("swaps the program and nothing else in %j", (had, to, args) => {
    const options = withExecutable(had, "Launcher.exe", to);
    const argv = ["waitforexitandrun", GAME_PATH.replace("Launcher.exe", to), ...args];
    expect(launch(options, shell)).toEqual({ argv, ran: [], files: [], stderr: "" });
    expect(executableSwap(options)).toMatchObject({ from: "Launcher.exe", to });
  });

  test("matches whole names, in folders too", () => {
    const options = withExecutable("", "Big Launcher/Play.exe", "Game.exe");
    expect(launch(options, shell, "/g/Big Launcher/Play.exe").argv[1]).toBe("/g/Game.exe");
    expect(launch(options, shell, "/g/My Big Launcher/Play.exe").argv[1]).toBe("/g/My Big Launcher/Play.exe");
  });
});

test.each(["a'b.exe", "$(canary).exe", "../x.exe", "/bin/sh", "a&b.exe", "a}.exe", "*.exe", "-c", "%command%", "a\nb"])(
  "the template takes no name like %j",
  (name) => expect(() => withExecutable("", "Launcher.exe", name)).toThrow("plain names"),
);
