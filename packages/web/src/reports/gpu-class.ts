import type { GpuVendor, Machine } from "@funfa/plan/machine";

export interface GpuClass {
  vendor: GpuVendor;
  /** "" when the name does not tell. The Steam Deck is a generation of its own. */
  generation: string;
}

export const DECK = "deck";

const VENDORS: [GpuVendor, RegExp][] = [
  ["nvidia", /nvidia|geforce|quadro|\b[rg]tx/i],
  ["amd", /\bamd\b|radeon|\bati\b|\bradv\b|vangogh/i],
  ["intel", /intel/i],
];

/** Marketing names and the driver's chip names. The first match wins. */
const GENERATIONS: Record<GpuVendor, [string, RegExp][]> = {
  nvidia: [
    ["blackwell", /\bRTX ?50[5-9]0/i],
    ["ada", /\bRTX ?40[5-9]0/i],
    ["ampere", /\bRTX ?(30[5-9]0|A\d)/i],
    ["turing", /\b(RTX ?20|GTX ?16)[3-8]0/i],
    ["pascal", /\b(GTX? ?10[1-8]0|MX ?[1-3]\d0)/i],
    ["maxwell", /\b(GTX? ?|GeForce )(9\d\d|8[3-6]0|750)(?!\d)/i],
    ["kepler", /\bGTX? ?[4-7]\d\d(?!\d)/i],
  ],
  amd: [
    [DECK, /custom gpu 0(405|932)|van ?gogh/i],
    ["rdna4", /\bRX ?9\d{3}|gfx120\d|navi ?4\d/i],
    ["rdna3", /\bRX ?7\d{3}|gfx11\d\d|navi ?3\d|phoenix|\b[78][4689]0M\b/i],
    ["rdna2", /\bRX ?6\d{3}|navi ?2\d|sienna|navy|dimgrey|rembrandt|\b6[68]0M\b/i],
    ["rdna1", /\bRX ?5\d{3}|navi ?1\d/i],
    ["vega", /vega|radeon vii|raven|renoir|picasso|cezanne/i],
    ["polaris", /\b(RX ?|Radeon )[45]\d0(?!\d)|polaris/i],
    ["gcn", /\bR[579] |\bHD ?\d|pitcairn|tahiti|hawaii|tonga|bonaire/i],
  ],
  intel: [
    ["xe", /\barc\b|\bxe\b/i],
    ["hd", /\bU?HD\b|iris|bridge|well\b/i],
  ],
  other: [],
};

export function gpuClassOf(
  name: string,
  vendor = VENDORS.find(([, sign]) => sign.test(name))?.[0] ?? "other",
): GpuClass {
  return { vendor, generation: GENERATIONS[vendor].find(([, sign]) => sign.test(name))?.[0] ?? "" };
}

/** The card that games run on. */
export function gpuClassOfMachine({ device, gpus }: Machine): GpuClass {
  if (device.kind === "steam-deck") return { vendor: "amd", generation: DECK };
  const gpu = gpus.find(({ integrated }) => !integrated) ?? gpus[0];
  return gpu ? gpuClassOf(gpu.name, gpu.vendor) : { vendor: "other", generation: "" };
}
