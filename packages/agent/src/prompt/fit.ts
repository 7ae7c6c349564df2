import { untrusted } from "./untrusted.ts";

export interface Section {
  title: string;
  /** Its claim on the room, against the others'. */
  weight: number;
  facts: unknown;
  /** Set when strangers may have written any of it. */
  source?: string;
  /** Said when there are no facts. Otherwise the section is left out. */
  ifEmpty?: string;
}

type Mention = (text: string, characters: number) => string;

/** How long a text and a list may be, from the fullest form of a section to its barest. */
const LEVELS = [
  { characters: 2000, items: 20 },
  { characters: 900, items: 12 },
  { characters: 500, items: 8 },
  { characters: 300, items: 5 },
  { characters: 200, items: 3 },
  { characters: 120, items: 2 },
  { characters: 60, items: 1 },
];
const MOST_FIELDS = 24;

/**
 * More tokens than any provider will count. No tokenizer spends more than one on a byte. Runs of lower-case letters
 * cost less: even random ones average under 0.6 each.
 */
function tokensAtMost(text: string): number {
  let tokens = Buffer.byteLength(text);
  for (const [word] of text.matchAll(/ ?[A-Z]?[a-z]+/g)) {
    tokens -= word.length - Math.ceil(word.trimStart().length * 0.65);
  }
  return tokens;
}

/** Without what says nothing, and with texts and lists cut to the level's size. */
function shrunk(value: unknown, level: (typeof LEVELS)[number], mention: Mention): unknown {
  if (typeof value === "string") return mention(value, level.characters);
  if (typeof value !== "object" || value === null) return value ?? undefined;
  if (Array.isArray(value)) {
    const items = value.slice(0, level.items).map((item) => shrunk(item, level, mention));
    const more = value.length - items.length;
    return items.length ? [...items, ...(more ? [`…${more} more`] : [])] : undefined;
  }
  const fields = Object.entries(value)
    .slice(0, MOST_FIELDS)
    .map(([name, field]) => [mention(name, 60), shrunk(field, level, mention)])
    .filter(([, field]) => field !== undefined);
  return fields.length ? Object.fromEntries(fields) : undefined;
}

function render({ title, facts, source, ifEmpty }: Section, depth: number, mention: Mention): string {
  const level = LEVELS[depth];
  if (!level) return `## ${title}\nLeft out for lack of room.\n`;
  const json = JSON.stringify(shrunk(facts, level, mention));
  if (json === undefined) return ifEmpty ? `## ${title}\n${ifEmpty}\n` : "";
  return `## ${title}\n${source ? untrusted(source, json) : json}\n`;
}

/** The opening and the sections, as full as `mostTokens` allows. */
export function fit(opening: string, sections: Section[], mention: Mention, mostTokens: number): string {
  const sized = (section: Section, depth: number) => {
    const text = render(section, depth, mention);
    return { section, depth, text, tokens: tokensAtMost(text) };
  };
  const parts = sections.map((section) => sized(section, 0));
  const room = mostTokens - tokensAtMost(opening) - 1;
  while (parts.reduce((sum, { tokens }) => sum + tokens, 0) > room) {
    const [greediest] = parts
      .filter(({ text, depth }) => text && depth < LEVELS.length)
      .sort((a, b) => b.tokens / b.section.weight - a.tokens / a.section.weight);
    if (!greediest) break;
    Object.assign(greediest, sized(greediest.section, greediest.depth + 1));
  }
  return `${opening}\n${parts.map(({ text }) => text).join("")}`;
}
