import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { explain } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";

export interface LoggedDecision {
  /** ISO 8601. */
  time: string;
  run: string;
  surface: string;
  subject: string;
  decision: "allowed" | "denied" | "declined";
  by: string;
  /** The rule that allowed, denied or asked, and where it stands. */
  rule: string;
  source: string;
  reason?: string;
}

const LONGEST_FIELD = 4096;

export const reviewLogPath = (places: Places): string => join(places.state, "review-log.jsonl");

export function logDecision(places: Places, scrub: (text: string) => string, entry: LoggedDecision): void {
  const { time, run, decision, ...texts } = entry;
  const clean = (_: string, value: unknown): unknown =>
    typeof value === "string" ? scrub(value).slice(0, LONGEST_FIELD) : value;
  const line = JSON.stringify({ time, run, decision, ...JSON.parse(JSON.stringify(texts, clean)) });
  try {
    // Under sudo the log would become root's, and the player's own runs could no longer write it.
    if (process.geteuid?.() === 0 && statSync(places.home, { throwIfNoEntry: false })?.uid) return;
    mkdirSync(places.state, { recursive: true, mode: 0o700 });
    appendFileSync(reviewLogPath(places), `${line}\n`, { mode: 0o600 });
  } catch (cause) {
    throw explain(cause, `write ${reviewLogPath(places)}`);
  }
}

/** One run's decisions, oldest first. A line cut short by a power cut or a full drive is passed over. */
export function decisionsOf(places: Places, run: string): LoggedDecision[] {
  const path = reviewLogPath(places);
  if (!existsSync(path)) return [];
  const mark = `"run":${JSON.stringify(run)},`;
  try {
    const lines = readFileSync(path, "utf8").split("\n");
    return lines.filter((line) => line.includes(mark)).flatMap((line) => parseLine(line, run));
  } catch (cause) {
    throw explain(cause, `read ${path}`);
  }
}

function parseLine(line: string, run: string): LoggedDecision[] {
  try {
    // The entry that follows a cut line is joined on to it.
    const entry: LoggedDecision = JSON.parse(line.slice(line.lastIndexOf('{"time":')));
    return entry.run === run ? [entry] : [];
  } catch {
    return [];
  }
}
