import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { programKind } from "@funfa/gate/program-code";
import { FunfaError } from "@funfa/plan/error";
import type { StepFact } from "@funfa/plan/step-facts";
import { counted, formatBytes, GB } from "@funfa/plan/units";
import { PROXY_DLL } from "@funfa/probe/game/telltale-files";
import { Effect } from "effect";
import type { Workshop } from "../applier.ts";
import { fileChunks, formatOf, readArchive } from "../archive/read-archive.ts";
import { unpack, unsafeEntry, writeGuard, writeNew } from "../archive/unpack.ts";
import { hashFile, statOf } from "../disk/entry.ts";
import type { Changes, Executor } from "../executor.ts";
import { withoutConsent } from "../installing/ask-person.ts";
import { preferGamesDlls } from "../installing/dll-overrides.ts";
import { type GameFiles, gameFiles, inGameOnly } from "../installing/game-program.ts";
import { layOut } from "../installing/mod-layout.ts";
import { streaming } from "../installing/streaming.ts";
import { fileStateAt } from "../program-check.ts";

const LARGEST_ARCHIVE = 8 * GB;
const MOST_ENTRIES = 20_000;
const MOST_LISTED = 100;

interface Placing {
  /** Relative to the game's folder. */
  name: string;
  path: string;
  staged: string;
  replaces: boolean;
  isProgram: boolean;
}

/** Works on a copy, so that what is unpacked is what was hashed, whatever happens to the player's file meanwhile. */
const stage = Effect.fnUntraced(function* (
  { places, emit }: Workshop,
  changes: Changes,
  picked: string,
  folder: string,
) {
  formatOf(picked);
  const { size } = statSync(picked);
  if (size > LARGEST_ARCHIVE) {
    return yield* Effect.fail(
      new FunfaError("failed", `${picked} is over funfa's limit of ${formatBytes(LARGEST_ARCHIVE)}.`),
    );
  }
  emit({ type: "stage", text: `Reading ${basename(picked)}` });
  const staging = changes.staging(join(folder, "archive"), size);
  const [copy, root] = [join(staging, "archive"), join(staging, "files")];
  const { files, links } = yield* streaming(`unpack ${picked}`, async (signal) => {
    await writeNew(copy, fileChunks(picked), { mode: 0o600 }, writeGuard(staging, signal));
    return unpack(readArchive(copy, places, MOST_ENTRIES), root, { mostEntries: MOST_ENTRIES, signal });
  });
  // Among the game's own links, one that is harmless in the archive could lead anywhere.
  if (links[0] !== undefined)
    return yield* Effect.fail(unsafeEntry(links[0], "is a link, and a mod may hold only files"));
  return { root, files, sha256: hashFile(copy) };
});

function landing({ gate }: Workshop, game: GameFiles, name: string): string {
  for (let parent = dirname(name); parent !== "."; parent = dirname(parent)) {
    if (statOf(join(game.folder, parent))?.isFile())
      throw unsafeEntry(name, `needs a folder where ${parent} is a file`);
  }
  const path = inGameOnly(game, name, gate.resolveWritable(`/game/${name}`));
  if (statOf(path)?.isDirectory()) throw unsafeEntry(name, "would replace one of the game's folders");
  return path;
}

/** Programs come first, then what replaces the game's files: those are what the player must not miss. */
function fileFacts(placings: Placing[]): StepFact[] {
  const weight = ({ isProgram, replaces }: Placing): number => 2 * Number(isProgram) + Number(replaces);
  const sorted = placings.toSorted((a, b) => weight(b) - weight(a));
  const listed = sorted.slice(0, MOST_LISTED).map(({ name, replaces, isProgram }) => {
    return { label: replaces ? "Replaces" : "Adds", value: isProgram ? `${name} (a program)` : name };
  });
  const rest = sorted.slice(MOST_LISTED);
  const [programs, replacing] = [rest.filter((file) => file.isProgram), rest.filter((file) => file.replaces)];
  const value = `${counted(rest.length, "more file")}: ${counted(programs.length, "program")}, ${replacing.length} replacing the game's`;
  return rest.length > 0 ? [...listed, { label: "And", value }] : listed;
}

function proxyDlls({ folder, program }: GameFiles, paths: string[]): string[] {
  const loadedFrom = [folder, join(folder, dirname(program?.path ?? "."))];
  const names = paths
    .filter((path) => loadedFrom.includes(dirname(path)))
    .map((path) => basename(path).toLowerCase())
    .filter((name) => PROXY_DLL.test(name));
  return [...new Set(names.map((name) => basename(name, ".dll")))];
}

function overrideFacts(dlls: string[], isNative: boolean): StepFact[] {
  if (dlls.length === 0) return [];
  if (isNative) return [{ label: "Mind", value: "this is a mod for Windows, and the game runs as a Linux game" }];
  const xinput = { label: "Mind", value: "loading a mod's xinput file can cost you the controller" };
  return [
    { label: "Sets", value: `the launch options, to load ${dlls.map((dll) => `${dll}.dll`).join(", ")}` },
    ...(dlls.some((dll) => dll.startsWith("xinput")) ? [xinput] : []),
  ];
}

export const installArchive: Executor<"install_archive"> = Effect.fnUntraced(function* (_step, workshop, changes) {
  const { gate, pickArchive, run } = workshop;
  const game = gameFiles(workshop);
  const unloaded = proxyDlls(game, changes.placed().filter(existsSync));
  if (unloaded.length > 0) return yield* preferGamesDlls(workshop, changes, unloaded, "Its files are in place.");
  const picked = pickArchive ? yield* pickArchive : null;
  if (picked === null) {
    return { status: "for_you", detail: `No file was picked. Download it, then run in a terminal: funfa apply ${run}` };
  }
  const { root, files, sha256 } = yield* stage(workshop, changes, picked, game.folder);
  const programFolder = dirname(game.program?.path ?? ".");
  const placings = [...layOut(files, game.folder, programFolder)].map(([given, file]): Placing => {
    const [path, staged] = [landing(workshop, game, given), join(root, file)];
    const name = relative(game.folder, path);
    const isProgram = programKind(name, fileStateAt(staged)?.head ?? new Uint8Array()) !== null;
    return { name, path, staged, isProgram, replaces: statOf(path) !== undefined };
  });
  if (placings.length === 0) return yield* Effect.fail(new FunfaError("failed", `${picked} holds no files.`));

  const isNative = workshop.game.build === "native";
  const dlls = proxyDlls(
    game,
    placings.map(({ path }) => path),
  );
  const facts = [
    { label: "File", value: picked },
    { label: "SHA-256", value: sha256, exact: true },
    ...fileFacts(placings),
    ...overrideFacts(dlls, isNative),
    ...(game.banRisk ? [game.banRisk] : []),
  ];
  const title = "Put these files into the game?";
  const request = { surface: "install_archive", subject: `${basename(picked)} ${sha256}`, title, facts };
  const refusal = yield* withoutConsent(gate, request, `${basename(picked)} was not unpacked.`);
  if (refusal) return refusal;

  changes.commit(placings.map(({ name, staged }) => ({ path: landing(workshop, game, name), staged })));
  const replaced = placings.filter(({ replaces }) => replaces).length;
  const backedUp = replaced > 0 ? ` It replaced ${counted(replaced, "file")}, now in the backups.` : "";
  const done = `Unpacked ${counted(placings.length, "file")} from ${basename(picked)}.${backedUp}`;
  return yield* preferGamesDlls(workshop, changes, isNative ? [] : dlls, done);
});
