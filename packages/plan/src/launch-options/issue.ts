import type { CompatTool, Game, Packaging } from "../game.ts";
import type { GpuVendor, Machine } from "../machine.ts";

/** All that the linter needs to know, cheap enough to build for every game of a library. */
export interface LintContext {
  machine: Machine;
  tool: CompatTool | null;
  build: Game["build"];
  /** The variables that the tool's own scripts name, when they were read. */
  variablesRead: readonly string[] | null;
  packaging?: Packaging;
}

export interface OptionIssue {
  id: string;
  /** A problem stops the launch or defeats the options. A hint is about something inert, unknown or risky. */
  severity: "problem" | "hint";
  /** The offending text. */
  subject: string;
  /** For the player. */
  message: string;
  /** The whole string without the issue, when funfa can make one. */
  repaired: string | null;
  /** It works as written, so a plan may add it; the player is only told of it. */
  caution?: boolean;
}

const VENDOR_NAMES = { amd: "AMD", nvidia: "NVIDIA", intel: "Intel", other: "other" };

/** Words for the cards that something needs, when this machine is known to have none of them. */
export function lackedVendor(vendors: readonly GpuVendor[] | undefined, { gpus }: Machine): string | null {
  // Mesa drives an NVIDIA card too, under nouveau.
  const suits = (gpu: Machine["gpus"][number]): boolean =>
    gpu.vendor === "other" ||
    vendors?.includes(gpu.vendor) ||
    (gpu.driver === "nouveau" && vendors?.includes("other")) ||
    false;
  if (!vendors || gpus.length === 0 || gpus.some(suits)) return null;
  return vendors.flatMap((vendor) => (vendor === "other" ? [] : VENDOR_NAMES[vendor])).join(" or ");
}

export const lacksHdr = ({ displays }: Machine): boolean =>
  displays.length > 0 && displays.every((display) => display.hdr === false);
