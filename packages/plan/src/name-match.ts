import { isUnspaced, type Word, wordsOf } from "./title-words.ts";

interface Named {
  id: string;
  name: string;
}

export type GamePick<T> = { type: "one"; game: T; exact: boolean } | { type: "several"; games: T[] } | { type: "none" };

/** How well a title fits, best first. Only the games with the best fit compete for a pick. */
const FIT = { id: 0, title: 1, titleButArticle: 2, words: 3, wordStarts: 4, typo: 5 } as const;

const LONGEST_QUERY = 300;
const SMALL_WORDS = new Set(["the", "a", "an", "of", "and"]);
const EDITION = /(?:(?:gameoftheyear|goty|complete|deluxe|standard|ultimate|gold)edition|goty)$/;

/** X stays a letter, because Mega Man X is not Mega Man 10. */
const keyOf = (words: readonly Word[]): string =>
  words.reduce((key, { text, number }) => key + (number === null || text === "x" ? text : `${number}.`), "");

const withoutArticle = (words: readonly Word[]): readonly Word[] => (words[0]?.text === "the" ? words.slice(1) : words);

/** The same for titles that name the same game. An edition that only bundles extras counts as the game. */
export const titleKey = (title: string): string => keyOf(withoutArticle(wordsOf(title))).replace(EDITION, "") || title;

export const sameTitle = (a: string, b: string): boolean => titleKey(a) === titleKey(b);

/** Keys that are neighbours, and letters that sound alike. */
const SLIPS = "qwertyuiop asdfghjkl zxcvbnm qaz wsx edc rfv tgb yhn ujm ik ol wa es rd tf yg uh ij ok pl ck cs sz";
const isSlip = (pair: string): boolean =>
  /^[aeiouy]{2}$/.test(pair) || SLIPS.includes(pair) || SLIPS.includes(`${pair[1]}${pair[0]}`);

/** One edit apart. The shorter the whole query, the likelier the edit must be: Postal is not Portal, nor Raft Rift. */
function isTypo(typed: string, word: string, queryLetters: number): boolean {
  if (Math.abs(typed.length - word.length) > 1 || Math.max(typed.length, word.length) < 4) return false;
  let at = 0;
  while (at < typed.length && typed[at] === word[at]) at++;
  const swapped = typed[at] === word[at + 1] && typed[at + 1] === word[at];
  if (swapped && typed.slice(at + 2) === word.slice(at + 2)) return true;
  const isLong = queryLetters >= 8;
  if (queryLetters < 5 || (at === 0 && !isLong)) return false;
  if (typed.length !== word.length) {
    return typed.slice(at + 1) === word.slice(at) || typed.slice(at) === word.slice(at + 1);
  }
  return typed.slice(at + 1) === word.slice(at + 1) && (isLong || isSlip(`${typed[at]}${word[at]}`));
}

/** How many words from `start` spell `typed` when each gives the part that `partOf` picks; 0 when they do not. */
function spelledBy(typed: string, title: readonly Word[], start: number, partOf: (word: Word) => string): number {
  let at = 0;
  for (let index = start; index < title.length; index++) {
    const word = title[index] as Word;
    const part = partOf(word);
    if (typed.startsWith(part, at)) at += part.length;
    else if (index === start || !SMALL_WORDS.has(word.text)) return 0;
    if (at === typed.length) return index - start + 1;
  }
  return 0;
}

const whole = (word: Word): string => word.text;
const initial = (word: Word): string =>
  word.number !== null && /^[\divx]/.test(word.text) ? word.text : word.text.charAt(0);

interface Query {
  words: Word[];
  letters: number;
  /** How many typos its length excuses. */
  typos: number;
}

/** `length` words of the title from `start` stand for `typed` words of the query. */
interface Span {
  start: number;
  length: number;
  typed: number;
  fit: number;
}

function spanAt(query: Query, index: number, title: readonly Word[], start: number, after: number): Span | null {
  const { text, number } = query.words[index] as Word;
  const word = title[start] as Word;
  const span = (fit: number, length = 1, typed = 1): Span => ({ start, length, typed, fit });
  if (number !== null) {
    // The number must be the one that goes with the word before it: "half life 1" is not Half-Life 2: Episode One.
    const passesAnother = index > 0 && title.slice(after, start).some((other) => other.number !== null);
    return number === word.number && !passesAnother ? span(FIT.words) : null;
  }
  if (text === word.text || `${text}s` === word.text) return span(FIT.words);
  if (text[0] === word.text[0]) {
    if (text + query.words[index + 1]?.text === word.text) return span(FIT.words, 1, 2);
    const mayBeInitials = text.length > 1 && (word.opens || start === after);
    const length = spelledBy(text, title, start, whole) || (mayBeInitials ? spelledBy(text, title, start, initial) : 0);
    if (length > 0) return span(FIT.words, length);
    if (word.number === null && query.letters > 2 && word.text.startsWith(text)) return span(FIT.wordStarts);
  }
  if (word.number !== null) return null;
  if (text > "~" && isUnspaced(text)) return word.text.includes(text) ? span(FIT.words) : null;
  if (isTypo(text, word.text, query.letters)) return span(FIT.typo);
  const next = title[start + 1];
  const joined = text.length > word.text.length + 1 && next?.number === null;
  return joined && isTypo(text, word.text + next.text, query.letters) ? span(FIT.typo, 2) : null;
}

/** Finds each typed word in the title, in any order. `spare` counts the title's words that nobody typed. */
function fitWords(query: Query, title: readonly Word[]): { fit: number; spare: number } | null {
  const used = new Set<number>();
  let fit: number = FIT.words;
  let typosLeft = query.typos;
  let after = 0;
  for (let index = 0; index < query.words.length; ) {
    let best: Span | null = null;
    for (let step = 0; step < title.length && best?.fit !== FIT.words; step++) {
      const start = (after + step) % title.length;
      const span = used.has(start) ? null : spanAt(query, index, title, start, after);
      if (span && (!best || span.fit < best.fit)) best = span;
    }
    if (!best) {
      const { text, number } = query.words[index++] as Word;
      const namesTheFirst = number === "1" && index > 1 && title.every((word) => word.number === null);
      if (namesTheFirst || SMALL_WORDS.has(text)) continue;
      return null;
    }
    if (best.fit === FIT.typo && --typosLeft < 0) return null;
    for (after = best.start; after < best.start + best.length; after++) used.add(after);
    fit = Math.max(fit, best.fit);
    index += best.typed;
  }
  return used.size > 0 ? { fit, spare: title.length - used.size } : null;
}

/** Any character that might turn into a plain letter: all beyond ASCII but ®, ™ and the scripts of East Asia. */
const HIDES_LETTERS = /[^ -~®™\u3040-\u30ff\u3400-\ud7af]/;

/** A bit for each of a to z that a text holds; all of them when accents could hide some. */
function lettersIn(text: string): number {
  if (HIDES_LETTERS.test(text)) return -1;
  let bits = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at) | 0x20;
    if (code >= 0x61 && code <= 0x7a) bits |= 1 << (code - 0x61);
  }
  return bits;
}

/** Rules out most of a large library without splitting its titles: each typo explains only one foreign letter. */
function quickTest({ words, typos }: Query): (title: string) => boolean {
  const needed = words.filter(({ text, number }) => number === null && !SMALL_WORDS.has(text) && /^[a-z]+$/.test(text));
  const typed = lettersIn(needed.map(whole).join(""));
  return (title) => {
    let foreign = typed & ~lettersIn(title.includes("&") ? `${title}and` : title);
    for (let left = typos; left > 0; left--) foreign &= foreign - 1;
    return foreign === 0;
  };
}

/** Tests thousands of titles for `sameTitle`, without splitting most of them. */
export function isTitled(query: string): (title: string) => boolean {
  const key = titleKey(query);
  // Plain first letters survive the splitting of a title. An "a" may come from "&", and "(TM)" is dropped.
  const letters = /^[b-z]{0,3}/.exec(key)?.[0] ?? "";
  const mayStart = new RegExp(`^[^a-z]*(?:the[^a-z]+)?${[...letters].join("[^a-z]*")}|\\(`, "i");
  return (title) => (mayStart.test(title) || HIDES_LETTERS.test(title)) && titleKey(title) === key;
}

interface Match<T> {
  game: T;
  fit: number;
  spare: number;
}

function matchesAsTyped<T extends Named>(typed: string, games: readonly T[]): Match<T>[] {
  const text = typed.trim();
  if (text.length > LONGEST_QUERY) return [];
  const words = wordsOf(text.replace(/\b40k\b/i, "40000"));
  const letters = words.reduce((sum, word) => sum + word.text.length, 0);
  const query = { words, letters, typos: letters >= 12 ? 2 : 1 };
  const mayFit = quickTest(query);
  const key = keyOf(words);
  const shortKey = keyOf(withoutArticle(words));
  const judge = ({ id, name }: T): { fit: number; spare: number } | null => {
    if (id === text) return { fit: FIT.id, spare: 0 };
    if (!key) return text && name === text ? { fit: FIT.title, spare: 0 } : null;
    if (!mayFit(name)) return null;
    const title = wordsOf(name.slice(0, LONGEST_QUERY));
    if (keyOf(withoutArticle(title)) !== shortKey) return fitWords(query, title);
    return { fit: keyOf(title) === key ? FIT.title : FIT.titleButArticle, spare: 0 };
  };
  const found = games.flatMap((game) => {
    const verdict = judge(game);
    return verdict ? [{ game, ...verdict }] : [];
  });
  // A typo is the last explanation to reach for.
  const spelledRight = found.filter(({ fit }) => fit !== FIT.typo);
  return (spelledRight.length > 0 ? spelledRight : found).sort((a, b) => a.fit - b.fit || a.spare - b.spare);
}

/** A store's page may name an edition that the launcher leaves out. */
function matches<T extends Named>(typed: string, games: readonly T[]): Match<T>[] {
  const found = matchesAsTyped(typed, games);
  if (found.length > 0 || typed.length > LONGEST_QUERY) return found;
  const words = wordsOf(typed);
  const edition = EDITION.exec(keyOf(words))?.[0];
  const from = edition ? words.findIndex((_, index) => keyOf(words.slice(index)) === edition) : -1;
  return from > 0 ? matchesAsTyped(words.slice(0, from).map(whole).join(" "), games) : [];
}

/** The games that match, best first. */
export const rankGames = <T extends Named>(query: string, games: readonly T[]): T[] =>
  matches(query, games).map(({ game }) => game);

/** The matches that the player could equally mean. */
function rivals<T extends Named>(query: string, first: Match<T>, found: Match<T>[]): Match<T>[] {
  const best = found.filter(({ fit }) => fit === first.fit);
  const keyIn = ({ game }: Match<T>): string => titleKey(game.name);
  if (first.fit === FIT.typo && first.spare === 0) {
    // A whole title beats a longer one even when misspelt: "protal" is Portal, not Portal 2.
    return best.filter((other) => other.spare === 0 || !keyIn(other).startsWith(keyIn(first)));
  }
  if (first.fit !== FIT.words || wordsOf(query).length > 1) return best;
  // One word of a title is no surer than the start of another: "star" is Star Wars as much as Starfield.
  const typed = titleKey(query);
  return found.filter((other) => other.fit === FIT.words || keyIn(other).startsWith(typed));
}

/** The game that the player means. It is `exact` when they typed its id or its whole title. */
export function pickGame<T extends Named>(query: string, games: readonly T[]): GamePick<T> {
  const found = matches(query, games);
  const first = found[0];
  if (!first) return { type: "none" };
  const best = rivals(query, first, found).map(({ game }) => game);
  return best.length > 1
    ? { type: "several", games: best }
    : { type: "one", game: first.game, exact: first.fit < FIT.words };
}

/** Whether the query fits the game only as a misspelling. */
export const isMisspelt = (query: string, game: Named): boolean => matches(query, [game])[0]?.fit === FIT.typo;
