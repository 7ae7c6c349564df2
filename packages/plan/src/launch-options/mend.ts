import { insertInFront, removeWords, replaceWord } from "./edit.ts";
import { asVariable, type LaunchOptions, parseLaunchOptions } from "./parse.ts";
import { VARIABLES } from "./variables.ts";
import { asTyped, COMMAND, splitWords, type Word } from "./words.ts";
import { readWrapper, readWrappers, WRAPPERS } from "./wrappers.ts";

/** A fault of grammar, and the text without it. */
export interface Slip {
  id: string;
  subject: string;
  message: string;
  mended: string;
}

const MOST_SLIPS = 12;
const insertAt = (text: string, at: number, put: string): string => text.slice(0, at) + put + text.slice(at);

function pastedCharacters({ text, words, unclosed }: LaunchOptions): Slip | null {
  const curly = words.find(({ raw }) => /^(?:\w+=)?[“”„‘’]/.test(raw) || (unclosed !== null && /[“”„]/.test(raw)));
  if (curly) {
    const mended = /[“”„]/.test(text) ? text.replace(/[“”„]/g, '"') : text.replace(/[‘’]/g, "'");
    const message = "The launch options hold curly quotes, which count as ordinary letters. They need straight ones.";
    return { id: "curly-quotes", subject: curly.raw, message, mended };
  }
  const word = words.find(({ raw }) => /^[–—]|^[^"']*[\u00a0\u200b\ufeff]/.test(raw));
  if (!word) return null;
  const plain = word.raw.replace(/^–/, "-").replace(/^—/, "--").replaceAll("\u00a0", " ");
  const mended = replaceWord(text, word, plain.replace(/[\u200b\ufeff]/g, ""));
  const message = "The launch options hold a dash or a blank from a web page that only looks like the real one.";
  return { id: "pasted-characters", subject: word.raw, message, mended };
}

/** A quote was meant to end where the next variable, flag, wrapper or `%command%` begins. */
const NEXT_ITEM = new RegExp(` (?:%command%|[A-Z_]{2}\\w*=|[-+]\\w|--|${[...WRAPPERS.keys()].join(" |")} )|$`);

function unclosedQuote({ text, words, unclosed }: LaunchOptions): Slip | null {
  const word = words.at(-1);
  if (unclosed === null || !word) return null;
  const quote = text.charAt(unclosed);
  const openers = [...word.raw.matchAll(/(?<=^|=)["']/g)].slice(0, 8).map(({ index }) => word.start + index);
  const closed = openers.flatMap((at) => {
    const inside = text.slice(at + 1, at + 1 + text.slice(at + 1).search(NEXT_ITEM)).trimEnd();
    return inside.includes(text.charAt(at)) ? [] : insertAt(text, at + 1 + inside.length, text.charAt(at));
  });
  const dropped = text.slice(0, unclosed) + text.slice(unclosed + 1);
  const mended = `"'`.includes(quote) ? [...closed, dropped].find((one) => splitWords(one).unclosed === null) : text;
  const message = "A quote or bracket in the launch options is never closed, so the game cannot start.";
  return { id: "unclosed-quote", subject: word.raw, message, mended: mended ?? text };
}

const NEAR_COMMAND = /% ?c[omand]{2,8} ?%|(?<!\S)(?:[%$]comm?and\$?|comm?and%|\$\{command\})(?!\S)/i;

function misspeltCommand(options: LaunchOptions): Slip | null {
  const { text, command, args } = options;
  const slip = (subject: string, mended: string, fault: string): Slip => ({
    id: "misspelt-command",
    subject,
    mended,
    message: `The launch options ${fault}. It must stand once, by itself, exactly as ${COMMAND}.`,
  });
  if (!command) {
    const near = NEAR_COMMAND.exec(text)?.[0];
    return near ? slip(near, text.replace(NEAR_COMMAND, COMMAND), `misspell ${COMMAND}`) : null;
  }
  const again = args.filter((word) => word.raw === COMMAND);
  if (again.length > 0) return slip(COMMAND, removeWords(text, again), `repeat ${COMMAND}`);
  if (command.raw === COMMAND || command.type !== "word" || readWrappers(options).foreign.length > 0) return null;
  if (command.value === COMMAND) return slip(command.raw, replaceWord(text, command, COMMAND), `quote ${COMMAND}`);
  const [, before, after] = /^([\w=,-]*|\w+="[^"%]*")%command%([-+][\w=-]*)?$/.exec(command.raw) ?? [];
  if (before === undefined) return null;
  const spaced = [before, COMMAND, after].filter(Boolean).join(" ");
  return slip(command.raw, replaceWord(text, command, spaced), `lack a blank beside ${COMMAND}`);
}

function cutOffVariable({ text, words, lead }: LaunchOptions): Slip | null {
  const list = words.find(
    (word) => /^(?:WINEDLLOVERRIDES|DXVK_CONFIG)=[^"']*$/.test(word.raw) && text[word.end] === ";",
  );
  const [whole, name, value] = (list && /^(\w+)=([\w.,=*-]*;[\w.,=*;-]+)(?= |$)/.exec(text.slice(list.start))) ?? [];
  if (list && whole) {
    const mended = `${text.slice(0, list.start)}${name}="${value}"${text.slice(list.start + whole.length)}`;
    const message = `${name} holds a semicolon and has no quotes, so the game never gets it.`;
    return { id: "unquoted-value", subject: whole, message, mended };
  }
  const breaks = lead.filter(({ raw }) => raw === ";" || raw === "&&");
  const lost = lead.filter((word) => VARIABLES.has(asVariable(word)?.name ?? ""));
  if (lost.length === 0 || lost.length + breaks.length < lead.length || text.includes("$")) return null;
  const joined = lead.filter((word) => !breaks.includes(word));
  const mended = `${asTyped(joined)} ${text.slice(lead.at(-1)?.end).trimStart()}`;
  const message = `A ${breaks[0]?.raw} in the launch options keeps the settings before it from reaching the game.`;
  return { id: "cut-off-variable", subject: asTyped(lost), message, mended };
}

/** Games take arguments such as `Map=Arena`, so among arguments only a telling name counts. */
function isVariable(word: Word): boolean {
  const name = asVariable(word)?.name ?? "";
  return (VARIABLES.has(name) && name !== "LANG") || /^(?:PROTON_|DXVK_|VKD3D_|WINE|RADV_|MESA_|__GL|SDL_)/.test(name);
}

function missingCommand({ text, command, args }: LaunchOptions): Slip | null {
  if (command) return null;
  let count = 0;
  for (let word = args[0]; word; word = args[count]) {
    const length =
      isVariable(word) || /^[A-Z_][A-Z\d_]{2,}=/.test(word.raw) ? 1 : readWrapper(args, count)?.words.length;
    if (!length) break;
    count += length;
  }
  const front = args.slice(0, count);
  const subject = asTyped(count > 0 ? front : args.filter(isVariable));
  if (!subject) return null;
  const mended = count > 0 ? insertAt(text, front.at(-1)?.end ?? 0, ` ${COMMAND}`) : `${COMMAND} ${text.trimStart()}`;
  const message = `The launch options lack ${COMMAND}, so ${subject} is handed to the game as text and does nothing.`;
  return { id: "missing-command", subject, message, mended };
}

/** Moves words to the front. `removeWords` may take a lone `%command%` with them, which `insertInFront` puts back. */
export const movedToFront = (text: string, words: readonly Word[]): string =>
  insertInFront(removeWords(text, words), asTyped(words));

function misplaced(options: LaunchOptions): Slip | null {
  const { text, command, args } = options;
  const [first] = readWrappers(options).foreign;
  if (first && asVariable(first)) {
    const message = `${first.raw} stands after a program's name, where it is taken for a program too. It belongs in front.`;
    return { id: "misplaced-variable", subject: first.raw, message, mended: movedToFront(text, [first]) };
  }
  // A script of the player's may read the arguments itself.
  if (first || command?.raw !== COMMAND) return null;
  const variables = args.filter(isVariable);
  const wrapper = args.findIndex(({ raw }) => raw !== "env" && WRAPPERS.has(raw));
  const late = variables.length > 0 ? variables : readWrapper(args, wrapper)?.words;
  if (!late) return null;
  const id = variables.length > 0 ? "misplaced-variable" : "misplaced-wrapper";
  const message = `${asTyped(late)} stands after ${COMMAND}, where it does nothing. It belongs in front.`;
  return { id, subject: asTyped(late), message, mended: movedToFront(text, late) };
}

const SLIPS = [pastedCharacters, unclosedQuote, misspeltCommand, cutOffVariable, missingCommand, misplaced];

/** What the player meant to type. One slip hides the next, so they are mended in turn. The floor has the last word. */
export function mend(text: string): { options: LaunchOptions; slips: Slip[] } {
  const slips: Slip[] = [];
  let options = parseLaunchOptions(text);
  while (slips.length < MOST_SLIPS) {
    const slip = SLIPS.reduce<Slip | null>((found, find) => found ?? find(options), null);
    if (slip) slips.push(slip);
    if (!slip || slip.mended === options.text) break;
    options = parseLaunchOptions(slip.mended);
  }
  return { options, slips };
}
