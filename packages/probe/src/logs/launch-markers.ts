import { chunksOf, type LogBytes, MARGIN_BYTES, type Search } from "./log-bytes.ts";

/** A line in which Steam tells of a launch. */
export interface Marker {
  type: "folder" | "session" | "process" | "mention" | "process-gone" | "end" | "restart";
  id: string | undefined;
  /** A process id, or the folder that the game starts in. */
  detail: string;
  start: number;
  end: number;
}

/** A literal to search for, then its form from there on. */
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
/** Years of launches have fewer. */
const MOST_MARKERS = 100_000;

/** In the log's order. */
export function* markersIn(log: LogBytes): Search<Marker[]> {
  const markers: Marker[] = [];
  for (const { bytes, base, from, to } of chunksOf(log, "backwards")) {
    for (const [type, literal, form] of MARKERS) {
      for (let at = bytes.indexOf(literal, from); at >= 0 && at < to; ) {
        const start = bytes.lastIndexOf(NEWLINE, at) + 1;
        const end = bytes.indexOf(NEWLINE, at) + 1 || Math.min(bytes.length, log.size - base);
        const match = bytes
          .toString("utf8", at, Math.min(end, at + MARGIN_BYTES))
          .trimEnd()
          .match(form);
        const { id, detail = "" } = match?.groups ?? {};
        // An error message can speak of chdir too.
        const isSteams = type !== "folder" || at === start || bytes.toString("latin1", at - 2, at) === "] ";
        if (match && isSteams) markers.push({ type, id, detail, start: base + start, end: base + end });
        at = bytes.indexOf(literal, end);
      }
    }
    if (markers.length > MOST_MARKERS) break;
    yield log.size - base;
  }
  return markers.sort((a, b) => a.start - b.start);
}
