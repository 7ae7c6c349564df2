import { removeWords } from "@funfa/plan/launch-options/edit";
import { lintContext, lintOptions, type OptionIssue } from "@funfa/plan/launch-options/lint";
import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import { WRAPPERS } from "@funfa/plan/launch-options/wrappers";
import type { Step } from "@funfa/plan/step";
import { type Facts, fileName } from "../facts.ts";
import { hasFixedRoot, installCommand } from "../remedies/distribution.ts";
import { changeOptions, guessOptions, manual, paste } from "../remedies/steps.ts";
import { type Diagnosis, type Fix, rule } from "../rule.ts";

const PACKAGES = new Map([
  ["gamemoderun", "gamemode"],
  ["mangohud", "mangohud"],
  ["gamescope", "gamescope"],
]);

/** The other way to mend a wrapper: make it work, in place of dropping it. */
function restoreWrapper({ machine, packaging }: Facts, { id, subject }: OptionIssue): Fix {
  const wrapper = WRAPPERS.get(subject);
  const restore = (...lines: string[]): Fix => [
    manual(`Get ${subject} working`, "The options can then stay.", ...lines),
  ];
  if (!wrapper || !id.startsWith("wrapper-")) return null;
  if (wrapper.decky) return restore(`Install ${subject} again from its Decky plugin.`);
  if (packaging === "flatpak" && wrapper.flatpak) {
    return restore(
      "Install it, and pick the branch that Steam's runtime has:",
      paste(`flatpak install ${wrapper.flatpak}`),
    );
  }
  if (hasFixedRoot(machine)) return null;
  if (id === "wrapper-not-executable")
    return restore("In a terminal, run:", paste(`sudo chmod +x /usr/bin/${subject}`));
  const name = PACKAGES.get(subject);
  const command = name && installCommand(machine, name);
  return command ? restore("In a terminal, run:", command) : null;
}

export const brokenOptions = rule({
  id: "launch-options-broken",
  cheap: true,
  check(facts) {
    const from = facts.game.launchOptions;
    const issues = lintOptions(from, lintContext(facts)).filter(({ severity }) => severity === "problem");
    if (issues.length === 0) return null;
    const why = "Everything else in them stays as you typed it.";
    const repair: Step = {
      kind: "set_launch_options",
      options: facts.options,
      from,
      title: "Repair the launch options",
      why,
    };
    const byHand = manual(
      "Correct the launch options",
      "funfa cannot tell what was meant.",
      "Correct or clear them in the game's properties.",
    );
    return {
      certainty: "high",
      message: [...new Set(issues.map(({ message }) => message))].join(" "),
      evidence: [from],
      fixes: [[facts.options === from ? byHand : repair], ...issues.map((issue) => restoreWrapper(facts, issue))],
    };
  },
  examples: [
    { options: "PROTON_NO_FSYNC=1 -novid", fix: /^set_launch_options PROTON_NO_FSYNC=1 %command% -novid$/ },
    {
      options: "WINEDLLOVERRIDES=“dinput8=n,b” %command%",
      fix: /^set_launch_options WINEDLLOVERRIDES="dinput8=n,b" %command%$/,
    },
    {
      options: 'WINEDLLOVERRIDES="dinput8=n,b %command%',
      fix: /^set_launch_options WINEDLLOVERRIDES="dinput8=n,b" %command%$/,
    },
    { options: "~/lsfg mangohud %command%", fix: /^set_launch_options mangohud %command%$/ },
    { options: "-novid -windowed", fix: null, silent: true },
  ],
});

export const wrapperFails = rule({
  id: "wrapper-fails",
  signs: { shell: ["/bin/sh: ", "command not found", "/bin/bash: "] },
  check(facts, { shell }) {
    const { wrappers } = parseLaunchOptions(facts.options);
    const errors = shell.filter((line) => /not found|Permission denied|No such file/.test(line));
    const blames = (line: string, value: string): boolean =>
      [" ", "/"].some((lead) => line.includes(`${lead}${fileName(value)}: `));
    const at = wrappers.findIndex(({ value }) => errors.some((line) => blames(line, value)));
    const word = wrappers[at];
    if (!word) return null;
    // Its flags go with it: up to `--`, or else up to the next wrapper that funfa knows.
    const end = wrappers.findIndex(
      (next, index) => index > at && (wrappers[index - 1]?.raw === "--" || WRAPPERS.has(next.raw)),
    );
    const options = removeWords(facts.options, wrappers.slice(at, end < 0 ? undefined : end));
    return {
      certainty: "high",
      message: `The launch options start the game through ${word.value}, which cannot be run.`,
      evidence: errors.filter((line) => blames(line, word.value)),
      fixes: [
        [
          changeOptions(
            facts,
            options,
            "Start the game without it",
            "Put it back once it is installed and executable.",
          ),
        ],
      ],
    };
  },
  examples: [
    {
      log: ["/bin/sh: line 1: /home/player/tool.sh: Permission denied"],
      logKind: "console",
      options: "~/tool.sh --fast 2 mangohud %command%",
      arrange: (d) => Object.assign(d.machine.programs, { "~/tool.sh": "ok" }),
      fix: /^set_launch_options mangohud %command%$/,
    },
    {
      log: ["/bin/sh: 1: xdg-foo: not found"],
      logKind: "console",
      options: "mangohud %command%",
      fix: null,
      silent: true,
    },
  ],
});

/** Hints about options that get in the way, as opposed to those that merely do nothing. */
const HARMFUL = ["wrong-session", "other-vendor", "missing-separator", "late-variable"];

export const idleOptions = rule({
  id: "launch-options",
  cheap: true,
  check(facts) {
    const context = lintContext(facts);
    const hintsOn = (text: string): OptionIssue[] =>
      lintOptions(text, context).filter(({ severity }) => severity === "hint");
    const issues = hintsOn(facts.options);
    const hints = issues.map(
      ({ message, subject }): Diagnosis => ({ certainty: "hint", message, evidence: [subject] }),
    );
    const mendable = issues.filter(({ repaired }) => repaired !== null);
    const harmful =
      mendable.some(({ id }) => HARMFUL.includes(id)) && facts.reported("start", "crash", "slow", "picture");
    if (mendable.length === 0 || !(harmful || facts.failing)) return hints;
    const tidy = mendable.reduce(
      (text) => hintsOn(text).find(({ repaired }) => repaired !== null)?.repaired ?? text,
      facts.options,
    );
    const tidying: Diagnosis = {
      certainty: harmful ? "medium" : "low",
      message: "Some of the launch options do not suit this computer or this Proton.",
      evidence: [...mendable.map(({ subject }) => subject), ...facts.report],
      fixes: [[guessOptions(facts, tidy, "Tidy the launch options", "They cannot help here, and may be in the way.")]],
    };
    return [tidying, ...hints];
  },
  examples: [
    { options: "PROTON_USE_D9VK=1 MY_VARIABLE=1 %command%", fix: null },
    {
      options: "gamescope -f -- %command% -w",
      problem: "very slow",
      hardware: "deck",
      fix: /^set_launch_options %command% -w$/,
    },
    { options: "DXVK_ASYNC=1 %command%", problem: "crashes", fix: /^set_launch_options PROTON_LOG=1 %command%$/ },
  ],
});
