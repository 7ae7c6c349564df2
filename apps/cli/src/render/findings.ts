import type { SourceStatus } from "@funfa/plan/community";
import type { Finding } from "@funfa/plan/plan";
import type { Page } from "../terminal/page.ts";

const MOST_EVIDENCE = 6;
const MOST_REASONS = 2;

interface Layout {
  indent?: number;
  /** Quotes one line for a problem and none for a hint, to keep the screen for a fix. */
  brief?: boolean;
  /** The machine's findings end with what to do. No other message may break a line, as it can hold a stranger's text. */
  ofMachine?: boolean;
}

export function renderFindings(page: Page, findings: readonly Finding[], layout: Layout = {}): Page {
  const { indent = 0, brief, ofMachine } = layout;
  for (const finding of findings) {
    const [message = "", ...instructions] = ofMachine ? finding.message.split("\n") : [finding.message];
    const problem = finding.severity === "problem";
    const evidence = brief ? finding.evidence.slice(0, problem ? 1 : 0) : finding.evidence;
    page.say(message, { indent, mark: problem ? "! " : "- ", markTone: problem ? "bad" : "faint" });
    for (const line of evidence.slice(0, MOST_EVIDENCE)) page.say(line, { indent: indent + 4, tone: "faint" });
    const more = evidence.length - MOST_EVIDENCE;
    if (more > 0) page.say(`and ${more} more (--json has them all)`, { indent: indent + 4, tone: "faint" });
    page.instructions(instructions.join("\n"), indent + 2);
  }
  return page;
}

const titlesOf = (sources: readonly SourceStatus[]): string => sources.map(({ title }) => title).join(", ");
const aside = (note: string | undefined): string => (note ? ` (${note})` : "");

export function renderSources(page: Page, sources: readonly SourceStatus[]): Page {
  page.gap();
  const used = sources.filter(({ status }) => status === "ok" || status === "cached");
  for (const group of Map.groupBy(used, ({ url, note, credit }) => `${url} ${note} ${credit}`).values()) {
    const { url, note, credit } = group[0] as SourceStatus;
    page.say(`${credit ?? titlesOf(group)}${aside(note)} ${url}`, { mark: "From ", tone: "faint" });
  }
  const missed = sources.filter(({ status }) => status === "unavailable");
  const byReason = Map.groupBy(missed, ({ note }) => note);
  // With no network every host has a reason of its own, and they would fill the screen.
  if (byReason.size > MOST_REASONS) {
    return page.say(`Not reached: ${titlesOf(missed)}. Check the connection. --json has each reason.`, {
      tone: "faint",
    });
  }
  for (const [note, group] of byReason) page.say(`Not reached: ${titlesOf(group)}${aside(note)}.`, { tone: "faint" });
  return page;
}

export const renderFaked = (page: Page, faked: string | null): Page =>
  faked ? page.say(`The hardware is faked (FUNFA_FAKE_HARDWARE=${faked}).`, { tone: "warn" }) : page;
