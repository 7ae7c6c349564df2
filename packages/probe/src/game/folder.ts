import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { attempt, findIgnoringCase, isAbsent, statOf } from "@funfa/files/paths";
import { withFile } from "@funfa/files/read";
import type { GameFolder } from "@funfa/plan/evidence";
import { isWithin } from "@funfa/plan/places";
import { type ProgramFacts, readProgramFile } from "../program-file.ts";
import { settingsFilesAmong } from "./settings-files.ts";
import {
  ANTI_CHEATS,
  ANY_TELLTALE,
  DENUVO_FILE,
  DENUVO_SECTIONS,
  ENGINES,
  MOD_LOADERS,
  PROXY_DLL,
  SOUND_CODEC,
} from "./telltale-files.ts";
import { type Entry, walk } from "./walk.ts";

const MOST_PROGRAMS = 32;
const MOST_DLLS = 500;
const MOST_LOOSE_LIBRARIES = 40;
const CODE_FOLDER = /^(bin|binaries|win(32|64)|x(64|86)|game$|plugins|launcher|system$)|_data$/;
/** Folders of art and sound, which hold most of a game's files, and of installers for Windows. */
const SKIPPED_FOLDER =
  /^(content|paks|assets|streamingassets|textures?|meshes|models|materials|maps|levels|sounds?|audio|music|movies|videos?|shaders?|shadercache|locales?|localization|fonts|_*(common)?redist\w*|_*installers?|directx|vcredist|dotnet\w*|prereq\w*|drive_c|pfx)$/;
const SIDE_PROGRAM = /unins|setup|install|redist|crash(pad|report|handler|sender)|bugreport|cefsub|webengine|helper/;

const named = (entries: Entry[], pattern: RegExp): Entry | undefined =>
  entries.find((entry) => pattern.test(entry.name));

function sightings<T>(entries: Entry[], table: [T, RegExp][]): { name: T; path: string }[] {
  return table.flatMap(([name, pattern]) => {
    const entry = named(entries, pattern);
    return entry ? [{ name, path: entry.path }] : [];
  });
}

/** `path` is null where the launcher names a URL, or a program outside the folder. */
function findExecutable(folder: string, executable: string | null): { path: string | null; missing: boolean } {
  if (!executable || !isAbsolute(executable)) return { path: null, missing: false };
  const isInside = isWithin(executable, folder);
  const base = isInside ? folder : "/";
  const path = findIgnoringCase(base, relative(base, executable));
  return { path: isInside ? path : null, missing: path === null && isAbsent(executable) };
}

/** Null when the folder is not there. */
export function readGameFolder(folder: string, executable: string | null): GameFolder | null {
  const real = attempt(() => realpathSync.native(folder));
  if (!real || !statOf(real)?.isDirectory()) return null;
  const staysInside = (path: string): boolean =>
    isWithin(attempt(() => realpathSync.native(join(folder, path))) ?? "", real);
  const started = findExecutable(folder, executable);
  const home = started.path?.includes("/") ? dirname(started.path) : "";
  const entries = walk(folder, {
    starts: staysInside(home) ? ["", home] : [""],
    visit: ({ name }) => (SKIPPED_FOLDER.test(name) ? "never" : CODE_FOLDER.test(name) ? "first" : "later"),
  });
  const files = entries.filter((entry) => entry.type !== "folder");

  const telling = entries.filter(({ name }) => ANY_TELLTALE.test(name) && !SOUND_CODEC.test(name));

  const isLikelyMain = ({ name }: Entry): number => Number(/_loader\.exe$|-shipping\.exe$/.test(name));
  const others = files
    .filter(({ name }) => name.endsWith(".exe") && !SIDE_PROGRAM.test(name))
    .sort((a, b) => isLikelyMain(b) - isLikelyMain(a));
  const paths = [...new Set([...(started.path ? [started.path] : []), ...others.map(({ path }) => path)])];
  const unread: ProgramFacts = { bits: null, imports: [], dotnet: false, sections: [] };
  const programs = paths.slice(0, MOST_PROGRAMS).map((path) => ({
    path,
    ...((staysInside(path) ? withFile(join(folder, path), readProgramFile) : null) ?? unread),
  }));

  const programFolders = new Set([home, ...others.map(({ parent }) => parent)]);
  const beside = files.filter(({ name, parent }) => programFolders.has(parent) && /\.(dll|asi)$/.test(name));
  const imported = new Set(programs.flatMap(({ imports }) => imports));
  const protectedProgram = programs.find(
    ({ sections }) => DENUVO_SECTIONS.filter((name) => sections.includes(name)).length >= 2,
  );
  return {
    programs: programs.map(({ sections: _, ...program }) => program),
    executableMissing: started.missing,
    engine: ENGINES.find(([, pattern]) => named(telling, pattern))?.[0] ?? null,
    antiCheat: sightings(telling, ANTI_CHEATS),
    proxyDlls: beside
      .filter(({ name }) => PROXY_DLL.test(name))
      .map(({ name, path }) => ({ name: name.slice(0, -4), path })),
    modLoaders: sightings(telling, MOD_LOADERS),
    dlls: [...new Set(files.map(({ name }) => name).filter((name) => name.endsWith(".dll")))].slice(0, MOST_DLLS),
    settingsFiles: settingsFilesAmong(folder, files),
    looseLibraries: beside
      .filter(({ name }) => !imported.has(name) && !PROXY_DLL.test(name))
      .slice(0, MOST_LOOSE_LIBRARIES)
      .map(({ path }) => path),
    denuvo: protectedProgram?.path ?? named(telling, DENUVO_FILE)?.path ?? null,
  };
}
