import type { ReportDigest } from "@funfa/plan/community";
import { formatDate, formatDuration } from "@funfa/plan/units";
import { PROTONDB, type Subject } from "../sources/catalogue.ts";
import type { Answer } from "../sources/consult.ts";
import type { CommunityQuery } from "../web.ts";
import { adviceFrom } from "./advice.ts";
import { gpuClassOfMachine } from "./gpu-class.ts";
import { faultsOf, type Report } from "./report.ts";
import type { ReportIndex } from "./report-index.ts";
import { type Asker, chanceOf, weightOf } from "./weighting.ts";

const MOST_NOTES = 4;
const SHORTEST_USEFUL_NOTE = 40;

/** Notes from machines like this one, above all those that met the player's fault or say what was changed. */
function bestNotes(index: ReportIndex, reports: readonly Report[], asker: Asker): ReportDigest["notes"] {
  const newest = reports[0]?.time ?? 0;
  const worth = (report: Report): number =>
    weightOf(report, asker, newest) *
    (report.generation === asker.generation ? 2 : 1) *
    (report.faults & asker.faults ? 8 : 1) *
    (report.works && (report.proton || report.options.length > 0 || report.customised) ? 2 : 1);
  return reports
    .filter(({ hasNote }) => hasNote)
    .map((report) => ({ report, worth: worth(report) }))
    .sort((a, b) => b.worth - a.worth)
    .slice(0, 3 * MOST_NOTES)
    .flatMap(({ report }) => {
      const note = index.note(report);
      return note ? { ...note, works: report.works, date: formatDate(report.time) } : [];
    })
    .sort((a, b) => Number(b.text.length >= SHORTEST_USEFUL_NOTE) - Number(a.text.length >= SHORTEST_USEFUL_NOTE))
    .slice(0, MOST_NOTES);
}

export function digestReports(
  index: ReportIndex,
  app: Subject,
  { machine, problem }: Pick<CommunityQuery, "machine" | "problem">,
): Answer<ReportDigest> {
  const url = PROTONDB.page(app);
  const source = {
    name: "protondb-reports",
    title: "ProtonDB's reports",
    url,
    note: `${formatDuration(Math.max(0, Date.now() - index.status.dated))} old`,
    credit: "ProtonDB's contributors, ODbL 1.0",
  };
  const reports = index.reports(app.id);
  if (reports.length === 0) return { value: null, source: { ...source, status: "empty" } };
  const asker = { ...gpuClassOfMachine(machine), faults: faultsOf(problem?.kinds ?? []) };
  const value = {
    total: index.count(app.id),
    chance: Math.round(100 * chanceOf(reports, asker, index.usualRate(asker.faults))) / 100,
    advice: adviceFrom(reports, asker, machine, index.newest),
    notes: bestNotes(index, reports, asker),
    url,
  };
  return { value, source: { ...source, status: "cached" } };
}
