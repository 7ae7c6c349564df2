import type { Packaging } from "../game.ts";
import type { GpuVendor, Machine } from "../machine.ts";
import type { LaunchOptions } from "./parse.ts";
import { matching, NAME, NUMBER, oneOf, PCI_ID, type ValueType } from "./value-types.ts";
import type { Word } from "./words.ts";

export interface Wrapper {
  /** The flags that a plan may give it; null for one that takes no value. */
  flags?: ReadonlyMap<string, ValueType | null>;
  /** The words that must follow its name. */
  operands?: readonly ValueType[];
  /** `--` ends its flags. */
  separated?: boolean;
  vendors?: readonly GpuVendor[];
  /** Part of every Linux system, so never missing. */
  standard?: boolean;
  /** A Decky plugin's script. */
  decky?: boolean;
  /** The extension that brings it into Flatpak Steam, which cannot see the host's programs. */
  flatpak?: string;
}

const flags = (names: string, value: ValueType | null): [string, ValueType | null][] =>
  names.split(/\s+/).map((name) => [name, value]);

const GAMESCOPE_FLAGS = new Map([
  ...flags(
    `-W -H -w -h -r -o --output-width --output-height --nested-width --nested-height --nested-refresh --sharpness
    --fsr-sharpness --framerate-limit --hdr-sdr-content-nits --display-index --cursor-scale-height --hdr-itm-sdr-nits
    --hdr-itm-target-nits`,
    NUMBER,
  ),
  ...flags(
    `-f -b -e -g --fullscreen --borderless --steam --grab --hdr-enabled --adaptive-sync --force-grab-cursor --mangoapp
    --expose-wayland --immediate-flips --force-windows-fullscreen --rt --hdr-itm-enable --hdr-itm-enabled`,
    null,
  ),
  ...flags("-s --mouse-sensitivity --sdr-gamut-wideness", matching("a number", /^\d{1,3}(\.\d{1,3})?$/)),
  ...flags("-F --filter", oneOf("linear nearest fsr nis pixel")),
  ...flags("-S --scaler", oneOf("auto integer fit fill stretch")),
  ...flags("-O --prefer-output", NAME),
  ...flags("--backend", oneOf("auto sdl wayland")),
  ...flags("--prefer-vk-device", PCI_ID),
]);

const LAYER = "org.freedesktop.Platform.VulkanLayer";
const CORES = matching("a list of cores", /^\d[\d,-]{0,80}$/);

export const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map<string, Wrapper>([
  ["gamemoderun", {}],
  ["mangohud", { flags: new Map(flags("--dlsym", null)), flatpak: `${LAYER}.MangoHud` }],
  ["gamescope", { flags: GAMESCOPE_FLAGS, separated: true, flatpak: `${LAYER}.gamescope` }],
  ["obs-gamecapture", { flatpak: `${LAYER}.OBSVkCapture` }],
  ["prime-run", { vendors: ["nvidia"] }],
  ["primusrun", { vendors: ["nvidia"] }],
  ["optirun", { vendors: ["nvidia"] }],
  ["dlss-swapper", { vendors: ["nvidia"] }],
  ["game-performance", {}],
  ["switcherooctl", { operands: [oneOf("launch")] }],
  ["strangle", { operands: [NUMBER] }],
  ["taskset", { operands: [oneOf("-c --cpu-list"), CORES], standard: true }],
  ["env", { standard: true }],
  ["~/lsfg", { decky: true }],
  ["~/fgmod/fgmod", { decky: true }],
]);

/** The shell's own words, and programs that every Linux has, which fake hardware need not list. */
export const ALWAYS_THERE =
  /^((\/usr)?\/bin\/)?(sh|bash|env|nice|ionice|taskset|echo|printf|sed|sleep|true|eval|exec|export|unset|cd|command|time|source|\.|:)$/;

/** What the probe looks for: a name that is then absent from `Machine.programs` is missing. */
export const WRAPPER_PROGRAMS: string[] = [...WRAPPERS].flatMap(([name, { standard, flatpak }]) =>
  standard ? [] : [name, ...(flatpak ? [flatpak] : [])],
);

/** One wrapper as it stands in launch options. */
export interface WrapperUse {
  name: string;
  wrapper: Wrapper;
  words: Word[];
  /** Its flags, each with its values, that are not listed, not of their type, or repeated. */
  unlisted: Word[][];
  /** It needs a closing `--` and has none. */
  open: boolean;
}

/** A quoted `~` is no home folder, so the name is taken as typed. */
export const wrapperName = (word: Word): string => word.raw.replace(/^\/usr\/bin\//, "").replace(/^\$HOME\//, "~/");

export function programState(
  name: string,
  programs: Machine["programs"],
  packaging: Packaging = "native",
): "ok" | "not-executable" | "missing" {
  const wrapper = WRAPPERS.get(name);
  // Snap and Flatpak Steam bring programs of their own, which funfa cannot see.
  const key = wrapper?.decky || packaging === "native" ? name : packaging === "flatpak" ? wrapper?.flatpak : undefined;
  if (wrapper?.standard || key === undefined) return "ok";
  return (Object.hasOwn(programs, key) && programs[key]) || "missing";
}

/** How many words at `at` make one listed flag with its value; 0 when they do not. */
function listedLength(wrapper: Wrapper, words: readonly Word[], at: number): number {
  const [flag = "", joined, ...more] = words[at]?.raw.split("=") ?? [];
  const type = wrapper.flags?.get(flag);
  if (type === undefined || more.length > 0) return 0;
  if (joined !== undefined) return flag.startsWith("--") && type?.accepts(joined) ? 1 : 0;
  if (type === null) return 1;
  return type.accepts(words[at + 1]?.raw ?? "") ? 2 : 0;
}

/** The known wrapper that starts at `start`, with its flags. */
export function readWrapper(words: readonly Word[], start: number): WrapperUse | null {
  const name = words[start] ? wrapperName(words[start]) : "";
  const wrapper = WRAPPERS.get(name);
  if (!wrapper) return null;
  let at = start + 1;
  if (wrapper.operands?.some((type) => !type.accepts(words[at++]?.raw ?? ""))) return null;
  const separator = wrapper.separated ? words.findIndex((word, index) => index > start && word.raw === "--") : -1;
  const unlisted: Word[][] = [];
  const seen = new Set<string>();
  for (let inFlag = false; at < words.length && at !== separator; ) {
    const word = words[at] as Word;
    const length = seen.has(word.raw) ? 0 : listedLength(wrapper, words, at);
    seen.add(word.raw);
    if (length === 0 && separator < 0) break;
    if (length === 0 && inFlag && !word.raw.startsWith("-")) unlisted.at(-1)?.push(word);
    else if (length === 0) unlisted.push([word]);
    inFlag = length === 0;
    at += length || 1;
  }
  const open = wrapper.separated === true && separator < 0;
  return { name, wrapper, words: words.slice(start, separator < 0 ? at : separator + 1), unlisted, open };
}

/** The known wrappers in front, and the rest, whose meaning only the player knows. */
export function readWrappers({ wrappers, variables }: LaunchOptions): { known: WrapperUse[]; foreign: Word[] } {
  const set = new Set(variables.map((variable) => variable.word));
  const known: WrapperUse[] = [];
  let at = 0;
  for (let use = readWrapper(wrappers, at); use; use = readWrapper(wrappers, at)) {
    // A flag that funfa does not know may take the next word as its value, or make it a command.
    if (wrappers[at + use.words.length]?.value.startsWith("-")) break;
    known.push(use);
    at += use.words.length;
    while (set.has(wrappers[at] as Word)) at++;
  }
  return { known, foreign: wrappers.slice(at) };
}
