import { clip, clipLine } from "../clip.ts";
import { placeNamed, translatePaths } from "./wiki-paths.ts";
import { type Expand, expandWikitext } from "./wikitext.ts";

export interface Article {
  steamIds: string[];
  facts: Record<string, string>;
  fixes: { heading: string; text: string }[];
}

export const MOST_FIXES = 24;
export const LONGEST_FIX = 700;
/** In the order of their use to a player whose game misbehaves. */
const CHAPTERS = ["issues fixed", "essential improvements", "issues unresolved"];

/** Template, parameter, and funfa's name for the fact. */
const FACTS = [
  ["api", "direct3d versions", "direct3d"],
  ["api", "vulkan versions", "vulkan"],
  ["api", "opengl versions", "opengl"],
  ["api", "windows 32-bit exe", "32-bit"],
  ["api", "windows 64-bit exe", "64-bit"],
  ["middleware", "anticheat", "anticheat"],
  ["middleware", "cutscenes", "cutscenes"],
  ["infobox game/row/engine", "1", "engine"],
] as const;

const DATA_FOLDERS = new Map([
  ["game data/config", "settings"],
  ["game data/saves", "saves"],
]);

const ENTITIES = new Map(Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', nbsp: " " }));

const plain = (text: string): string =>
  translatePaths(
    text
      .replace(/<\/?code>/gi, "`")
      .replace(/<br ?\/?>/gi, "\n")
      .replace(/<\/?(?:b|i|u|s|big|small|span|div|sup|sub|kbd|tt)(?: [^<>]{0,200})?>|'{2,5}/gi, "")
      .replace(/\[(https?:\/\/[^\s[\]]{1,500}) ([^[\]\n]{1,300})\]/g, "$2 ($1)")
      .replace(/&([a-z]{2,4});/g, (entity, name: string) => ENTITIES.get(name) ?? entity),
  );

function textOf(name: string, parameters: Map<string, string>): string {
  const get = (key: string): string => parameters.get(key) ?? "";
  switch (name) {
    case "fixbox":
      return `\nFix: ${get("description")}\n${get("fix") || get("1")}\n`;
    case "p":
    case "path":
      return placeNamed(get("1"));
    case "file":
    case "folder":
    case "code":
    case "registry":
      return `\`${get("1")}\``;
    case "key":
      return [...parameters.values()].join("+");
    case "drm":
      return [...parameters.values()].join(", ");
    case "term":
    case "tooltip":
    case "abbr":
    case "availability":
      return get("1");
    case "availability/row":
      return /^steam$/i.test(get("1")) ? `\nOn Steam: ${get("3")}. ${get("4")}\n` : "";
    case "!":
      return "|";
    case "=":
      return "=";
    default:
      return "";
  }
}

interface Section {
  chapter: string;
  heading: string;
  lines: string[];
}

function sectionsOf(text: string): Section[] {
  let section: Section = { chapter: "", heading: "", lines: [] };
  const sections = [section];
  for (const line of text.split("\n").map((raw) => raw.trim())) {
    const level = /^={2,6}/.exec(line)?.[0];
    if (level && line.endsWith(level) && line.length > 2 * level.length) {
      const heading = line.slice(level.length, -level.length).trim();
      section = { chapter: level === "==" ? heading.toLowerCase() : section.chapter, heading, lines: [] };
      sections.push(section);
    } else if (line) section.lines.push(line);
  }
  return sections;
}

/** What the Steam build needs today. The wiki also records protection that has since been taken out. */
function drmOf(sections: Section[]): string {
  const lines = sections.filter(({ chapter }) => chapter === "availability").flatMap((section) => section.lines);
  return lines
    .filter((line) => /^On Steam: |all versions (require|use)/i.test(line))
    .flatMap((line) => line.replace("On Steam: ", "").split(/(?<=\.) /))
    .filter((sentence) => !/removed|no longer|formerly|previously|\bunknown\b|also available/i.test(sentence))
    .join(" ");
}

/** The facts and fixes of a PCGamingWiki article. */
export function readArticle(wikitext: string): Article {
  const facts = new Map<string, string>();
  const steamIds = new Set<string>();
  const expand: Expand = (name, parameters) => {
    for (const [template, parameter, fact] of FACTS) {
      const value = template === name ? clipLine(plain(parameters.get(parameter) ?? ""), 120) : "";
      if (value && !/^(unknown|n\/a)$/i.test(value) && !facts.has(fact)) facts.set(fact, value);
    }
    if (name === "infobox game") {
      const listed = `${parameters.get("steam appid") ?? ""},${parameters.get("steam appid side") ?? ""}`;
      for (const id of listed.match(/\d+/g) ?? []) steamIds.add(id);
    }
    const folder = DATA_FOLDERS.get(name);
    if (folder && /^(windows|steam)$/i.test(parameters.get("1") ?? "") && !facts.has(folder)) {
      const paths = clip(plain([...parameters.values()].slice(1).join("\n")), 300);
      if (paths) facts.set(folder, paths);
    }
    return textOf(name, parameters);
  };

  const sections = sectionsOf(expandWikitext(wikitext, expand));
  const drm = clipLine(plain(drmOf(sections)), 200);
  if (/\w/.test(drm)) facts.set("drm", drm);
  const fixes = CHAPTERS.flatMap((name) =>
    sections.filter(({ chapter, lines }) => chapter === name && lines.length > 0),
  )
    .slice(0, MOST_FIXES)
    .map(({ heading, lines }) => ({
      heading: clipLine(plain(heading), 150),
      text: clip(plain(lines.join("\n")), LONGEST_FIX),
    }));
  return { steamIds: [...steamIds], facts: Object.fromEntries(facts), fixes };
}
