import { FunfaError } from "@funfa/plan/error";
import type { Machine } from "@funfa/plan/machine";
import type { ToolName } from "@funfa/plan/tools";
import type { Release } from "@funfa/web/web";
import type { Compression } from "../archive/decompress.ts";

export type Asset = Release["assets"][number];
export type Cpu = Pick<Machine["cpu"], "arch" | "level">;

/** The quickest to unpack first. */
const COMPRESSIONS: readonly Compression[] = ["zst", "gz", "xz"];

export const stemOf = (name: string): string => name.replace(/\.tar\.\w+$/, "");

/** The plain build comes before the tuned ones, which a library shared with another computer might not run. */
function suffixesFor(tool: ToolName, { arch, level }: Cpu): string[] {
  if (tool === "dxvk" || tool === "vkd3d-proton") return [""];
  if (arch === "aarch64") return ["-aarch64", "-arm64"];
  return ["-x86_64", "", ...[4, 3, 2].flatMap((needed) => (needed <= (level ?? 1) ? `-x86_64_v${needed}` : []))];
}

/** What a release's build for this processor may be called, best first and in lower case: an asset, folder or tool. */
export function buildNames(tool: ToolName, tag: string, cpu: Cpu): string[] {
  const stems = [tag, `proton-${tag}`, `${tool}-${tag.replace(/^v/, "")}`];
  return suffixesFor(tool, cpu).flatMap((suffix) => stems.map((stem) => (stem + suffix).toLowerCase()));
}

export function chooseAsset(tool: ToolName, { tag, assets }: Release, cpu: Cpu): Asset & { compression: Compression } {
  for (const stem of buildNames(tool, tag, cpu)) {
    for (const compression of COMPRESSIONS) {
      const asset = assets.find(({ name }) => name.toLowerCase() === `${stem}.tar.${compression}`);
      if (asset) return { ...asset, compression };
    }
  }
  throw new FunfaError(
    "failed",
    `Release ${tag} of ${tool} has no build for this computer's processor (${cpu.arch}).`,
    {
      next: "If it is brand new, try again in an hour.",
    },
  );
}
