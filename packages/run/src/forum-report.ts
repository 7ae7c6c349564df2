import { problemFrom } from "@funfa/diagnose/problem";
import type { Dossier } from "@funfa/plan/dossier";
import { FunfaError } from "@funfa/plan/error";
import type { Finding } from "@funfa/plan/plan";
import { stepFacts } from "@funfa/plan/step-facts";
import { formatDate } from "@funfa/plan/units";
import { visible, visibleLine } from "@funfa/plan/visible-text";
import { Effect } from "effect";
import { describeMachine } from "./describe-machine.ts";
import { gatherDossier } from "./dossier.ts";
import { validDraft } from "./draft.ts";
import { findGame } from "./find-game.ts";
import { launcherName } from "./game-names.ts";
import type { PlanRequest } from "./plan-game.ts";
import type { Session } from "./session.ts";

const MOST_LOG_LINES = 30;

/** Backticks enough to outnumber any run of them in the text, so that it cannot close its own code block. */
const ticksFor = (text: string, least: number): string =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

/** Scrubs before it escapes, as the scrubber would not know an escaped name. */
function markdownWriter(scrub: (text: string) => string) {
  const code = (raw: string): string => {
    const text = visibleLine(scrub(raw));
    return `${ticksFor(text, 1)} ${text} ${ticksFor(text, 1)}`;
  };
  const block = (lines: string[]): string => {
    const text = visible(scrub(lines.join("\n")));
    return `${ticksFor(text, 3)}text\n${text}\n${ticksFor(text, 3)}`;
  };
  // A backslash stops neither a mention nor a bare link, so words that hold one become code.
  const prose = (raw: string): string =>
    visibleLine(scrub(raw)).replace(/\S+/g, (word) =>
      /@|:\/\/|^www\.|#\d/.test(word) ? code(word) : word.replace(/[\\`*_[\]<>#|~&!$]/g, "\\$&"),
    );
  return { code, block, prose };
}

function writeReport(dossier: Dossier, findings: Finding[], scrub: (text: string) => string): string {
  const { game, setup, machine, logs, history, problem } = dossier;
  const { code, block, prose } = markdownWriter(scrub);
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`## ${title}`, lines.join("\n")] : [];
  const bullets = (lines: string[]): string[] => lines.map((line) => `- ${line}`);
  const vulkan = (machine.vulkan?.drivers ?? []).map(
    ({ name, apiVersion, bits }) => `Vulkan: ${name} ${apiVersion ?? ""} (${bits.join(" and ") || "no"}-bit)`,
  );
  const tried = history.flatMap(({ appliedAt, undoneAt, steps }) =>
    steps.map((step) => {
      const values = stepFacts(step).filter((fact) => fact.exact && fact.label !== "Before");
      const when = `${formatDate(appliedAt)}${undoneAt ? ", since undone" : ""}`;
      return [`${when}: ${prose(step.title)}`, ...values.map((fact) => code(fact.value))].join(" ");
    }),
  );
  const telling = logs.flatMap((log) => {
    const lines = log.lines.length > 0 ? log.lines.map((line) => line.text) : log.tail;
    return lines.length > 0
      ? [`The ${log.kind} log of ${formatDate(log.modified)}:`, "", block(lines.slice(-MOST_LOG_LINES)), ""]
      : [];
  });
  const parts = [
    `# ${prose(game.name)}${game.launcher === "steam" ? ` (${game.id})` : ""}`,
    ...section("Symptoms", problem ? bullets([prose(problem.text)]) : []),
    ...section(
      "System",
      bullets(
        [...describeMachine(machine), ...vulkan, ...(machine.faked ? ["This hardware is faked."] : [])].map(prose),
      ),
    ),
    ...section(
      "Game",
      bullets([
        `Launcher: ${launcherName(game)}${setup ? ` (${setup.packaging})` : ""}`,
        `Build: ${game.build}`,
        `Proton: ${game.proton ? code(game.proton) : "none"}`,
        `Launch options: ${game.launchOptions ? code(game.launchOptions) : "none"}`,
      ]),
    ),
    ...section("Findings", bullets(findings.map((finding) => prose(finding.message)))),
    ...section("What was tried", bullets(tried)),
    ...section("Logs", telling),
  ];
  return `${parts.join("\n\n").trimEnd()}\n`;
}

/** Markdown for Proton's tracker or a forum, with nothing in it that names the player. */
export const forumReport = Effect.fnUntraced(function* (
  session: Session,
  { query, problem, log }: Omit<PlanRequest, "useAgent">,
): Effect.fn.Return<string, FunfaError> {
  const found = yield* findGame(session, query);
  if (found.type === "nowhere" || !found.game.installed) {
    const next = "`funfa list` shows the games that were found.";
    return yield* Effect.fail(new FunfaError("no_match", `No installed game matches "${query}".`, { next }));
  }
  const dossier = yield* gatherDossier(session, found.game, {
    problem: problem ? problemFrom(problem) : null,
    log,
    localOnly: true,
  });
  return writeReport(dossier, validDraft(dossier).findings, session.scrub);
});
