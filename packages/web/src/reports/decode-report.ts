import { type Static, Type } from "@sinclair/typebox";
import { TypeCompiler } from "@sinclair/typebox/compiler";
import { clipLine } from "../clip.ts";
import { Maybe } from "../decode.ts";
import { type GpuClass, gpuClassOf } from "./gpu-class.ts";
import { optionsIn } from "./options.ts";
import { FAULTS, OTHER_BUILD, type Report } from "./report.ts";

export interface DumpedReport extends Omit<Report, "id" | "hasNote"> {
  app: number;
  title: string;
  gpu: string;
  note: string;
}

const Text = Maybe(Type.String());
// Checking a Record would test every key against a pattern.
const Table = Type.Unsafe<Record<string, unknown>>(Type.Object({}));

const Entry = Type.Object({
  app: Type.Object({
    steam: Type.Object({ appId: Type.Union([Type.String({ pattern: "^\\d{1,10}$" }), Type.Integer({ minimum: 0 })]) }),
    title: Text,
  }),
  // Unix seconds, up to the year 2100.
  timestamp: Type.Number({ minimum: 0, maximum: 4_102_444_800 }),
  systemInfo: Maybe(Type.Object({ gpu: Text })),
  responses: Type.Object({
    verdict: Type.Union([Type.Literal("yes"), Type.Literal("no")]),
    verdictOob: Text,
    variant: Text,
    protonVersion: Text,
    customProtonVersion: Text,
    launchOptions: Text,
    concludingNotes: Text,
    notes: Maybe(Type.Union([Type.String(), Table])),
    customizationsUsed: Maybe(Table),
    launchFlagsUsed: Maybe(Table),
  }),
});
const entryCheck = TypeCompiler.Compile(Entry);

type Responses = Static<typeof Entry>["responses"];

const LONGEST_OPTIONS = 400;
const LONGEST_NOTE = 400;

/** The form's tick boxes, as the variables that they stand for. */
const FLAGS = new Map([
  ["useWineD3d11", "PROTON_USE_WINED3D=1"],
  ["disableEsync", "PROTON_NO_ESYNC=1"],
  ["disableFsync", "PROTON_NO_FSYNC=1"],
  ["disableD3d11", "PROTON_NO_D3D11=1"],
  ["hideNvidia", "PROTON_HIDE_NVIDIA_GPU=1"],
  ["gameDrive", "PROTON_SET_GAME_DRIVE=1"],
]);

/** Until Proton 7, Steam's names for its builds held the minor version too. */
const OLD_BUILDS = new Set(["3.7", "3.16", "4.2", "4.11", "5.13", "6.3"]);

const ticked = (boxes: Record<string, unknown> | null | undefined): string[] =>
  boxes ? Object.keys(boxes).filter((name) => boxes[name] === true) : [];

function protonOf({ variant, protonVersion, customProtonVersion, customizationsUsed }: Responses): string {
  if (variant === "official") return "";
  if (variant === "native") return OTHER_BUILD;
  if (variant === "experimental") return "proton_experimental";
  const name = (customProtonVersion || protonVersion || "").slice(0, 80).trim();
  if (/cachy/i.test(name)) return "proton-cachyos";
  if (variant === "ge" || /(?<![a-z])ge(?![a-z])|eggroll/i.test(name)) return "GE-Proton";
  if (/^(?:proton[ _-])?(experimental|hotfix)$/i.test(name))
    return /x$/i.test(name) ? "proton_hotfix" : "proton_experimental";
  const [, major, minor] = /^(?:proton[ -]?)?(\d{1,2})\.(\d{1,2})(?:-\d{1,2}[a-z]?)?$/i.exec(name) ?? [];
  if (minor === "0") return `proton_${major}`;
  if (OLD_BUILDS.has(`${major}.${minor}`)) return `proton_${major}${minor}`;
  return !variant && /^(default)?$/i.test(name) && customizationsUsed?.customProton !== true ? "" : OTHER_BUILD;
}

function optionsOf({ launchOptions, launchFlagsUsed }: Responses): string {
  const typed = launchOptions?.trim() ?? "";
  const flags = ticked(launchFlagsUsed).flatMap((flag) => FLAGS.get(flag) ?? []);
  if (flags.length === 0) return typed;
  return [...flags, ...(typed.includes("%command%") ? [] : ["%command%"]), typed].join(" ").trim();
}

function noteOf({ notes, concludingNotes }: Responses): string {
  const { verdict, ...others } = typeof notes === "string" ? { verdict: notes } : (notes ?? {});
  const parts = [verdict, ...Object.values(others), concludingNotes].filter((part) => typeof part === "string" && part);
  return clipLine(parts.join(" / ").slice(0, 2 * LONGEST_NOTE), LONGEST_NOTE);
}

/** Gives null for an entry that is not a report in the form that ProtonDB has used since late 2019. */
export function makeReportDecoder(): (entry: unknown) => DumpedReport | null {
  const classes = new Map<string, GpuClass>();
  return (entry) => {
    if (!entryCheck.Check(entry)) return null;
    const { app, responses } = entry;
    const answers: Record<string, unknown> = responses;
    const gpu = clipLine(entry.systemInfo?.gpu ?? "", 80);
    const { vendor, generation } = classes.getOrInsertComputed(gpu, gpuClassOf);
    const proton = protonOf(responses);
    const typed = optionsOf(responses);
    const options = typed.length > LONGEST_OPTIONS ? null : typed && !proton ? optionsIn(typed) : [];
    return {
      app: Number(app.steam.appId),
      title: app.title?.slice(0, 200) ?? "",
      time: Math.round(entry.timestamp) * 1000,
      works: responses.verdict === "yes",
      worksUntouched: responses.verdictOob ? responses.verdictOob === "yes" : null,
      faults: FAULTS.reduce((bits, [question], bit) => (answers[question] === "yes" ? bits | (1 << bit) : bits), 0),
      vendor,
      generation,
      gpu,
      proton,
      options: options ?? [],
      customised: options === null || ticked(responses.customizationsUsed).some((name) => name !== "customProton"),
      note: noteOf(responses),
    };
  };
}
