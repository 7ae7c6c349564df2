import type { Machine } from "@funfa/plan/machine";
import type { SystemFiles } from "./system-files.ts";

export interface Screen {
  /** The DRM device that it is plugged into, such as "card1". */
  card: string;
  display: Machine["displays"][number];
}

const EDID_BLOCK = 128;
const CTA_EXTENSION = 2;
const EXTENDED_TAG = 7;
const HDR_METADATA = 6;
const PQ_CURVE = 0b100;

/** Whether the screen's EDID offers HDR10, by CTA-861's HDR static metadata block. */
function offersHdr(edid: Buffer | null): boolean | null {
  if (!edid || edid.length < EDID_BLOCK) return null;
  for (let start = EDID_BLOCK; start + EDID_BLOCK <= edid.length; start += EDID_BLOCK) {
    const byte = (offset: number): number => edid[start + offset] ?? 0;
    if (byte(0) !== CTA_EXTENSION) continue;
    for (let at = 4; at < byte(2); at += 1 + (byte(at) & 0x1f)) {
      if (byte(at) >> 5 === EXTENDED_TAG && byte(at + 1) === HDR_METADATA) return (byte(at + 2) & PQ_CURVE) !== 0;
    }
  }
  return false;
}

/** These files hold what the kernel saw last, so reading them wakes no card. */
export function readScreens(files: SystemFiles): Screen[] {
  return files.list("/sys/class/drm").flatMap((name) => {
    const [, card, connector] = name.match(/^(card\d+)-(.+)$/) ?? [];
    const folder = `/sys/class/drm/${name}`;
    if (!card || !connector || files.text(`${folder}/status`) !== "connected") return [];
    const resolution = files.text(`${folder}/modes`)?.match(/^\d+x\d+/)?.[0] ?? null;
    return [{ card, display: { connector, resolution, hdr: offersHdr(files.bytes(`${folder}/edid`, 4096)) } }];
  });
}
