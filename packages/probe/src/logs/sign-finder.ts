/** Calls `found` with the offset of every sign in `bytes`, and that sign's index. */
export type SignFinder = (bytes: Buffer, found: (offset: number, sign: number) => void) => void;

const TABLE_BITS = 15;

const slotOf = (gram: number): number => Math.imul(gram, 0x9e3779b1) >>> (32 - TABLE_BITS);
const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The hot loop, kept apart so that it compiles on its own. No step waits for the one before, as a skip table's would. */
function nextCandidate(view: DataView, from: number, stride: number, mask: number, table: Uint16Array): number {
  const last = view.byteLength - 4;
  for (let at = from; at <= last; at += stride) {
    if (table[slotOf(view.getInt32(at, true) & mask)] !== 0) return at;
  }
  return -1;
}

function standsAt(bytes: Buffer, start: number, sign: Buffer): boolean {
  for (let at = 0; at < sign.length; at++) if (bytes[start + at] !== sign[at]) return false;
  return true;
}

/** How often each slot comes up in `sample`. */
function countSlots(sample: Buffer, mask: number): Uint32Array {
  const counts = new Uint32Array(1 << TABLE_BITS);
  const view = viewOf(sample);
  for (let at = 0; at + 4 <= sample.length; at++) {
    const slot = slotOf(view.getInt32(at, true) & mask);
    counts[slot] = (counts[slot] ?? 0) + 1;
  }
  return counts;
}

/**
 * Finds many literals at once by looking at four bytes in every `stride`. Each sign enters `stride` neighbouring
 * four-byte pieces in a table, so wherever it stands, exactly one of them is looked at. Given a `sample` of the text,
 * those pieces come from the part of the sign that is rarest in it. The last 3 bytes of a buffer are padding.
 */
export function makeSignFinder(signs: readonly string[], sample: Buffer | null): SignFinder {
  const patterns = signs.map((sign) => Buffer.from(sign));
  const shortest = Math.min(...patterns.map((pattern) => pattern.length), 16);
  const gramBytes = Math.min(shortest, 4);
  const stride = shortest - gramBytes + 1;
  const mask = -1 >>> (32 - 8 * gramBytes);
  const counts = sample && countSlots(sample, mask | 0);

  const table = new Uint16Array(1 << TABLE_BITS);
  const buckets: { sign: number; pattern: Buffer; offset: number }[][] = [[]];
  for (const [sign, pattern] of patterns.entries()) {
    const slotAt = (offset: number): number => slotOf(pattern.readUIntLE(offset, gramBytes));
    let first = pattern.length - shortest;
    for (let start = first, least = Infinity; counts && start >= 0; start--) {
      let cost = 0;
      for (let offset = start; offset < start + stride; offset++) cost += counts[slotAt(offset)] ?? 0;
      if (cost < least) [first, least] = [start, cost];
    }
    for (let offset = first; offset < first + stride; offset++) {
      const slot = slotAt(offset);
      table[slot] ||= buckets.push([]) - 1;
      buckets[table[slot]]?.push({ sign, pattern, offset });
    }
  }

  return (bytes, found) => {
    const view = viewOf(bytes);
    for (let at = -stride; ; ) {
      at = nextCandidate(view, at + stride, stride, mask | 0, table);
      if (at < 0) return;
      for (const { sign, pattern, offset } of buckets[table[slotOf(view.getInt32(at, true) & mask)] ?? 0] ?? []) {
        if (standsAt(bytes, at - offset, pattern)) found(at - offset, sign);
      }
    }
  };
}
