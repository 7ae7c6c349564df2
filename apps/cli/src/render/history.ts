import type { ChangeView, RunRecord } from "@funfa/plan/run-record";
import { formatBytes } from "@funfa/plan/units";
import type { RunDetail } from "@funfa/run/history";
import type { Page, Tone } from "../terminal/page.ts";
import { renderDetail, STATUS_WORDS } from "./ending.ts";

const STATES = { planned: "nothing changed", applied: "applied", interrupted: "cut short", undone: "undone" };

const localTime = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");

function headline({ startedAt, game, state, steps, backupBytes }: RunRecord): string {
  const someLeft = state === "undone" && steps.some(({ changes, undone }) => changes.length > 0 && !undone);
  const backups = backupBytes > 0 ? `, ${formatBytes(backupBytes)} of backups` : "";
  return `${localTime(startedAt)}, ${game.name}: ${someLeft ? "undone where possible" : STATES[state]}${backups}`;
}

export function renderRuns(page: Page, { runs }: { runs: RunRecord[] }): Page {
  if (runs.length === 0) return page.say("No runs yet.");
  for (const record of runs) {
    page.say(headline(record), { mark: `${record.run}  `, markTone: "strong" });
    const applied = record.steps.filter(({ status }) => status === "applied").map(({ title }) => title);
    if (applied.length > 0) page.say(applied.join("; "), { indent: 4, tone: "faint" });
  }
  page.gap().say("`funfa history RUN` shows what a run changed.");
  const backups = runs.reduce((sum, { backupBytes }) => sum + backupBytes, 0);
  return backups > 0
    ? page.say(`Backups take ${formatBytes(backups)}. \`funfa history --prune\` lets you delete them.`)
    : page;
}

const diffTone = (line: string): Tone | undefined =>
  line.startsWith("+") ? "good" : line.startsWith("-") ? "bad" : undefined;

function renderChange(page: Page, { subject, before, after, diff }: ChangeView): void {
  page.exact(subject, 2, "strong");
  if (diff) page.verbatim(diff, 4, diffTone);
  for (const [label, value] of [
    ["Before", before],
    ["After", after],
  ] as const) {
    if (value !== undefined) page.facts([{ label, value: value || "none", exact: value !== "" }], 4);
  }
}

export function renderRun(page: Page, record: RunDetail): Page {
  page.say(headline(record), { mark: `${record.run}  `, tone: "strong" });
  if (record.summary) page.say(record.summary, { indent: 2 });
  for (const step of record.steps) {
    const note = step.undone ? " (since undone)" : step.repaired ? " (the model repaired this)" : "";
    page.gap().say(step.title + note, STATUS_WORDS[step.status]);
    renderDetail(page, step);
    if (step.approvedBy) page.facts([{ label: "Approved by", value: step.approvedBy }], 2);
    for (const change of step.changes) renderChange(page, change);
  }
  if (record.decisions.length > 0) page.heading("Permission decisions");
  for (const { decision, surface, subject, by } of record.decisions) {
    page.say(`${surface} ${subject} (${by})`, {
      indent: 2,
      mark: `${decision}: `,
      markTone: decision === "allowed" ? "good" : "bad",
    });
  }
  return record.backupBytes > 0
    ? page.gap().say("To delete its backups:").exact(`funfa history ${record.run} --prune`, 2)
    : page;
}
