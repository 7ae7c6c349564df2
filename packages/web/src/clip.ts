/** A stranger's text, trimmed and cut to at most `most` characters. */
export function clip(text: string, most: number): string {
  const trimmed = text.trim();
  return (trimmed.length > most ? `${trimmed.slice(0, most - 1)}…` : trimmed).toWellFormed();
}

/** As `clip`, on one line. */
export const clipLine = (text: string, most: number): string => clip(text.replace(/\s{2,}|[^\S ]/g, " "), most);
