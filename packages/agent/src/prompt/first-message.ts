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

const reported = ({ problem }: Dossier): Section => ({
  title: "What the player reports",
  weight: 4,
  facts: problem,
  ifEmpty: "No problem.",
});

function webSections(dossier: Dossier): Section[] {
  const { reports, protonfix, wiki, thread, handheld } = dossier.community;
  return [
    { title: "Ratings", weight: 2, facts: ratingFacts(dossier) },
    { title: "ProtonDB reports like this machine", weight: 2, facts: reports },
    { title: "GE-Proton's own fix", weight: 1, facts: dossier.protonfix ?? protonfix },
    { title: "PCGamingWiki", weight: 1, facts: wiki },
    { title: "Valve's tracker", weight: 1, facts: thread },
    { title: "Handheld settings", weight: 1, facts: handheld },
  ].map((section) => ({ ...section, source: "the web" }));
}

/** The Dossier and the draft. When they do not fit, the sections with the least weight for their size shrink first. */
export function firstMessage(dossier: Dossier, draft: Plan, veil: Veil): string {
  const { verdict, summary, findings } = draft;
  const source = "rules, quoting evidence";
  const sections: Section[] = [
    reported(dossier),
    { title: "Game", weight: 6, facts: gameFacts(dossier), source: "the launcher" },
    { title: "Machine", weight: 3, facts: machineFacts(dossier), source: "the system" },
    { title: "Files", weight: 2, facts: fileFacts(dossier), source: "the game's files" },
    { title: "Logs", weight: 4, facts: logFacts(dossier), source: "logs", ifEmpty: "None." },
    { title: "Earlier fixes by funfa, newest first", weight: 2, facts: historyFacts(dossier), source: "the journal" },
    ...webSections(dossier),
    { title: "Findings of funfa's rules", weight: 4, facts: findings, source },
    { title: "Draft plan", weight: 10, facts: { verdict, summary, steps: draft.steps.map(asWritten) }, source },
  ];
  const opening = `Today is ${formatDate(dossier.now)}. Judge this evidence and the draft, then call submit_plan.`;
  return fit(opening, sections, veil.mention, MOST_TOKENS);
}

/** For the researcher as the main agent: of the machine, only what a plan cannot be written without. */
export function webOnlyMessage(dossier: Dossier, veil: Veil): string {
  const { id, name, build, proton, launchOptions } = dossier.game;
  const game = { title: "Game", weight: 6, facts: { id, name, build, proton, launchOptions }, source: "the launcher" };
  const opening =
    `Today is ${formatDate(dossier.now)}. The player wants advice from the web alone, so there is no draft and you ` +
    "cannot see the machine. Research the game, cite what you use, then call submit_plan.";
  return fit(opening, [reported(dossier), game, ...webSections(dossier)], veil.mention, MOST_TOKENS);
}
