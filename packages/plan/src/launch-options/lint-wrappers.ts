import { removeWords, replaceWord } from "./edit.ts";
import { type LintContext, lackedVendor, lacksHdr, type OptionIssue } from "./issue.ts";
import type { LaunchOptions } from "./parse.ts";
import { executableSwap } from "./template.ts";
import type { Word } from "./words.ts";
import { ALWAYS_THERE, programState, readWrappers, WRAPPERS, type WrapperUse, wrapperName } from "./wrappers.ts";

const MISSPELT = new Map([
  ["gamemoderun", /^game[-_]?(?:mode?[-_]?(?:run)?|runmode)$/i],
  ["mangohud", /^mango[-_]?(?:hu[db])?$/i],
  ["prime-run", /^prime[-_]?run$/i],
]);

function absence(name: string, words: Word[], text: string, context: LintContext): OptionIssue[] {
  const state = programState(name, context.machine.programs, context.packaging);
  if (state === "ok") return [];
  const extension = context.packaging === "flatpak" ? WRAPPERS.get(name)?.flatpak : undefined;
  const missing = extension ? `is not in Flatpak Steam without the extension ${extension}` : "is not installed";
  return [
    {
      id: state === "missing" ? "wrapper-missing" : "wrapper-not-executable",
      severity: "problem",
      subject: name,
      message: `The launch options start the game through ${name}, which ${state === "missing" ? missing : "is not allowed to run"}, so the game cannot start.`,
      repaired: removeWords(text, words),
    },
  ];
}

function lintKnown(use: WrapperUse, text: string, context: LintContext): OptionIssue[] {
  const { name, words } = use;
  const { machine, build } = context;
  const hint = (id: string, message: string, repaired: string | null = removeWords(text, words)): OptionIssue[] => [
    { id, severity: "hint", subject: name, message, repaired },
  ];
  const absent = absence(name, words, text, context);
  const vendor = lackedVendor(use.wrapper.vendors, machine);
  const hdr = words.filter(({ raw }) => raw === "--hdr-enabled");
  const last = words.at(-1) as Word;
  if (absent.length > 0) return absent;
  if (vendor) return hint("other-vendor", `${name} is for ${vendor} graphics cards, and this machine has none.`);
  if (name === "gamescope" && machine.session === "gaming-mode")
    return hint(
      "wrong-session",
      "Gaming Mode already runs every game in gamescope. A second one inside it gets in the way.",
    );
  if (name === "taskset" && build === "windows")
    return hint("not-read", "taskset does not limit a game under Proton. WINE_CPU_TOPOLOGY does.");
  if (use.open)
    return hint(
      "missing-separator",
      `${name} needs -- after its own flags.`,
      replaceWord(text, last, `${last.raw} --`),
    );
  if (hdr.length > 0 && lacksHdr(machine))
    return hint(
      "hdr-without-display",
      "--hdr-enabled does nothing, as no screen here shows HDR.",
      removeWords(text, hdr),
    );
  return [];
}

/** A program of the player's own. It counts as missing only if it was looked for, which takes sound syntax. */
function lintForeign(foreign: Word[], text: string, context: LintContext, lookedFor: boolean): OptionIssue[] {
  const word = foreign[0] as Word;
  const name = WRAPPERS.has(wrapperName(word)) ? wrapperName(word) : word.value;
  const meant = [...MISSPELT].find(([known, pattern]) => known !== name && pattern.test(name))?.[0];
  if (meant && !Object.hasOwn(context.machine.programs, name)) {
    const message = `There is no program called ${name}, so the game cannot start. Its name is ${meant}.`;
    const repaired = replaceWord(text, word, meant);
    return [{ id: "wrapper-misspelt", severity: "problem", subject: name, message, repaired }];
  }
  if (!lookedFor || ALWAYS_THERE.test(name) || /[$`]/.test(word.raw)) return [];
  const next = foreign.findIndex((other) => other !== word && WRAPPERS.has(wrapperName(other)));
  return absence(name, next < 0 ? foreign : foreign.slice(0, next), text, context);
}

function lintTemplate({ text, wrappers }: LaunchOptions, { build }: LintContext): OptionIssue[] {
  const swap = build === "native" && executableSwap(text);
  if (!swap || !/\.exe$/i.test(swap.from)) return [];
  const message = `Starting ${swap.to} in place of ${swap.from} does nothing, as the game's Linux version runs.`;
  const repaired = removeWords(text, wrappers.slice(-4));
  return [{ id: "native-build", severity: "hint", subject: swap.to, message, repaired }];
}

export function lintWrappers(options: LaunchOptions, context: LintContext, asTyped: boolean): OptionIssue[] {
  const { text, lead } = options;
  const { known, foreign } = readWrappers(options);
  // Code in front may change the folder or the PATH that a name is looked up in.
  const lookedFor = asTyped && lead.length === 0 && !text.includes("PATH=");
  return [
    ...known.flatMap((use) => lintKnown(use, text, context)),
    ...(foreign[0] ? [...lintForeign(foreign, text, context, lookedFor), ...lintTemplate(options, context)] : []),
  ];
}
