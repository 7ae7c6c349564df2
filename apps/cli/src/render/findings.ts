import type { SourceStatus } from "@funfa/plan/community";
import type { Finding } from "@funfa/plan/plan";
import type { Page } from "../terminal/page.ts";

const MOST_EVIDENCE = 6;

/** `brief` leaves out the evidence of hints, to keep the screen for a fix. */
export function renderFindings(page: Page, findings: readonly Finding[], { indent = 0, brief = false } = {}): Page {
  for (const finding of findings) {
    const { severity, message } = finding;
    const problem = severity === "problem";
    const evidence = brief && !problem ? [] : finding.evidence;
    page.say(message, { indent, mark: problem ? "! " : "- ", markTone: problem ? "bad" : "faint" });
    for (const line of evidence.slice(0, MOST_EVIDENCE)) page.say(line, { indent: indent + 4, tone: "faint" });
    const more = evidence.length - MOST_EVIDENCE;
    if (more > 0) page.say(`and ${more} more (--json has them all)`, { indent: indent + 4, tone: "faint" });
  }
  return page;
}

export function renderSources(page: Page, sources: readonly SourceStatus[]): Page {
  page.gap();
  for (const { name, url, status, note, credit } of sources) {
    if (status !== "ok" && status !== "cached") continue;
    page.say(`${credit ?? name}${note ? ` (${note})` : ""} ${url}`, { mark: "From ", tone: "faint" });
  }
  const missed = Map.groupBy(
    sources.filter(({ status }) => status === "unavailable"),
    ({ note }) => note,
  );
  for (const [note, group] of missed) {
    page.say(`Not reached: ${group.map(({ name }) => name).join(", ")}${note ? ` (${note})` : ""}.`, { tone: "faint" });
  }
  return page;
}

export const renderFaked = (page: Page, faked: string | null): Page =>
  faked ? page.say(`The hardware is faked (FUNFA_FAKE_HARDWARE=${faked}).`, { tone: "warn" }) : page;
