import { closeSync, readSync } from "node:fs";
import { attempt } from "@funfa/files/paths";
import { openToRead } from "@funfa/files/read";
import { listFolder, readFile, type Warn } from "../files.ts";
import { childrenOf } from "../keyvalues/entry.ts";
import { parseSettings } from "../keyvalues/file.ts";
import type { Library } from "./installs.ts";

/** One installed app: a game or a tool. Its name and folder are "" when its manifest does not give them. */
export interface Manifest {
  id: string;
  name: string;
  installDir: string;
  flags: number;
  library: Library;
}

export const FLAGS = { uninstalled: 1, "update-needed": 2, "files-missing": 32, corrupt: 128 } as const;

const WANTED = ["name", "installdir", "stateflags"];
const FILE_NAME = /^appmanifest_\d{1,10}\.acf$/i;

function fill(manifest: Manifest, bytes: Buffer): void {
  for (const { key, value } of childrenOf(childrenOf(parseSettings(bytes, WANTED))[0])) {
    if (typeof value !== "string") continue;
    if (key === "name") manifest.name = value;
    else if (key === "installdir") manifest.installDir = value;
    else if (key === "stateflags") manifest.flags = Number(value);
  }
}

/** How Steam begins a manifest whose name needs no decoding. There can be thousands, and this is several times faster. */
const USUAL =
  /^"AppState"\n\{\n(?:\t"\w+"\t\t"[^"\\]*"\n){1,4}?\t"name"\t\t"([ !#-[\]-~]*)"\n\t"StateFlags"\t\t"(\d+)"\n\t"installdir"\t\t"([ !#-[\]-~]*)"/;

const head = Buffer.allocUnsafe(400);

function readHead(path: string): string {
  const descriptor = openToRead(path);
  try {
    return head.toString("latin1", 0, readSync(descriptor, head, 0, head.length, 0));
  } finally {
    closeSync(descriptor);
  }
}

function fillUsual(manifest: Manifest, path: string): boolean {
  const match = USUAL.exec(attempt(() => readHead(path)) ?? "");
  if (!match) return false;
  manifest.name = match[1] as string;
  manifest.flags = Number(match[2]);
  manifest.installDir = match[3] as string;
  return true;
}

/** By app id. What a missing or unreadable library holds is known only from Steam's list of libraries. */
export function readManifests(libraries: readonly Library[], warn: Warn): Map<string, Manifest> {
  const manifests = new Map<string, Manifest>();
  for (const library of libraries) {
    for (const file of library.steamapps ? listFolder(library.steamapps, warn) : []) {
      const { name } = file;
      if (!FILE_NAME.test(name)) continue;
      const manifest = { id: name.slice("appmanifest_".length, -4), name: "", installDir: "", flags: 0, library };
      const path = `${library.steamapps}/${name}`;
      if (!file.isFile() || !fillUsual(manifest, path)) readFile(path, (bytes) => fill(manifest, bytes), warn);
      const other = manifests.get(manifest.id);
      // A move that was broken off leaves a manifest in both libraries.
      const isWorse = other?.installDir && (!manifest.installDir || manifest.flags >= other.flags);
      if (!(manifest.flags & FLAGS.uninstalled) && !isWorse) manifests.set(manifest.id, manifest);
    }
  }
  for (const library of libraries) {
    for (const id of library.unseenApps) {
      if (/^\d+$/.test(id) && !manifests.has(id))
        manifests.set(id, { id, name: "", installDir: "", flags: 0, library });
    }
  }
  return manifests;
}
