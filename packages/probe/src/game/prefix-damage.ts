import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { attempt, findIgnoringCase, isAbsent, statOf } from "@funfa/files/paths";
import { readText } from "@funfa/files/read";
import type { Packaging } from "@funfa/plan/game";

const SYSTEM_FOLDER = "drive_c/windows/system32";

/** Proton links Windows' libraries to its own, by the path that it had inside Steam's container or sandbox. */
function isBrokenLink(path: string, packaging: Packaging): boolean {
  const target = attempt(() => readlinkSync(path));
  return target !== null && packaging === "native" && !/^\/(run\/host|app)\//.test(target) && isAbsent(path);
}

function windowsDamage(pfx: string, packaging: Packaging): string[] {
  const system = findIgnoringCase(pfx, SYSTEM_FOLDER);
  const missing = (path: string): string[] => (isAbsent(join(pfx, path)) ? [`${path} is missing`] : []);
  if (!system) return missing(SYSTEM_FOLDER);
  const kernel = findIgnoringCase(pfx, `${system}/kernel32.dll`);
  if (!kernel) return missing(`${system}/kernel32.dll`);
  if (isBrokenLink(join(pfx, kernel), packaging)) return [`${kernel} is a link to a file that is gone`];
  return statOf(join(pfx, kernel))?.size === 0 ? [`${kernel} is empty`] : [];
}

/** Only a prefix whose set-up once finished can be damaged: until then, the next launch makes what is missing. */
export function prefixDamage(pfx: string, hasVersion: boolean, packaging: Packaging): string[] {
  const has = (path: string): boolean => statOf(join(pfx, path)) !== null;
  const wasSetUp =
    has("system.reg") && has("user.reg") && (has("drive_c/windows") || (hasVersion && has("dosdevices")));
  if (!wasSetUp) return [];
  const registry = ["system.reg", "user.reg"].filter((file) => {
    const start = readText(join(pfx, file), 64);
    return start !== null && !start.startsWith("WINE REGISTRY");
  });
  const driveC = attempt(() => lstatSync(join(pfx, "dosdevices/c:"), { throwIfNoEntry: false }));
  return [
    ...windowsDamage(pfx, packaging),
    ...registry.map((file) => `${file} is empty or corrupt`),
    ...(driveC && !driveC.isSymbolicLink() ? ["dosdevices/c: is no longer a link, as after copying the folder"] : []),
  ];
}
