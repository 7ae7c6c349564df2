import { runInNewContext } from "node:vm";
import { FunfaError } from "@funfa/plan/error";
import { DefuddleClass } from "defuddle/node";
import { parseHTML } from "linkedom";
import Turndown from "turndown";

function toMarkdown(html: string): string {
  const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  // A model reads this, and must get PROTON_USE_WINED3D and C:\Games as they were written.
  turndown.escape = (text) => text;
  turndown.addRule("cell", { filter: ["td", "th"], replacement: (content) => `${content.trim()} | ` });
  turndown.addRule("row", { filter: "tr", replacement: (content) => `\n| ${content.trim()}\n` });
  turndown.addRule("image", { filter: "img", replacement: () => "" });
  return turndown.turndown(html);
}

function extract(html: string, url: string): string {
  // linkedom builds no <body> around a fragment.
  const { document } = parseHTML(/<body[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`);
  // `parse` makes no request, unlike `parseAsync`.
  const { title, content } = new DefuddleClass(document, { url, removeImages: true, includeReplies: true }).parse();
  return `${title ? `# ${title}\n\n` : ""}${toMarkdown(content)}`.trim();
}

/** The readable part of a page, as Markdown. */
export function readable(html: string, url: string, seconds = 10): string {
  // defuddle prints what it cannot parse, which is a stranger's text.
  const { error, warn } = console;
  Object.assign(console, { error: () => {}, warn: () => {} });
  try {
    // A deeply nested page takes minutes, and only the engine can stop code that never yields.
    return runInNewContext("run()", { run: () => extract(html, url) }, { timeout: seconds * 1000 });
  } catch (cause) {
    throw new FunfaError("failed", "The page is too large or too tangled to read.", { cause });
  } finally {
    Object.assign(console, { error, warn });
  }
}
