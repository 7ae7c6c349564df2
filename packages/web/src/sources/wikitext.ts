import { FunfaError } from "@funfa/plan/error";

export const LONGEST_WIKITEXT = 2_000_000;
export const DEEPEST_NESTING = 40;

/** Gives a template's text. Its name is in lower case; its unnamed parameters are "1", "2" and so on. */
export type Expand = (name: string, parameters: Map<string, string>) => string;

interface Part {
  /** What stood before the part's first `=`. */
  key: string | null;
  text: string;
}

interface Frame {
  opener: "{{" | "[[" | "";
  parts: Part[];
}

const TOKEN = /\{\{|\}\}|\[\[|\]\]|[|=]|<!--|<(ref|nowiki|pre|syntaxhighlight|gallery)\b[^<>]{0,300}>/gi;
const VERBATIM = new Set(["nowiki", "pre", "syntaxhighlight"]);

const written = ({ key, text }: Part): string => (key === null ? text : `${key}=${text}`);

function template([name, ...rest]: Part[], expand: Expand): string {
  const parameters = new Map<string, string>();
  let unnamed = 0;
  for (const { key, text } of rest) parameters.set(key?.trim().toLowerCase() ?? String(++unnamed), text.trim());
  return expand(name ? written(name).trim().toLowerCase().replaceAll("_", " ") : "", parameters);
}

function link(parts: Part[]): string {
  const texts = parts.map(written);
  return /^(file|image|category):/i.test(texts[0] ?? "") ? "" : (texts.at(-1) ?? "").replace(/^#/, "");
}

/**
 * Turns templates and links into text, innermost first, in one pass, and drops comments and footnotes.
 * As in MediaWiki, a bracket that is never closed stays as it was written.
 */
export function expandWikitext(source: string, expand: Expand): string {
  if (source.length > LONGEST_WIKITEXT) throw new FunfaError("network", "The wiki page is too long to read.");
  const outer: Frame[] = [];
  let frame: Frame = { opener: "", parts: [{ key: null, text: "" }] };
  const last = (): Part => frame.parts.at(-1) as Part;
  const close = (text: string): void => {
    frame = outer.pop() as Frame;
    last().text += text;
  };
  // Searching again for a closing tag that is not there would take quadratic time.
  const neverClosed = new Set<string>();
  const find = (closer: string, from: number): RegExpExecArray | null => {
    if (neverClosed.has(closer)) return null;
    const pattern = new RegExp(closer, "gi");
    pattern.lastIndex = from;
    const found = pattern.exec(source);
    if (!found) neverClosed.add(closer);
    return found;
  };

  const tokens = new RegExp(TOKEN);
  let at = 0;
  for (let match = tokens.exec(source); match; match = tokens.exec(source)) {
    const [token] = match;
    const tag = match[1]?.toLowerCase();
    last().text += source.slice(at, match.index);
    at = tokens.lastIndex;
    if (tag || token === "<!--") {
      const end = token.endsWith("/>") ? null : find(tag ? `</${tag}>` : "-->", at);
      if (!end) continue;
      if (tag && VERBATIM.has(tag)) last().text += source.slice(at, end.index);
      at = tokens.lastIndex = end.index + end[0].length;
    } else if (token === "{{" || token === "[[") {
      if (outer.length >= DEEPEST_NESTING) throw new FunfaError("network", "The wiki page is nested too deeply.");
      outer.push(frame);
      frame = { opener: token, parts: [{ key: null, text: "" }] };
    } else if (token === "}}" && frame.opener === "{{") close(template(frame.parts, expand));
    else if (token === "]]" && frame.opener === "[[") close(link(frame.parts));
    else if (token === "|" && frame.opener) frame.parts.push({ key: null, text: "" });
    else if (token === "=" && frame.opener === "{{" && last().key === null) {
      frame.parts[frame.parts.length - 1] = { key: last().text, text: "" };
    } else last().text += token;
  }
  last().text += source.slice(at);
  while (outer.length > 0) close(frame.opener + frame.parts.map(written).join("|"));
  return last().text;
}
