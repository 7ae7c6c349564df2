import { closeSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { attempt, obstacleAt, statOf } from "@funfa/files/paths";
import { openToRead, readInto } from "@funfa/files/read";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Emit } from "@funfa/plan/event";
import type { Log } from "@funfa/plan/evidence";
import type { Game, LogPlace, Setup } from "@funfa/plan/game";
import { formatBytes, GB } from "@funfa/plan/units";
import { Effect } from "effect";
import { type LoggedGame, lastLaunch } from "./last-launch.ts";
import { joined, type LogBytes } from "./log-bytes.ts";
import { pacer, progressOf, scanLog } from "./scan.ts";

export interface LogOptions {
  game: Game;
  setup: Setup | null;
  signs: readonly string[];
  givenLog?: string;
  emit: Emit;
}

interface LogFile extends LogPlace {
  stats: Stats;
}

/** Of a log more than twice this size, only this much is read at either end. */
const END_BYTES = GB;

function loggedGame({ game, setup }: LogOptions): LoggedGame {
  const folders = game.folder
    ? [game.folder, attempt(() => realpathSync.native(game.folder ?? "")) ?? game.folder]
    : [];
  return { ids: [...new Set([game.id, setup?.logId ?? game.id])], folders: [...new Set(folders)] };
}

const findLaunch = Effect.fnUntraced(function* (log: LogBytes, name: string, options: LogOptions) {
  const showProgress = progressOf(log, `Searching ${name}`, options.emit);
  const pace = pacer(log, showProgress);
  const search = lastLaunch(log, loggedGame(options));
  let step = search.next();
  for (; !step.done; step = search.next()) yield* pace(step.value);
  showProgress(log.size);
  return step.value;
});

const readOpenLog = Effect.fnUntraced(function* (
  { kind, path, stats }: LogFile,
  whole: LogBytes,
  options: LogOptions,
): Effect.fn.Return<Log | null> {
  const { size } = whole;
  const skippedBytes = Math.max(0, size - 2 * END_BYTES);
  const log =
    skippedBytes === 0
      ? whole
      : joined(whole, [
          [0, END_BYTES],
          [size - END_BYTES, size],
        ]);
  const scan = { ...options, name: basename(path) };
  const modified = Math.floor(stats.mtimeMs);
  const facts = { kind, path, bytes: size, skippedBytes };
  if (kind !== "console" && kind !== "compat") return { ...facts, modified, ...(yield* scanLog(log, scan)) };

  const launch = yield* findLaunch(log, scan.name, options);
  if (!launch) return null;
  const scanned = yield* scanLog(launch.log, scan);
  return {
    ...facts,
    modified: Math.min(modified, (launch.stamp ?? modified) + 999),
    ...scanned,
    lines: scanned.lines.filter((line) => !launch.namesAnotherGame(line.text)),
    tail: scanned.tail.filter((line) => !launch.namesAnotherGame(line)),
  };
});

function readLog(file: LogFile, options: LogOptions): Effect.Effect<Log | null, FunfaError> {
  const failure = (cause: unknown): FunfaError =>
    explain(cause, `read the log ${file.path}`, file.kind === "given" ? "usage" : "file");
  return Effect.acquireUseRelease(
    Effect.try({ try: () => openToRead(file.path), catch: failure }),
    (descriptor) =>
      readOpenLog(
        file,
        { size: file.stats.size, read: (buffer, at) => readInto(descriptor, buffer, at) },
        options,
      ).pipe(
        // A failing drive throws in the middle of the scan.
        Effect.catchDefect((cause) => Effect.fail(failure(cause))),
      ),
    (descriptor) => Effect.sync(() => closeSync(descriptor)),
  );
}

/** Of several Proton logs, as after a change of PROTON_LOG_DIR, only the newest is of the last launch. */
function existingLogs(places: LogPlace[]): LogFile[] {
  const files = places.flatMap((place) => {
    const stats = statOf(place.path);
    return stats?.isFile() && stats.size > 0 ? [{ ...place, stats }] : [];
  });
  const [newest] = files.filter(({ kind }) => kind === "proton").sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  return files.filter((file) => file.kind !== "proton" || file === newest);
}

function givenFile(path: string): LogFile {
  const stats = statSync(path);
  if (stats.isFile()) return { kind: "given", path, stats };
  throw new FunfaError("usage", `The log ${path} is ${stats.isDirectory() ? "a folder" : "not a plain file"}.`, {
    next: "Save the log to a file, and give that file to --log.",
  });
}

/** A log of the launcher's that cannot be read is only a notice. The one that the player named is an error. */
export const readLogs = Effect.fnUntraced(function* (options: LogOptions): Effect.fn.Return<Log[], FunfaError> {
  const { givenLog, setup, emit } = options;
  const given =
    givenLog === undefined
      ? null
      : yield* Effect.try({
          try: () => givenFile(resolve(givenLog)),
          catch: (cause) => explain(cause, `read the log ${givenLog}`, "usage"),
        });
  const notice = (text: string): null => {
    emit({ type: "notice", text });
    return null;
  };

  // A log in a folder that is shut may well be there.
  for (const { path } of setup?.logs ?? []) {
    const obstacle = !statOf(path) && obstacleAt(path);
    if (obstacle) notice(obstacle);
  }

  const logs: Log[] = [];
  const seen = new Set<string>();
  for (const file of [...existingLogs(setup?.logs ?? []), ...(given ? [given] : [])]) {
    const identity = `${file.stats.dev}:${file.stats.ino}`;
    if (seen.has(identity)) continue;
    const reading = readLog(file, options);
    const log = yield* file === given
      ? reading
      : Effect.catch(reading, (error) => Effect.succeed(notice(error.message)));
    if (!log) continue;
    seen.add(identity);
    logs.push(log);
    if (log.skippedBytes > 0) {
      const half = formatBytes(END_BYTES);
      notice(`${basename(log.path)} is ${formatBytes(log.bytes)}, so only its first and last ${half} were read.`);
    }
  }
  return logs;
});
