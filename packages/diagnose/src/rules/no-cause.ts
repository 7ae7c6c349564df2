import { removeVariable } from "@funfa/plan/launch-options/edit";
import type { Step } from "@funfa/plan/step";
import { formatBytes, GB } from "@funfa/plan/units";
import { failure, hasProtonLog, isOn, onPlainWine } from "../facts.ts";
import { lastChange, launchedSince } from "../history.ts";
import {
  changeOptions,
  experimental,
  manual,
  paste,
  setVariables,
  useGeProton,
  useTool,
  valveBuild,
} from "../remedies/steps.ts";
import { rule } from "../rule.ts";

/** No cause is known, but there is no doubt about the next step. */
const beyondDoubt = (step: Step | null): Step | null => step && { ...step, confidence: "high" };

/** Lutris keeps a game's output in a window only, and silences Wine unless told otherwise. */
const SAVE_LUTRIS_LOG = manual(
  "Save the game's log from Lutris",
  "It usually names the cause, and Lutris does not write it to a file.",
  "In Lutris, right-click the game and open Configure, with Advanced switched on. Under Runner options, set Output debugging info to Enabled.",
  "Start the game. When the trouble has shown, close it, right-click it, choose Show logs, and save the log as game.log in your home folder.",
  "Then run funfa again as you did now, with this added:",
  paste("--log ~/game.log"),
);

export const noEvidence = rule({
  id: "no-evidence",
  build: "windows",
  check(facts) {
    if (hasProtonLog(facts) || !(facts.failing || facts.reported("picture", "sound", "mods", "other"))) return null;
    const why = "Proton then writes down what happens, which usually names the cause.";
    const logging = setVariables(facts, { PROTON_LOG: "1" }, "Turn logging on", why);
    const instructions = "When the trouble has shown, close it, run funfa again and say what is wrong.";
    const launch: Step = { kind: "manual", title: "Start the game once", instructions };
    const wasOn = isOn(facts, "PROTON_LOG") && !onPlainWine(facts);
    const withoutProton = facts.game.launcher === "lutris" ? SAVE_LUTRIS_LOG : launch;
    return {
      certainty: "low",
      message: wasOn ? "Logging is on, but there is no new log yet." : "There is no log yet that could show the cause.",
      evidence: [...failure(facts), ...(wasOn ? ["If a launch leaves none, it stops before Proton runs."] : [])],
      fixes: [(onPlainWine(facts) ? [withoutProton] : [logging, launch]).map(beyondDoubt)],
    };
  },
  examples: [
    {
      problem: "does not start",
      options: "-novid",
      fix: /^set_launch_options PROTON_LOG=1 %command% -novid\nmanual .*run funfa again/,
    },
    { problem: "does not start", options: "PROTON_LOG=1 %command%", fix: /^manual .*run funfa again/ },
    { log: ["Fatal error: could not continue"], logKind: "given", fix: /^set_launch_options PROTON_LOG=1/ },
    { log: ["Non-fatal error: no such font"], logKind: "given", fix: null, silent: true },
  ],
});

export const unknownCause = rule({
  id: "unknown-cause",
  build: "windows",
  check(facts) {
    if (!hasProtonLog(facts) || !(facts.failing || facts.reported("picture", "other"))) return null;
    const why = "Each build of Proton runs some games that the others do not.";
    const previous = valveBuild(facts, (facts.tool?.version?.[0] ?? 10) - 1);
    return {
      certainty: "low",
      message: `The log shows ${facts.crashes.length > 0 ? "a crash, but " : ""}no cause that funfa's rules know.`,
      evidence: [...failure(facts), ...(facts.freshLogs.find((log) => log.kind === "proton")?.tail.slice(-2) ?? [])],
      fixes: [[useTool(facts, experimental(facts), why)], useGeProton(facts, why), [useTool(facts, previous, why)]],
    };
  },
  examples: [
    {
      log: ["wine: Unhandled page fault on read access to 00000000 at address 0041"],
      fix: /^set_proton proton_experimental$/,
    },
    { log: ["0024:fixme:ntdll:NtQuerySystemInformation stub"], fix: null, silent: true },
  ],
});

export const loggingLeftOn = rule({
  id: "logging-on",
  whenAllIsWell: true,
  build: "windows",
  check(facts) {
    const quiet = removeVariable(facts.options, "PROTON_LOG");
    const log = facts.logs.find(({ kind }) => kind === "proton");
    const [isLogging, isHuge] = [isOn(facts, "PROTON_LOG") && quiet !== facts.options, (log?.bytes ?? 0) > GB];
    if (facts.problem || facts.failing || !(isLogging || isHuge)) return null;
    const change = lastChange(facts);
    if (change && !launchedSince(facts, change.appliedAt)) return null;
    const size = formatBytes(log?.bytes ?? 0);
    const remove: Step = {
      kind: "delete_log",
      title: "Delete the game's log",
      why: `It takes up ${size}, and is no longer needed.`,
    };
    return {
      // A log that the player turned on may be wanted.
      certainty: change || isHuge ? "low" : "hint",
      message: isLogging
        ? "Logging is still on, which slows the game and fills the drive."
        : "An old log takes up a lot of room.",
      evidence: [...(isLogging ? [facts.options] : []), ...(log ? [`${log.path}: ${size}`] : [])],
      fixes: [
        [
          changeOptions(facts, quiet, "Turn logging off", "If the game works now, it is no longer needed."),
          log ? remove : null,
        ].map(beyondDoubt),
      ],
    };
  },
  examples: [
    { options: "PROTON_LOG=1 %command%", log: ["fsync: up and running."], fix: null },
    {
      options: "PROTON_LOG=1 %command% -w",
      log: ["fsync: up and running."],
      arrange: (d) => d.history.push({ run: "1", appliedAt: 1, steps: [], undoneAt: null }),
      fix: /^set_launch_options %command% -w\ndelete_log$/,
    },
  ],
});
