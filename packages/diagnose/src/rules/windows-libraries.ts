import { dllName } from "@funfa/plan/launch-options/parse";
import { type Facts, fileName, hasProtonLog } from "../facts.ts";
import {
  experimental,
  installVerbs,
  leaveOldProton,
  RESET_PREFIX,
  useGeProton,
  useTool,
  verifyGame,
} from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { lacking } from "../wording.ts";

const VC_YEARS = new Map(Object.entries({ 71: 2003, 80: 2005, 90: 2008, 100: 2010, 110: 2012, 120: 2013, 140: 2022 }));

type Package = [dll: RegExp, verbs: (dll: string, facts: Facts) => string[]];

/** The first match wins. Names are lower case, without `.dll`. */
const VISUAL_C: Package[] = [
  [/^mfc42u?$/, () => ["mfc42"]],
  [/^(?:mfc40|mfc70)u?$/, (dll) => [dll.slice(0, 5)]],
  [/^msvcirt$/, () => ["msvcirt"]],
  [/^msvcp60$/, () => ["vcrun6"]],
  [/^msvbvm60$/, () => ["vb6run"]],
  [/^(?:ucrtbase|api-ms-win-crt-.*)$/, () => ["vcrun2022"]],
  [
    /^(?:msvc[rpm]|mfcm?|atl|vcomp|vcamp|vcruntime|concrt|vccorlib)(?:71|80|90|1[0124]0)(?:u|_\w+|[a-z]{3})?$/,
    (dll) => [`vcrun${VC_YEARS.get(/\d+/.exec(dll)?.[0] ?? "")}`],
  ],
];
const DIRECTX: Package[] = [
  [/^d3dx9_\d\d$/, () => ["d3dx9"]],
  [/^d3dx10(?:_\d\d)?$/, () => ["d3dx10"]],
  [/^(?:d3dx11_4[23]|d3dcompiler_4[2367])$/, (dll) => [dll]],
  [/^(?:xactengine|xaudio2_[0-7]$|x3daudio|xapofx)/, (_, facts) => xactVerbs(facts)],
  [/^xinput(?:1_[1-3]|9_1_0)$/, () => ["xinput"]],
  [/^(?:dplayx|dpnet|dpwsockx)$/, () => ["directplay"]],
];
const PHYSX: Package[] = [[/^(?:physx(?:loader|core|cooking|device|updateloader)(?:64)?|nxcooking)$/, () => ["physx"]]];
const OPENAL: Package[] = [[/^(?:openal32|wrap_oal)$/, () => ["openal"]]];

/** Wine brings these itself, so a game that cannot find one has a damaged Windows folder. */
const WINES_OWN =
  /^(?:kernel32|kernelbase|ntdll|user32|gdi32|win32u|advapi32|shell32|shlwapi|ole32|oleaut32|combase|comctl32|rpcrt4|sechost|setupapi|msvcrt|ws2_32|imm32|winmm|version|opengl32|winevulkan|vulkan-1|wined3d|libvkd3d(?:-shader|-utils)?-1|dxgi|d3d(?:9|10core|11|12))$/;

/** `xact` is 32-bit only, and a 64-bit game may have 32-bit helpers. */
export const xactVerbs = (facts: Facts): string[] => (facts.is32Bit ? ["xact"] : ["xact", "xact_x64"]);

/** Microsoft's libraries that games name in their own messages. They probe for several versions of the others. */
const REDISTRIBUTED = "\\b(?:d3dx(?:9|1[01])_|d3dcompiler_|msvc[rp]|vcruntime|vcomp|mfc|x3daudio|xapofx)\\d\\w{1,20}";

export const NEED_SIGNS = [
  "(which is needed by ",
  "nimplemented function ",
  "Could not find dependent assembly",
  ".dll is missing",
  ".dll was not found",
  lacking(`${REDISTRIBUTED}|visual c\\+\\+`, "runtime library|vcredist|vc_redist"),
];

interface Need {
  dll: string;
  /** The file that asked for it; "" when the line does not say. */
  by: string;
  line: string;
}

const inWindows = (path: string): boolean => /^C:\\+windows/i.test(path);

/** A game may want a newer ucrtbase, but Wine's own libraries miss it only when it is gone. */
export const isWinesOwn = ({ dll, by }: Need): boolean =>
  by !== "" && (WINES_OWN.test(dll) || (dll === "ucrtbase" && inWindows(by)));

function needIn(line: string): Need | null {
  const missing = /[Ll]ibrary (\S{1,80}) \(which is needed by (?:L?")?([^"]{0,600})/.exec(line);
  if (missing) return { dll: dllName(missing[1] ?? ""), by: (missing[2] ?? "").replace(/\) not found.*/, ""), line };
  const stub = /nimplemented function ([\w-]{1,80})\./.exec(line)?.[1];
  const series = /dependent assembly L?"Microsoft\.VC(80|90)\.(?:MFC|ATL|OpenMP|CRT)"/.exec(line)?.[1];
  const told = /([\w-]{1,40})\.dll (?:is missing|was not found)/.exec(line)?.[1];
  const dll = stub ?? told ?? (series && `msvcr${series}`) ?? dllsNamedIn(line.toLowerCase())[0];
  return dll ? { dll: dllName(dll), by: "", line } : null;
}

/** One missing DLL makes every DLL above it "not found" too, so only those that nothing further is missing from. */
export function rootNeeds(lines: readonly string[]): Need[] {
  const needs = lines.flatMap((line) => needIn(line) ?? []);
  const askers = new Set(needs.map(({ by }) => dllName(fileName(by))));
  return needs.filter(({ dll }) => !askers.has(dll));
}

const verbsFor = (packages: Package[], dll: string, facts: Facts): string[] =>
  packages.find(([pattern]) => pattern.test(dll))?.[1](dll, facts) ?? [];

/** The DLLs behind an error message in lower case. */
function dllsNamedIn(words: string): string[] {
  const year = /visual c\+\+(?:\D{1,40}(20\d\d))?/.exec(words);
  const series = [...VC_YEARS].find(([, released]) => String(released) === year?.[1])?.[0] ?? "140";
  return [
    ...[new RegExp(REDISTRIBUTED, "g"), /\b[\w-]{1,40}(?=\.dll)/g].flatMap((name) => words.match(name) ?? []),
    ...(year && !words.includes("runtime library") ? [`msvcp${series}`] : []),
    ...(/physx|ageia/.test(words) ? ["physxloader"] : []),
  ];
}

/** Wine has no copy of these, so a program that imports one cannot start until it is installed. */
const NOT_IN_WINE = /^(?:mfc|physxloader|msvbvm)/;

/** `told`: needs that a game puts in its own words. */
function missingPackage(
  facts: Facts,
  lines: string[],
  packages: Package[],
  what: string,
  told: Need[] = [],
): Diagnosis | null {
  const known = ({ dll }: Need): boolean => verbsFor(packages, dll, facts).length > 0;
  // Every manifest of the Visual C++ 2005 and 2008 era gives the assembly line, found or not.
  const logged = rootNeeds(lines).filter(
    (need) => !isWinesOwn(need) && (facts.failing || !need.line.includes("dependent assembly")),
  );
  const quoted = dllsNamedIn(facts.words).map((dll) => ({ dll, by: "", line: facts.report.join("") }));
  const imported = facts.failing && !hasProtonLog(facts) ? facts.imports : [];
  const absent = imported
    .filter((dll) => NOT_IN_WINE.test(dll) && !facts.folder?.dlls.includes(dll))
    .map((dll) => ({ dll: dllName(dll), by: "", line: `The game's program imports ${dll}, and does not ship it.` }));
  const shown = [...logged, ...told, ...quoted].filter(known);
  const needs = shown.length > 0 ? shown : absent.filter(known);
  if (needs.length === 0) return null;
  const install = installVerbs(
    facts,
    needs.flatMap(({ dll }) => verbsFor(packages, dll, facts)),
    what,
  );
  if (!install && shown.length === 0) return null;
  const names = [...new Set(needs.map(({ dll }) => `${dll}.dll`))].join(", ");
  return {
    certainty: shown.some(({ line }) => !line.includes("dependent assembly")) ? "high" : "medium",
    message: `The game needs ${what} (${names}), which is missing or incomplete.`,
    evidence: needs.map(({ line }) => line),
    fixes: [[install], install ? null : RESET_PREFIX],
  };
}

export const notFound = (dll: string, by = "Z:\\\\games\\\\Game.exe"): string =>
  `0024:err:module:import_dll Library ${dll} (which is needed by L"${by}") not found`;

export const visualC = rule({
  id: "missing-vc-runtime",
  build: "windows",
  signs: { needs: NEED_SIGNS },
  explains: ["cpu-cores"],
  check: (facts, { needs }) => missingPackage(facts, needs, VISUAL_C, "Microsoft's Visual C++ runtime"),
  examples: [
    { log: [notFound("mfc140u.dll")], fix: /^winetricks vcrun2022$/ },
    { log: [notFound("MFC42.DLL", "ui.dll"), notFound("ui.dll")], fix: /^winetricks mfc42$/ },
    { log: [notFound("MSVCR71.dll"), notFound("vcomp120.dll")], fix: /^winetricks vcrun2003 vcrun2013$/ },
    { log: [notFound("VCRUNTIME140_1.dll")], fix: /^winetricks vcrun2022$/ },
    { log: ["wine: Call from 7BC3 to unimplemented function msvcp110.dll.?f@@YAXXZ, aborting"], fix: /vcrun2012$/ },
    { problem: "a component is required: Microsoft Visual C++ Runtime", fix: /^winetricks vcrun2022$/ },
    {
      log: ['Loading library MSVCR90.dll (which is needed by L"Game.exe") failed (error c000007b).'],
      fix: /vcrun2008$/,
    },
    { log: ["The program can't start because MSVCR110.dll is missing"], logKind: "given", fix: /vcrun2012$/ },
    { problem: "says MSVCP100.dll was not found", fix: /^winetricks vcrun2010$/ },
    {
      problem: "does not start",
      arrange: (d) => d.folder.programs[0]?.imports.push("mfc100u.dll"),
      fix: /^winetricks vcrun2010$/,
    },
    { log: [notFound("mfc140u.dll")], arrange: (d) => d.prefixes[0]?.verbs.push("vcrun2026"), fix: /^reset_prefix$/ },
    {
      log: [
        'fixme:actctx:parse_depend_manifests Could not find dependent assembly L"Microsoft.VC90.CRT" (9.0.21022.8)',
      ],
      fix: null,
      silent: true,
    },
    { log: ["System.DllNotFoundException: Unable to load DLL 'msvcp120'"], logKind: "given", fix: /vcrun2013$/ },
    {
      log: ["Please install the Visual C++ Redistributable for Visual Studio 2012"],
      logKind: "given",
      fix: /vcrun2012$/,
    },
    { log: ['warn:module:load_dll Failed to load module L"mfc140enu.dll"'], fix: null, silent: true },
  ],
});

export const directX = rule({
  id: "missing-directx-helper",
  build: "windows",
  signs: { needs: NEED_SIGNS },
  explains: ["cpu-cores", "d3dx-stub"],
  check: (facts, { needs }) => missingPackage(facts, needs, DIRECTX, "a part of Microsoft's DirectX"),
  examples: [
    { log: [notFound("d3dx9_43.dll")], fix: /^winetricks d3dx9$/ },
    { problem: "complains about d3dx9_39", fix: /^winetricks d3dx9$/ },
    { log: ["wine: Call from 7B44 to unimplemented function d3dx11_42.dll.D3DX11Foo, aborting"], fix: /d3dx11_42$/ },
    { log: [notFound("X3DAudio1_7.dll")], bits: 32, fix: /^winetricks xact$/ },
    { log: [notFound("XAPOFX1_5.dll")], fix: /^winetricks xact xact_x64$/ },
    { log: ["ERROR: could not load D3DCompiler_43.dll"], logKind: "given", fix: /^winetricks d3dcompiler_43$/ },
    { log: ["Failed to load d3dcompiler_46.dll, trying an older one"], logKind: "given", fix: null, silent: true },
  ],
});

export const physX = rule({
  id: "missing-physx",
  build: "windows",
  signs: {
    needs: NEED_SIGNS,
    mentions: [
      "nitialize PhysX",
      "PhysX System Software",
      "PhysX driver",
      "PhysX library",
      // Engines with PhysX built in report on meshes, and on acceleration that other cards do without.
      lacking("physx(?:loader|core)?\\b|ageia|NxCreatePhysicsSDK", "mesh|shape|actor|joint|gpu|cuda|hardware"),
    ],
  },
  explains: ["cpu-cores"],
  check(facts, { needs, mentions }) {
    const failed = mentions.filter((line) => /fail|unable|not |n't|missing|please|require/i.test(line));
    const told = failed.map((line) => ({ dll: "physxloader", by: "", line }));
    const found = missingPackage(facts, needs, PHYSX, "NVIDIA's PhysX", told);
    const shipped = facts.folder?.dlls ?? [];
    if (found || !facts.failing || !shipped.includes("physxloader.dll") || shipped.includes("physxcore.dll"))
      return found;
    const install = installVerbs(facts, ["physx"], "NVIDIA's PhysX");
    return (
      install && {
        certainty: "medium",
        message: "The game needs NVIDIA's PhysX, whose installer often fails to run at the first launch.",
        evidence: ["The game ships PhysXLoader.dll, but not the PhysXCore.dll that it loads."],
        fixes: [[install]],
      }
    );
  },
  examples: [
    { log: ["Error: Failed to initialize PhysX."], logKind: "given", fix: /^winetricks physx$/ },
    { log: [notFound("PhysXLoader.dll")], fix: /^winetricks physx$/ },
    { problem: "error: failed to initialize PhysX", fix: /^winetricks physx$/ },
    { log: ["PHYSX SDK creation failed"], logKind: "given", fix: /^winetricks physx$/ },
    {
      log: ["[PhysX] Failed to create convex mesh", "Could not load PhysX GPU module"],
      logKind: "given",
      fix: null,
      silent: true,
    },
    { problem: "crashes", arrange: (d) => d.folder.dlls.push("physxloader.dll"), fix: /^winetricks physx$/ },
    {
      problem: "crashes",
      arrange: (d) => d.folder.dlls.push("physxloader.dll", "physxcore.dll"),
      fix: /PROTON_LOG=1/,
      silent: true,
    },
  ],
});

export const openAl = rule({
  id: "missing-openal",
  build: "windows",
  signs: { needs: NEED_SIGNS },
  check: (facts, { needs }) => missingPackage(facts, needs, OPENAL, "the OpenAL sound library"),
  examples: [{ log: [notFound("OpenAL32.dll")], fix: /^winetricks openal$/ }],
});

/** Libraries that come with recent Windows, so that no game ships them. */
const PART_OF_WINDOWS = /^(?:(?:api|ext)-ms-|windows\.|(?:gameinput|dxcore|coremessaging|dcomp|bcryptprimitives|icu)$)/;

export const otherLibrary = rule({
  id: "missing-library",
  build: "windows",
  signs: { needs: NEED_SIGNS },
  check(facts, seen) {
    const packages = [...VISUAL_C, ...DIRECTX, ...PHYSX, ...OPENAL];
    const stopsProgram = seen.needs
      .map((line) => needIn(line)?.by ?? "")
      .some(
        (by) =>
          /\.exe$/i.test(by) &&
          !inWindows(by) &&
          !/crash|report|unins|setup|helper|redist|driverquery/i.test(fileName(by)),
      );
    const needs = rootNeeds(seen.needs)
      .filter(({ dll }) => !verbsFor(packages, dll, facts).length && dll !== "mscoree")
      .filter(({ dll, by, line }) => (by ? !WINES_OWN.test(dll) : line.includes("nimplemented function")))
      // Wine's services and kernel drivers miss libraries in every launch, and games load optional plug-ins.
      .filter(({ by }) => !/\.sys$/i.test(by) && !inWindows(by))
      .filter(({ line }) => facts.failing || stopsProgram || /aborting|wine: Unimpl/.test(line));
    const [first] = needs;
    if (!first) return null;
    const evidence = needs.map(({ line }) => line);
    if (first.by && !PART_OF_WINDOWS.test(first.dll)) {
      const message = `A file that the game needs, ${first.dll}.dll, is missing.`;
      return { certainty: "medium", message, evidence, fixes: [[verifyGame(facts)]] };
    }
    const why = "Each new Proton covers more of Windows.";
    return {
      certainty: "medium",
      message: `The game uses a part of Windows (${first.dll}.dll) that this Proton lacks.`,
      evidence,
      fixes: [[leaveOldProton(facts, why)], [useTool(facts, experimental(facts), why)], useGeProton(facts, why)],
    };
  },
  examples: [
    { log: [notFound("GameInput.dll")], fix: /^set_proton proton_exp/ },
    { log: [notFound("binkw32.dll")], fix: /^manual .*Verify integrity/ },
    { log: ["wine: Call from 7B44 to unimplemented function USER32.dll.Foo, aborting"], fix: /^set_proton proton_exp/ },
    { log: [notFound("WDFLDR.SYS", "driver.sys"), notFound("Chroma.dll", "plugin.dll")], fix: null, silent: true },
  ],
});
