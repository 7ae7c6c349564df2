import { FunfaError } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";

export interface TarEntry {
  /** As the archive has it: it may be absolute or hold `..`. */
  path: string;
  type: "file" | "folder" | "symlink" | "hardlink" | "other";
  mode: number;
  size: number;
  /** Unix milliseconds. */
  modified: number;
  /** The target of a link. */
  link: string;
  /** Views of the input's own chunks. Read it before asking for the next entry, or not at all. */
  body: AsyncIterable<Uint8Array>;
}

const BLOCK = 512;
const LARGEST_EXTENSION = MB;
const TYPES = new Map<string, TarEntry["type"]>([
  ["0", "file"],
  ["\0", "file"],
  ["7", "file"],
  ["1", "hardlink"],
  ["2", "symlink"],
  ["5", "folder"],
]);

const damaged = (what: string): FunfaError => new FunfaError("failed", `The archive is damaged: ${what}.`);

function textAt(block: Buffer, start: number, length: number): string {
  const end = block.indexOf(0, start);
  return block.toString("utf8", start, end === -1 ? start + length : Math.min(end, start + length));
}

function numberAt(block: Buffer, start: number, length: number): number {
  // GNU tar writes what octal cannot hold in base 256, and marks it with the top bit.
  if (block[start] === 0x80)
    return block.subarray(start + 1, start + length).reduce((sum, byte) => sum * 256 + byte, 0);
  return Number(`0o0${textAt(block, start, length).trim()}`);
}

function checksumOf(header: Buffer): number {
  let sum = 0;
  for (let at = 0; at < BLOCK; at++) sum += at >= 148 && at < 156 ? 32 : (header[at] as number);
  return sum;
}

/** Records of the form `<length> <key>=<value>\n`. */
function readPax(data: Buffer, into: Map<string, string>): void {
  for (let at = 0; at < data.length; ) {
    const space = data.indexOf(32, at);
    const end = at + Number(data.toString("latin1", at, space));
    const equals = data.indexOf(61, space);
    if (!(space > at && equals > space && Number.isInteger(end) && end > equals && end <= data.length)) {
      throw damaged("an extended header cannot be read");
    }
    into.set(data.toString("utf8", space + 1, equals), data.toString("utf8", equals + 1, end - 1));
    at = end;
  }
}

function nameOf(header: Buffer): string {
  const name = textAt(header, 0, 100);
  // GNU's format keeps other fields where POSIX has the folder.
  const folder = header.toString("latin1", 257, 263) === "ustar\0" ? textAt(header, 345, 155) : "";
  return folder ? `${folder}/${name}` : name;
}

/**
 * Reads ustar, pax and GNU archives as they arrive. It reads its input to the very end, so that a
 * decompressor before it checks its own checksum, and it throws when the archive stops before its end marker.
 */
export async function* readTar(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<TarEntry> {
  const input = chunks[Symbol.asyncIterator]();
  let chunk: Uint8Array = new Uint8Array(0);
  let at = 0;
  let position = 0;

  async function refill(): Promise<void> {
    const next = await input.next();
    if (next.done) throw damaged("it ends too early");
    [chunk, at] = [next.value, 0];
  }

  function take(most: number): Uint8Array {
    const piece = chunk.subarray(at, at + most);
    at += piece.length;
    position += piece.length;
    return piece;
  }

  async function* until(end: number): AsyncGenerator<Uint8Array> {
    while (position < end) {
      if (at === chunk.length) await refill();
      else yield take(end - position);
    }
  }

  async function read(length: number): Promise<Buffer> {
    if (chunk.length - at < length) return Buffer.concat(await Array.fromAsync(until(position + length)));
    const piece = take(length);
    return Buffer.from(piece.buffer, piece.byteOffset, length);
  }

  try {
    let extended = new Map<string, string>();
    for (;;) {
      const header = await read(BLOCK);
      if (header[0] === 0 && header.every((byte) => byte === 0)) break;
      if (checksumOf(header) !== numberAt(header, 148, 8)) throw damaged("an entry's header is wrong");
      const flag = String.fromCharCode(header[156] as number);
      const isExtension = "xgLK".includes(flag);
      const stated = isExtension ? undefined : extended.get("size");
      const length = stated === undefined ? numberAt(header, 124, 12) : Number(stated);
      if (!Number.isSafeInteger(length) || length < 0) throw damaged("an entry's size cannot be read");
      // Links and folders have no body, whatever size they state.
      const size = "125".includes(flag) ? 0 : length;
      const end = position + Math.ceil(size / BLOCK) * BLOCK;

      if (isExtension) {
        if (size > LARGEST_EXTENSION) throw damaged("an extended header is too long");
        const data = await read(size);
        if (flag === "x") readPax(data, extended);
        else if (flag !== "g") extended.set(flag === "L" ? "path" : "linkpath", textAt(data, 0, size));
        if (extended.size > 1000) throw damaged("an entry has too many extended headers");
      } else {
        const path = extended.get("path") ?? nameOf(header);
        const isSparse = extended.has("GNU.sparse.major") || extended.has("GNU.sparse.size");
        const type = isSparse ? "other" : (TYPES.get(flag) ?? "other");
        yield {
          path,
          type: type === "file" && path.endsWith("/") ? "folder" : type,
          mode: numberAt(header, 100, 8) & 0o7777,
          size,
          modified: (numberAt(header, 136, 12) || 0) * 1000,
          link: extended.get("linkpath") ?? textAt(header, 157, 100),
          body: until(position + size),
        };
        extended = new Map();
      }
      while (position < end) {
        if (at === chunk.length) await refill();
        else take(end - position);
      }
    }
    while (!(await input.next()).done);
  } finally {
    await input.return?.();
  }
}
