import type { Dossier } from "@funfa/plan/dossier";
import type { Plan } from "@funfa/plan/plan";
import { formatBytes, formatDate, formatDuration } from "@funfa/plan/units";
import { asWritten } from "./as-written.ts";
import { fit, type Section } from "./fit.ts";
import type { Veil } from "./veil.ts";

/** By a count that errs high. Providers add a few tokens of their own to each message. */
const MOST_TOKENS = 7800;

const dateOf = (time: number | null) => (time === null ? null : formatDate(time));

function machineFacts({ machine }: Dossier): object {
  return {
    ...machine,
    faked: machine.faked !== null || null,
    gpus: machine.gpus.map((gpu) => ({ ...gpu, slot: null })),
    drives: machine.drives.map(({ freeBytes, options, ...drive }) => ({
      ...drive,
      options: options.filter((option) => ["ro", "noexec", "windows_names"].includes(option)),
      free: freeBytes === null ? null : formatBytes(freeBytes),
    })),
    programs: Object.entries(machine.programs)
      .map(([name, state]) => (state === "ok" ? name : `${name} (${state})`))
      .join(", "),
  };
}

function gameFacts({ game, setup, protonBuilds }: Dossier): object {
  const inUse = protonBuilds.find(({ name }) => name === game.proton);
  return {
    ...game,
    lastPlayed: dateOf(game.lastPlayed),
    protonBuiltIn: inUse && { flags: inUse.flags, cpuLimit: inUse.cpuLimit },
    ...(setup && {
      packaging: setup.packaging,
      executable: setup.executable,
      builds: Object.entries(setup.builds).map(([build, bytes]) => (bytes ? `${build} ${formatBytes(bytes)}` : build)),
      state: setup.state,
      unmountedLibrary: setup.unmountedLibrary,
      steamInput: setup.steamInput,
      prefixSharedWith: setup.prefixSharedWith,
      tools: setup.tools.map(({ name, folder }) => (folder ? name : `${name} (not downloaded)`)).join(", "),
      runtimes: setup.runtimes.map(({ name, damage }) => [name, ...damage].join(": ")),
    }),
  };
}

function fileFacts({ folder, prefixes, nativeSaves }: Dossier): object {
  return {
    folder: folder && {
      ...folder,
      programs: folder.programs.map((program) => ({ ...program, imports: program.imports.join(" ") })),
      dlls: folder.dlls.join(" "),
    },
    prefixes: prefixes.map((prefix) => ({ ...prefix, newestSave: dateOf(prefix.newestSave) })),
    nativeSaves: nativeSaves.map((saves) => ({ ...saves, newestSave: dateOf(saves.newestSave) })),
  };
}

const logFacts = ({ logs, now }: Dossier): object[] =>
  logs.map(({ kind, bytes, modified, header, headerOnly, lines, tail }) => ({
    kind,
    size: formatBytes(bytes),
    age: formatDuration(now - modified),
    header: { Proton: header.Proton, Command: header.Command, Options: header.Options },
    headerOnly: headerOnly || null,
    tellingLines: lines.map(({ text, count }) => (count > 1 ? `${count}x ${text}` : text)),
    lastLinesNewestFirst: tail.toReversed(),
  }));

function ratingFacts({ community, setup, sources }: Dossier): object {
  const ratings = community.ratings.length ? community.ratings : (setup?.ratings ?? []);
  return {
    app: community.app?.matchedByTitle ? community.app : null,
    store: community.store,
    valve: ratings.map(({ device, rating, reasons }) => ({
      device,
      rating,
      reasons: reasons.filter(({ weight }) => weight !== "pass").map(({ text }) => text),
    })),
    protonDb: community.protonDb,
    antiCheat: community.antiCheat,
    unavailable: sources.filter(({ status }) => status === "unavailable").map(({ name }) => name),
  };
}

const historyFacts = ({ history, now }: Dossier): object[] =>
  history.toReversed().map(({ appliedAt, undoneAt, steps }) => ({
    applied: `${formatDuration(now - appliedAt)} ago`,
    undone: undoneAt !== null,
    steps: steps.map((step) => ({ ...asWritten(step), why: null, sources: null, confidence: null, fix: null })),
  }));

/** The Dossier and the draft. When they do not fit, the sections with the least weight for their size shrink first. */
export function firstMessage(dossier: Dossier, draft: Plan, veil: Veil): string {
  const { community } = dossier;
  const protonfix = dossier.protonfix ?? community.protonfix;
  const steps = draft.steps.map(asWritten);
  const sections: Section[] = [
    { title: "What the player reports", weight: 4, facts: dossier.problem, ifEmpty: "No problem." },
    { title: "Game", weight: 6, facts: gameFacts(dossier), source: "the launcher" },
    { title: "Machine", weight: 3, facts: machineFacts(dossier), source: "the system" },
    { title: "Files", weight: 2, facts: fileFacts(dossier), source: "the game's files" },
    { title: "Logs", weight: 4, facts: logFacts(dossier), source: "logs", ifEmpty: "None." },
    { title: "Earlier fixes by funfa, newest first", weight: 2, facts: historyFacts(dossier), source: "the journal" },
    { title: "Ratings", weight: 2, facts: ratingFacts(dossier), source: "the web" },
    { title: "ProtonDB reports like this machine", weight: 2, facts: community.reports, source: "the web" },
    { title: "GE-Proton's own fix", weight: 1, facts: protonfix, source: "protonfixes" },
    { title: "PCGamingWiki", weight: 1, facts: community.wiki, source: "the web" },
    { title: "Valve's tracker", weight: 1, facts: community.thread, source: "the web" },
    { title: "Handheld settings", weight: 1, facts: community.handheld, source: "the web" },
    { title: "Findings of funfa's rules", weight: 4, facts: draft.findings, source: "rules, quoting evidence" },
    {
      title: "Draft plan of funfa's rules",
      weight: 10,
      facts: { verdict: draft.verdict, summary: draft.summary, steps },
      source: "rules, quoting evidence",
    },
  ];
  const opening = `Today is ${formatDate(dossier.now)}. Judge this evidence and the draft, then call submit_plan.`;
  return fit(opening, sections, veil.mention, MOST_TOKENS);
}
