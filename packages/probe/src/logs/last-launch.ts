import { isWithin } from "@funfa/plan/places";
import { MB } from "@funfa/plan/units";
import { type Marker, markersIn } from "./launch-markers.ts";
import { bytesAt, chunksOf, joined, type LogBytes, type Search, type Stretch } from "./log-bytes.ts";

/** How Steam's logs name one game. */
export interface LoggedGame {
  /** The app id, and a shortcut's 20-digit id. */
  ids: string[];
  folders: string[];
}

export interface Launch {
  log: LogBytes;
  /** The last time stamp among its lines, to the second. */
  stamp: number | null;
  /** Games can run side by side, and their lines then mix. */
  namesAnotherGame(line: string): boolean;
}

interface Run {
  id: string | undefined;
  folder: string | null;
  processes: Set<string>;
  stretches: Stretch[];
  /** Steam was seen to follow it, so its lines need no time limit. */
  followed: boolean;
  /** Its first line was seen, and not only one from its middle. */
  begun: boolean;
}

const FIRST_REACH = 32_768;
/** A launch that failed before it had a process has no line to mark its end. */
const UNFOLLOWED_MS = 5 * 60_000;
const STAMP = /^\[(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)\]/gm;

/** Steam writes local time. */
function stampsIn(bytes: Buffer): { at: number; time: number }[] {
  return [...bytes.toString("latin1").matchAll(STAMP)]
    .map(({ 1: day, 2: time, index }) => ({ at: index, time: Date.parse(`${day}T${time}`) }))
    .filter(({ time }) => !Number.isNaN(time));
}

const isGamesFolder = (folder: string | null, game: LoggedGame): boolean =>
  game.folders.some((ours) => isWithin(folder ?? "", ours));

/** A line belongs to the game that started last, among those that have not ended. */
function runsIn(markers: Marker[], size: number, game: LoggedGame): { runs: Run[]; running: Run[] } {
  const runs: Run[] = [];
  let running: Run[] = [];
  let position = 0;
  const advance = (to: number, owner = running.at(-1)): void => {
    const last = owner?.stretches.at(-1);
    if (last?.[1] === position) last[1] = Math.max(position, to);
    else if (to > position) owner?.stretches.push([position, to]);
    position = Math.max(position, to);
  };
  const begin = (id: string | undefined, folder: string | null, begun = true): Run => {
    const run: Run = { id, folder, processes: new Set(), stretches: [], followed: false, begun };
    // More than a few at once means that ends went unlogged.
    running = [...running.filter((other) => other.followed && other.id !== id).slice(-8), run];
    runs.push(run);
    return run;
  };

  for (const { type, id, detail, start, end } of markers) {
    advance(start);
    const known = running.findLast((run) => run.id === id);
    if (type === "restart") running = [];
    else if (type === "folder") advance(end, begin(undefined, detail));
    else if (type === "session") advance(end, begin(id, null));
    else if (type === "process" || type === "mention") {
      const newest = running.at(-1);
      // The chdir before it began this launch, unless this game is already running from another folder.
      const fits = (folder: string | null): boolean =>
        !known?.folder || known.folder === folder || (game.ids.includes(id ?? "") && isGamesFolder(folder, game));
      const run = newest && !newest.id && fits(newest.folder) ? newest : (known ?? begin(id, null, false));
      running = running.filter((other) => other === run || other.id !== id);
      run.id = id;
      run.followed ||= type === "process";
      if (type === "process") run.processes.add(detail);
      advance(end, run);
    } else if (known) {
      known.followed = true;
      known.processes.delete(detail);
      advance(end, known);
      if (type === "end" || known.processes.size === 0) running = running.filter((run) => run !== known);
    } else position = Math.max(position, end);
  }
  advance(size);
  return { runs, running };
}

function cutAfter(log: LogBytes, limitMs: number): LogBytes {
  const [first, ...stamps] = stampsIn(bytesAt(log, 0, MB));
  const late = first && stamps.find(({ time }) => time > first.time + limitMs);
  return late ? joined(log, [[0, late.at]]) : log;
}

const lastStamp = (log: LogBytes): number | null =>
  (stampsIn(bytesAt(log, Math.max(0, log.size - 4096), 4096)).at(-1) ?? stampsIn(bytesAt(log, 0, 32))[0])?.time ?? null;

/** The game's last run within `log[from, to]`. Null too when that stretch cuts the run off. */
function* launchWithin(whole: LogBytes, from: number, to: number, game: LoggedGame): Search<Launch | null> {
  const log = joined(whole, [[Math.max(0, from), Math.min(whole.size, to)]]);
  const isOurs = ({ id, folder }: Run): boolean => (id ? game.ids.includes(id) : isGamesFolder(folder, game));
  const { runs, running } = runsIn(yield* markersIn(log), log.size, game);
  const run = runs.findLast(isOurs);
  if (!run || (from > 0 && !run.begun) || (to < whole.size && running.includes(run))) return null;

  const all = joined(log, run.stretches);
  const lines = run.followed ? all : cutAfter(all, UNFOLLOWED_MS);
  const others = runs.filter((other) => !isOurs(other));
  const otherIds = new Set(others.map((other) => other.id).filter((id) => id !== "0"));
  const otherFolders = new Set(others.flatMap(({ folder }) => folder?.match(/\/steamapps\/common\/[^/]+/i) ?? []));
  return {
    log: lines,
    stamp: lastStamp(lines),
    namesAnotherGame: (line) =>
      [...line.matchAll(/(?:compatdata\/|shadercache\/|(?:game|app) ?id\W{1,3})(\d+)/gi)].some(([, id]) =>
        otherIds.has(id),
      ) ||
      [...line.matchAll(/\/steamapps\/common\/[^/"']+/gi)].some(
        ([folder]) => otherFolders.has(folder) && !game.folders.some((ours) => ours.endsWith(folder)),
      ),
  };
}

function* lastMention(log: LogBytes, names: string[]): Search<number | null> {
  for (const { bytes, base } of chunksOf(log, "backwards")) {
    const at = Math.max(...names.map((name) => bytes.lastIndexOf(name)));
    if (at >= 0) return base + at;
    yield log.size - base;
  }
  return null;
}

/** The lines of the game's last launch in Steam's `console-linux.txt` or `compat_log.txt`, which mix all games. */
export function* lastLaunch(log: LogBytes, game: LoggedGame): Search<Launch | null> {
  const named = yield* lastMention(log, [...game.ids, ...game.folders]);
  if (named === null) return null;
  // Weeks of launches take a while to follow, and the last one nearly always lies close to the game's last mention.
  for (let reach = FIRST_REACH; ; reach *= 8) {
    const launch = yield* launchWithin(log, named - reach, named + reach, game);
    if (launch || reach >= log.size) return launch;
  }
}
