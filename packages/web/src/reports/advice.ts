import type { ReportAdvice } from "@funfa/plan/community";
import type { Machine } from "@funfa/plan/machine";
import { DAY_MS } from "@funfa/plan/units";
import { DECK } from "./gpu-class.ts";
import { isUsable, type Option } from "./options.ts";
import { OTHER_BUILD, type Report, succeeded } from "./report.ts";
import { chanceOfLead, type Tally } from "./significance.ts";
import type { Asker } from "./weighting.ts";

const YEAR_MS = 365 * DAY_MS;
const FEWEST_SHOWN = 3;
const ENOUGH_TO_COMPARE = 5;
const GOOD_RATE = 0.75;
/** Shared among all the changes that are tested for one game. */
const FALSE_ALARM_RATE = 0.05;
const MOST_ADVICE = 5;
const VENDOR_NAMES = { amd: "AMD ", nvidia: "NVIDIA ", intel: "Intel ", other: "" };

interface Trial {
  report: Report;
  success: boolean;
}

interface Change {
  kind: ReportAdvice["kind"];
  value: string;
  trials: Trial[];
}

/** Reports that resemble this machine to some degree. */
interface Cohort {
  words: string;
  /** From the dump's last two years. Older reports were made with a Proton that nobody runs any more. */
  current: boolean;
  holds(report: Report): boolean;
}

/** The most alike first. */
function cohortsFor({ vendor, generation }: Asker, newest: number): Cohort[] {
  const recent = Date.now() - newest < YEAR_MS ? "recent " : "older ";
  const cohort = (years: number, name: string, alike: (report: Report) => boolean): Cohort => ({
    words: recent + name,
    current: true,
    holds: (report) => newest - report.time < years * YEAR_MS && alike(report),
  });
  const brand = VENDOR_NAMES[vendor];
  const sameVendor = (report: Report): boolean => !brand || report.vendor === vendor;
  return [
    ...(generation === DECK ? [cohort(1, "Steam Deck ", (report) => report.generation === DECK)] : []),
    cohort(1, brand, sameVendor),
    cohort(2, brand, sameVendor),
    cohort(2, "", () => true),
    { words: "", current: false, holds: () => true },
  ];
}

/** Sorts reports by what their authors changed. */
function trialsOf(reports: readonly Report[], faults: number, machine: Machine): { usual: Trial[]; changes: Change[] } {
  const usual: Trial[] = [];
  const builds = new Map<string, Trial[]>();
  const options = new Map<string, Option & { trials: Trial[] }>();
  for (const report of reports) {
    const trial = { report, success: succeeded(report, faults) };
    if (!report.proton && report.options.length === 0 && !report.customised) {
      usual.push(trial);
      continue;
    }
    // The form asks nothing about the faults of the untouched try.
    if (report.worksUntouched !== null && faults === 0) usual.push({ report, success: report.worksUntouched });
    if (report.customised || report.proton === OTHER_BUILD) continue;
    if (report.proton) builds.getOrInsert(report.proton, []).push(trial);
    for (const option of report.options) {
      const { trials } = options.getOrInsert(option.value, { ...option, trials: [] });
      if (trials.at(-1) !== trial) trials.push(trial);
    }
  }
  const changes = [
    ...[...builds].map(([value, trials]): Change => ({ kind: "proton", value, trials })),
    ...[...options.values()]
      .filter(({ trials, alone }) => trials.length >= FEWEST_SHOWN && isUsable(alone, machine))
      .map(({ value, trials }): Change => ({ kind: "option", value, trials })),
  ];
  return { usual, changes };
}

const tally = (trials: readonly Trial[]): Tally => ({
  works: trials.reduce((sum, { success }) => sum + Number(success), 0),
  total: trials.length,
});

const within = (trials: readonly Trial[], cohort: Cohort): Trial[] =>
  trials.filter(({ report }) => cohort.holds(report));

function buildName(value: string): string {
  const [, name] = /^proton_(\w+)$/.exec(value) ?? [];
  if (!name) return value;
  if (/^\d/.test(name)) return `Proton ${Number(name) > 30 ? `${name[0]}.${name.slice(1)}` : name}`;
  return `Proton ${name.charAt(0).toUpperCase()}${name.slice(1)}`;
}

/** How each Proton build and launch option fared beside the default. `reports` come newest first. */
export function adviceFrom(reports: readonly Report[], asker: Asker, machine: Machine, newest: number): ReportAdvice[] {
  const { usual, changes } = trialsOf(reports, asker.faults, machine);
  const cohorts = cohortsFor(asker, newest).map((cohort) => {
    const trials = within(usual, cohort);
    const latest = tally(trials.slice(0, ENOUGH_TO_COMPARE));
    return {
      cohort,
      base: tally(trials),
      worksNow: latest.total >= FEWEST_SHOWN && latest.works >= GOOD_RATE * latest.total,
    };
  });

  // The cohort is chosen without a look at how the change fared. Where the default works for machines like this one,
  // other machines' failures are no reason for a change, so the search stops there.
  const compared = changes.flatMap((change) => {
    const counts = cohorts.map((entry) => ({ ...entry, tried: tally(within(change.trials, entry.cohort)) }));
    const chosen =
      counts.find(({ base, tried, worksNow }) => worksNow || Math.min(base.total, tried.total) >= ENOUGH_TO_COMPARE) ??
      counts.find(({ base, tried }) => base.total > 0 && tried.total >= FEWEST_SHOWN) ??
      counts.at(-1);
    return chosen && chosen.tried.total >= FEWEST_SHOWN ? { change, ...chosen } : [];
  });

  const outcome = asker.faults === 0 ? "work" : "work without this fault";
  return compared
    .map(({ change: { kind, value }, cohort, base, tried, worksNow }) => {
      const luck = chanceOfLead(tried, base);
      const label = kind === "proton" ? buildName(value) : value;
      const how = `${kind === "proton" ? "on" : "with"} ${label}`;
      // A numbered build that led in an old dump was the newest of its day, and would now be a step back.
      const isOutdated = kind === "proton" && /^proton_\d/.test(value) && Date.now() - newest > 2 * YEAR_MS;
      const others = base.total > 0 ? `${base.works} of ${base.total} on the default` : "none tried the default";
      const isClear = luck < FALSE_ALARM_RATE / compared.length && tried.works * 2 > tried.total;
      const advice: ReportAdvice = {
        kind,
        value,
        label,
        ...tried,
        recommended: cohort.current && !worksNow && !isOutdated && isClear,
        sentence: `${tried.works} of ${tried.total} ${cohort.words}reports ${how} ${outcome}; ${others}`,
      };
      return { advice, luck };
    })
    .sort((a, b) => Number(b.advice.recommended) - Number(a.advice.recommended) || a.luck - b.luck)
    .slice(0, MOST_ADVICE)
    .map(({ advice }) => advice);
}
