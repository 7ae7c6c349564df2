import { MB } from "@funfa/plan/units";

const LARGEST_ITEM = 4 * MB;
const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Follows the nesting across chunks, to find where the list's objects end. */
class Scanner {
  private depth = 0;
  private inString = false;
  private escaped = false;

  /** The offset just past the last object that ends in this chunk, or 0. */
  lastEnd(chunk: Uint8Array): number {
    let { depth, inString } = this;
    let end = 0;
    let at = this.escaped ? 1 : 0;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (inString) {
        if (byte === BACKSLASH) at++;
        else if (byte === QUOTE) inString = false;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
      else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        if (--depth === 1) end = at + 1;
      }
    }
    [this.depth, this.inString, this.escaped] = [depth, inString, at > chunk.length];
    return end;
  }
}

/** The items of one huge JSON list of objects, a batch at a time. Only the cutting is done here: `JSON.parse` reads. */
export async function* jsonItems(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<unknown[]> {
  const scanner = new Scanner();
  const decoder = new TextDecoder();
  let pending: Uint8Array[] = [];
  let pendingBytes = 0;
  // Every batch but the first starts with a comma, so an item is put before it and dropped again.
  let opening = "";
  const parse = (closing: string): unknown[] => {
    const items: unknown = JSON.parse(opening + decoder.decode(Buffer.concat(pending)) + closing);
    if (!Array.isArray(items)) throw new SyntaxError("it is not a list");
    return opening ? items.slice(1) : items;
  };
  for await (const chunk of chunks) {
    const end = scanner.lastEnd(chunk);
    if (end > 0) {
      pending.push(chunk.subarray(0, end));
      yield parse("]");
      [pending, pendingBytes, opening] = [[], 0, "[0"];
    }
    pending.push(chunk.subarray(end));
    pendingBytes += chunk.length - end;
    if (pendingBytes > LARGEST_ITEM) throw new SyntaxError("one of its entries never ends");
  }
  yield parse("");
}
