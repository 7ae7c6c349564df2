import { closeSync, type Dirent, readSync } from "node:fs";
import { attempt } from "@funfa/files/paths";
import { openToRead } from "@funfa/files/read";
import { once } from "@funfa/plan/once";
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

/** Each is read when it is first asked for. */
export interface Manifests {
  get(id: string): Manifest | undefined;
  all(): Manifest[];
}

/** A move that was broken off leaves a manifest in two libraries. */
function better(first: Manifest | undefined, second: Manifest | undefined): Manifest | undefined {
  const isWorse = !second || (first?.installDir && (!second.installDir || second.flags >= first.flags));
  return isWorse ? first : second;
}

function readManifest(id: string, library: Library, file: Dirent, warn: Warn): Manifest | undefined {
  const manifest = { id, name: "", installDir: "", flags: 0, library };
  const path = `${library.steamapps}/${file.name}`;
  if (!file.isFile() || !fillUsual(manifest, path)) readFile(path, (bytes) => fill(manifest, bytes), warn);
  return manifest.flags & FLAGS.uninstalled ? undefined : manifest;
}

export function openManifests(libraries: readonly Library[], warn: Warn): Manifests {
  const readers = new Map<string, () => Manifest | undefined>();
  for (const library of libraries) {
    for (const file of library.steamapps ? listFolder(library.steamapps, warn) : []) {
      if (!FILE_NAME.test(file.name)) continue;
      const id = file.name.slice("appmanifest_".length, -4);
      const earlier = readers.get(id);
      readers.set(
        id,
        once(() => better(earlier?.(), readManifest(id, library, file, warn))),
      );
    }
  }
  // What a missing or unreadable library holds is known only from Steam's list of libraries.
  for (const library of libraries) {
    for (const id of library.unseenApps.filter((app) => /^\d+$/.test(app))) {
      const earlier = readers.get(id);
      readers.set(id, () => earlier?.() ?? { id, name: "", installDir: "", flags: 0, library });
    }
  }
  return {
    get: (id) => readers.get(id)?.(),
    all: () => Array.from(readers.values(), (read) => read()).filter((manifest) => manifest !== undefined),
  };
}
