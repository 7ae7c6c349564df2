import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { put } from "../../../plan/test/support/scratch.ts";

export type Files = Record<string, string | Uint8Array>;

export function putAll(folder: string, files: Files = {}) {
  for (const [path, content] of Object.entries(files)) put(join(folder, path), content);
}

/** The headers of a Windows program with no sections. */
export function windowsProgram(bits: 32 | 64 = 64) {
  const bytes = Buffer.alloc(88 + 240);
  bytes.write("MZ");
  bytes.writeUInt32LE(64, 60);
  bytes.write("PE", 64);
  bytes.writeUInt16LE(bits === 32 ? 0x14c : 0x8664, 68);
  bytes.writeUInt16LE(bits === 32 ? 224 : 240, 84);
  bytes.writeUInt16LE(bits === 32 ? 0x10b : 0x20b, 88);
  return bytes;
}

/** A healthy Wine prefix at `pfx`. */
export function makePrefix(pfx: string, files?: Files) {
  mkdirSync(join(pfx, "drive_c/users/steamuser"), { recursive: true });
  mkdirSync(join(pfx, "dosdevices"));
  symlinkSync("../drive_c", join(pfx, "dosdevices/c:"));
  symlinkSync("/", join(pfx, "dosdevices/z:"));
  const registry = "WINE REGISTRY Version 2\n\n#arch=win64\n";
  putAll(pfx, {
    "drive_c/windows/system32/kernel32.dll": windowsProgram(64),
    "drive_c/windows/syswow64/kernel32.dll": windowsProgram(32),
    "system.reg": registry,
    "user.reg": registry,
    ...files,
  });
  return pfx;
}

/** The files of a Proton build. */
export function makeProton(folder: string, version: string, runtime: string, files?: Files) {
  for (const script of ["proton", "files/bin/wine", "files/bin/wineserver"])
    put(join(folder, script), "#!/bin/sh\n", 0o755);
  putAll(folder, {
    version: `1760000000 ${version}\n`,
    "toolmanifest.vdf": `"manifest"\n{\n  "version" "2"\n  "commandline" "/proton %verb%"\n  "require_tool_appid" "${runtime}"\n}\n`,
    ...files,
  });
  return folder;
}
