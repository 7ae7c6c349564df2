/** Without a regular expression, whose backtracking a stranger's text could drive. */
function matchesWhole(pattern: string[], text: string[]): boolean {
  let [at, position, star, retry] = [0, 0, -1, 0];
  while (position < text.length) {
    if (pattern[at] === "*") [star, retry] = [at++, position];
    else if (pattern[at] === "?" || pattern[at] === text[position]) [at, position] = [at + 1, position + 1];
    else if (star >= 0) [at, position] = [star + 1, ++retry];
    else return false;
  }
  return pattern.slice(at).every((character) => character === "*");
}

export const isCatchAll = (pattern: string): boolean => /^\*+$/.test(pattern);

export const hasWildcard = (text: string): boolean => /[*?]/.test(text);

/** What a pattern says before its first wildcard. */
export const literalStart = (pattern: string): string => pattern.split(/[*?]/, 1)[0] ?? "";

/** `*` is any run of characters, slashes included, `?` is one, and a final ` *` is optional. */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (pattern === text || isCatchAll(pattern)) return true;
  if (!hasWildcard(pattern)) return false;
  const characters = [...text];
  if (matchesWhole([...pattern], characters)) return true;
  return pattern.endsWith(" *") && matchesWhole([...pattern.slice(0, -2)], characters);
}
