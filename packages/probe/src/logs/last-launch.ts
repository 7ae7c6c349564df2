import { isWithin } from "@funfa/plan/places";

/** How Steam's logs name one game. */
export interface LoggedGame {
  /** The app id, and a shortcut's 20-digit id. */
  ids: string[];
  folders: string[];
}

export interface Launch {
  bytes: Buffer;
  /** The last time stamp among its lines, to the second. */
  stamp: number | null;
  /** Games can run side by side, and their lines then mix. */
  namesAnotherGame(line: string): boolean;
}

interface Marker {
  type: "folder" | "session" | "process" | "mention" | "process-gone" | "end" | "restart";
  id: string | undefined;
  /** A process id, or the folder that the game starts in. */
  detail: string;
  start: number;
  end: number;
}

interface Run {
  id: string | undefined;
  folder: string | null;
  processes: Set<string>;
  stretches: [start: number, end: number][];
  /** Steam was seen to follow it, so its lines need no time limit. */
  followed: boolean;
  /** Its first line was seen, and not only one from its middle. */
  begun: boolean;
}

/** Each line of Steam's that marks a launch: a literal to search for, then its form from there on. */
const MARKERS: [Marker["type"], string, RegExp][] = [
  ["folder", "chdir ", /^chdir "?(?<detail>\/[^"]*)/],
  ["process", "Adding process ", /^Adding process (?<detail>\d+) for gameID (?<id>\d+)/],
  ["process-gone", "Removing process ", /^Removing process (?<detail>\d+) for gameID (?<id>\d+)/],
  ["mention", "would start recording game ", /^\D+(?<id>\d+)/],
  ["mention", "SteamLaunch AppId=", /^\D+(?<id>\d+)/],
  ["end", "Game process removed", /^\D+(?<id>\d+)/],
  ["session", "StartSession: appID ", /^\D+(?<id>\d+)/],
  ["end", "release session(s) for appID ", /^\D+(?<id>\d+)/],
  ["end", "ReleaseSession: appID ", /^\D+(?<id>\d+)/],
  ["restart", "Startup - updater built", /^/],
  ["restart", "Client version: ", /^\D+\d{10}$/],
];
const NEWLINE = 10;
const FIRST_REACH = 32_768;
/** A launch that failed before it had a process has no line to mark its end. */
const UNFOLLOWED_MS = 5 * 60_000;
const STAMP = /^\[(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)\]/;

function lineEnd(log: Buffer, from: number): number {
  return log.indexOf(NEWLINE, from) + 1 || log.length;
}

/** Steam writes local time. */
function stampAt(log: Buffer, lineStart: number): number | null {
  const [, day, time] = log.toString("latin1", lineStart, lineStart + 24).match(STAMP) ?? [];
  return Date.parse(`${day}T${time}`) || null;
}

function markersIn(log: Buffer): Marker[] {
  const markers: Marker[] = [];
  for (const [type, literal, form] of MARKERS) {
    for (let at = log.indexOf(literal); at >= 0; ) {
      const end = lineEnd(log, at);
      const match = log
        .toString("utf8", at, Math.min(end, at + 1024))
        .trimEnd()
        .match(form);
      const { id, detail = "" } = match?.groups ?? {};
      const start = log.lastIndexOf(NEWLINE, at) + 1;
      // An error message can speak of chdir too.
      const isSteams = type !== "folder" || at === start || log.toString("latin1", at - 2, at) === "] ";
      if (match && isSteams) markers.push({ type, id, detail, start, end });
      at = log.indexOf(literal, end);
    }
  }
  return markers.sort((a, b) => a.start - b.start);
}

const isGamesFolder = (folder: string | null, game: LoggedGame): boolean =>
  game.folders.some((ours) => isWithin(folder ?? "", ours));

/** A line belongs to the game that started last, among those that have not ended. */
function runsIn(log: Buffer, game: LoggedGame): { runs: Run[]; running: Run[] } {
  const runs: Run[] = [];
  let running: Run[] = [];
  let position = 0;
  const advance = (to: number, owner = running.at(-1)): void => {
    if (to > position) owner?.stretches.push([position, to]);
    position = Math.max(position, to);
  };
  const begin = (id: string | undefined, folder: string | null, begun = true): Run => {
    const run: Run = { id, folder, processes: new Set(), stretches: [], followed: false, begun };
    // More than a few at once means that ends went unlogged.
    running = [...running.filter((other) => other.followed && other.id !== id).slice(-8), run];
    runs.push(run);
    return run;
  };

  for (const { type, id, detail, start, end } of markersIn(log)) {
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
  advance(log.length);
  return { runs, running };
}

function cutAfter(lines: Buffer, limitMs: number): Buffer {
  const first = stampAt(lines, 0);
  for (let at = 0; first !== null && at < lines.length; at = lineEnd(lines, at)) {
    if ((stampAt(lines, at) ?? first) > first + limitMs) return lines.subarray(0, at);
  }
  return lines;
}

/** The game's last run within `log[from, to]`. Null too when that stretch cuts the run off. */
function launchWithin(whole: Buffer, from: number, to: number, game: LoggedGame): Launch | null {
  const log = whole.subarray(Math.max(0, from), to);
  const isOurs = ({ id, folder }: Run): boolean => (id ? game.ids.includes(id) : isGamesFolder(folder, game));
  const { runs, running } = runsIn(log, game);
  const run = runs.findLast(isOurs);
  if (!run || (from > 0 && !run.begun) || (to < whole.length && running.includes(run))) return null;

  const all = Buffer.concat(run.stretches.map(([start, end]) => log.subarray(start, end)));
  const bytes = run.followed ? all : cutAfter(all, UNFOLLOWED_MS);
  const others = runs.filter((other) => !isOurs(other));
  const otherIds = new Set(others.map((other) => other.id).filter((id) => id !== "0"));
  const otherFolders = new Set(others.flatMap(({ folder }) => folder?.match(/\/steamapps\/common\/[^/]+/i) ?? []));
  const stampedLine = Math.max(0, bytes.lastIndexOf("\n[2") + 1);
  return {
    bytes,
    stamp: stampAt(bytes, stampedLine) ?? stampAt(bytes, 0),
    namesAnotherGame: (line) =>
      [...line.matchAll(/(?:compatdata\/|shadercache\/|(?:game|app) ?id\W{1,3})(\d+)/gi)].some(([, id]) =>
        otherIds.has(id),
      ) ||
      [...line.matchAll(/\/steamapps\/common\/[^/"']+/gi)].some(
        ([folder]) => otherFolders.has(folder) && !game.folders.some((ours) => ours.endsWith(folder)),
      ),
  };
}

/** The lines of the game's last launch in Steam's `console-linux.txt` or `compat_log.txt`, which mix all games. */
export function lastLaunch(log: Buffer, game: LoggedGame): Launch | null {
  const named = Math.max(...[...game.ids, ...game.folders].map((name) => log.lastIndexOf(name)));
  if (named < 0) return null;
  // Weeks of launches take a while to follow, and the last one nearly always lies close to the game's last mention.
  for (let reach = FIRST_REACH; ; reach *= 8) {
    const launch = launchWithin(log, named - reach, named + reach, game);
    if (launch || reach >= log.length) return launch;
  }
}
