/**
 * A file that a person saved, less its byte-order mark; null unless it is UTF-8. Guessing would garble a rule's pattern
 * or an edit's text without a word. A NUL shows UTF-16 that has no mark.
 */
export function utf8Text(bytes: Uint8Array): string | null {
  try {
    return bytes.includes(0) ? null : new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}
