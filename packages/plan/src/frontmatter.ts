export interface Frontmatter {
  /** The YAML between the two `---` lines. Its first line is the file's second. */
  head: string;
  body: string;
}

/** Splits a Markdown file at its `---` lines. Null when it does not open with one, or never closes it. */
export function splitFrontmatter(text: string): Frontmatter | null {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  const isFence = (line: string | undefined): boolean => line?.trimEnd() === "---";
  const end = lines.findIndex((line, index) => index > 0 && isFence(line));
  if (!isFence(lines[0]) || end < 0) return null;
  const body = lines.slice(end + 1).join("\n");
  return { head: lines.slice(1, end).join("\n"), body: body.trim() };
}
