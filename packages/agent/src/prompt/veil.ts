import type { Dossier } from "@funfa/plan/dossier";
import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import type { Plan } from "@funfa/plan/plan";
import { hasPlaceholder } from "@funfa/plan/scrub";
import type { Step } from "@funfa/plan/step";
import { visible } from "@funfa/plan/visible-text";
import { CUT, clip } from "./untrusted.ts";

/** What the model is shown in place of the player's private words, and the way back. */
export interface Veil {
  /** Scrubbed, with the game's folder as /game and its prefix as /prefix. */
  show(text: string): string;
  /** As `show`, cut to a length, and remembered so that a step which repeats it gets the real text. */
  mention(text: string, characters: number): string;
  /** The step with the real text wherever it repeats what was shown. */
  restore(step: Step): Step;
  /** A word of a restored step that still holds a stand-in, which would be written to the player's files. */
  standInLeftIn(step: Step): string | null;
}

/** A shell expands ~ only at the start of a word, and /game exists only in the sandbox. */
const STAND_IN_PATH = /(?<=\S)~[/\\]|(?<![\w~.-])\/(?:game|prefix)(?![\w.-])/;
const PROSE_FIELDS = ["title", "why", "sources"];

/** Matches a folder as Linux, Wine and Wine's logs spell it. */
function spellingsOf(folder: string): RegExp {
  const slash = String.raw`(?:/|\\{1,2})`;
  const path = folder.split("/").filter(Boolean).map(RegExp.escape).join(slash);
  return new RegExp(String.raw`(?:\bZ:|(?<![\w~.-]))${slash}${path}(?![^/\\"'\n,;:)])`, "g");
}

const wordsOf = (options: string): string[] => parseLaunchOptions(options).words.map((word) => word.raw);
const holdsStandIn = (text: string): boolean => hasPlaceholder(text) || text.includes(CUT);
const evenSpaced = (text: string): string => text.replace(/\s+/g, " ").trim();

export function makeVeil(dossier: Dossier, draft: Plan, scrub: (text: string) => string): Veil {
  const { folder, prefix, launchOptions } = dossier.game;
  // Either may lie inside the other.
  const aliases = Object.entries({ "/game": folder, "/prefix": prefix })
    .flatMap(([alias, path]) => (path ? [{ alias, path }] : []))
    .sort((a, b) => b.path.length - a.path.length)
    .map(({ alias, path }) => ({ alias, pattern: spellingsOf(path) }));
  const show = (text: string) =>
    scrub(aliases.reduce((done, { alias, pattern }) => done.replace(pattern, alias), text));
  const quote = (text: string) => visible(show(text));

  const mentioned = new Map<string, string>();
  const settingsFiles = [
    ...(dossier.folder?.settingsFiles ?? []).flatMap((path) => [path, `/game/${path}`]),
    ...(dossier.prefixes[0]?.settingsFiles ?? []).map((path) => `/prefix/${path}`),
  ];
  const realOptions = [launchOptions, ...draft.steps.flatMap((step) => ("options" in step ? [step.options] : []))];

  /** The real texts behind each shown word, in order. A secret that only its flag gives away takes both words. */
  function realWords(): Map<string, string[]> {
    const real = new Map<string, string[]>();
    const add = (text: string) => real.set(quote(text), [...(real.get(quote(text)) ?? []), text]);
    for (const words of realOptions.map(wordsOf)) {
      for (const [index, word] of words.entries()) {
        add(word);
        const next = words[index + 1];
        if (next && quote(`${word} ${next}`) !== `${quote(word)} ${quote(next)}`) add(`${word} ${next}`);
      }
    }
    for (const [shown, text] of mentioned) if (realOptions.includes(text)) real.set(shown, [text]);
    return new Map([...real].filter(([shown, texts]) => texts.some((text) => text !== shown)));
  }

  function restoreOptions(options: string): string {
    const real = realWords();
    if (!real.size) return options;
    const shown = [...real.keys()].sort((a, b) => b.length - a.length).map(RegExp.escape);
    const pattern = new RegExp(String.raw`(?<![^\s;&|(<>])(?:${shown.join("|")})(?![^\s;&|)<>])`, "g");
    return options.replace(pattern, (word) => real.get(word)?.shift() ?? word);
  }

  /** The texts that may come back in one field. Any other could be planted there to carry a secret out. */
  function knownTexts(kind: Step["kind"], field: string): string[] {
    const drafted = draft.steps.filter((step) => step.kind === kind).map((step) => Reflect.get(step, field));
    const saves = kind === "copy_saves" ? [...dossier.prefixes, ...dossier.nativeSaves].map(({ path }) => path) : [];
    return [...drafted, ...saves, ...(field === "path" ? settingsFiles : [])].filter(
      (text) => typeof text === "string",
    );
  }

  function restoreField(kind: Step["kind"], field: string, value: string): string {
    // Models rewrap prose, but the white space of an edit is its own.
    const isRepeated = (shown: string) =>
      kind === "manual" ? evenSpaced(shown) === evenSpaced(value) : shown === value;
    const cutFrom = [...mentioned].find(([shown]) => isRepeated(shown))?.[1];
    return knownTexts(kind, field).find((text) => text === cutFrom || isRepeated(quote(text))) ?? value;
  }

  const acting = (step: Step) => Object.entries(step).filter(([field]) => !PROSE_FIELDS.includes(field));

  return {
    show,
    mention: (text, characters) => {
      const shown = clip(quote(text), characters);
      if (shown !== text) mentioned.set(shown, text);
      return shown;
    },
    restore: (step) => {
      if (step.kind === "set_launch_options") return { ...step, options: restoreOptions(step.options) };
      const restored = Object.entries(step).map(([field, value]) => [
        field,
        typeof value === "string" ? restoreField(step.kind, field, value) : value,
      ]);
      return Object.fromEntries(restored) as Step;
    },
    standInLeftIn: (step) => {
      if (step.kind === "set_launch_options") {
        const own = new Set(realOptions.flatMap(wordsOf));
        const added = wordsOf(step.options).filter((word) => !own.has(word));
        // The shell's grammar splits a mark at its angle brackets, so marks are looked for between spaces.
        const marked = step.options.split(/\s+/).find((word) => holdsStandIn(word) && !launchOptions.includes(word));
        return marked ?? added.find((word) => STAND_IN_PATH.test(word)) ?? null;
      }
      const texts = acting(step).flatMap(([field, value]) =>
        knownTexts(step.kind, field).some((text) => text === value) ? [] : [value].flat().map(String),
      );
      return texts.flatMap((text) => text.split(/\s+/)).find(holdsStandIn) ?? null;
    },
  };
}
