import { crc32 } from "node:zlib";
import { FunfaError, messageOf } from "@funfa/plan/error";
import type { TarEntry } from "@funfa/web/tar-reader";
import { type Entry, getFileNameLowLevel, openPromise, type ZipFile } from "yauzl";
import { type Chunks, damagedArchive } from "./decompress.ts";
import { checkSize } from "./unpack.ts";

const MADE_ON_UNIX = 3;
/** By the top bits of a Unix mode. Many programs leave them empty. */
const TYPES = new Map<number, TarEntry["type"]>([
  [0, "file"],
  [0o10, "file"],
  [0o04, "folder"],
  [0o12, "symlink"],
]);
const LONGEST_LINK = 4096;

const asDamage = (cause: unknown): FunfaError =>
  cause instanceof FunfaError ? cause : damagedArchive(messageOf(cause));

/** yauzl checks a file's size, and leaves its CRC to the caller. */
async function* bodyOf(zip: ZipFile, entry: Entry, path: string): Chunks {
  let sum = 0;
  try {
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      sum = crc32(chunk, sum);
      yield chunk;
    }
  } catch (cause) {
    throw asDamage(cause);
  }
  if (sum !== entry.crc32) throw damagedArchive(`${path} does not match its checksum`);
}

async function describe(zip: ZipFile, entry: Entry): Promise<TarEntry> {
  if (!entry.canDecodeFileData()) {
    const why = entry.isEncrypted() ? "is locked with a password" : "is compressed in a way that funfa cannot read";
    throw new FunfaError("failed", `This zip file ${why}.`, {
      next: "Unpack it with your file manager, pack its files as a plain .zip, and pick that.",
    });
  }
  const path = getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false);
  const mode = entry.versionMadeBy >> 8 === MADE_ON_UNIX ? entry.externalFileAttributes >>> 16 : 0;
  const size = entry.uncompressedSize;
  const stated = path.endsWith("/") ? "folder" : (TYPES.get(mode >> 12) ?? "other");
  const type = stated === "symlink" && size > LONGEST_LINK ? "other" : stated;
  const body = bodyOf(zip, entry, path);
  const link = type === "symlink" ? Buffer.concat(await Array.fromAsync(body)).toString() : "";
  return { path, type, mode: mode | 0o644, size, modified: entry.getLastModDate().getTime(), link, body };
}

/** A zip file's entries, in the shape of a tar's. One past the limits is refused before any is unpacked. */
export async function* readZip(path: string, mostEntries: number): AsyncGenerator<TarEntry> {
  let zip: ZipFile | undefined;
  try {
    zip = await openPromise(path, { autoClose: false, decodeStrings: false });
    checkSize(0, zip.entryCount, mostEntries);
    const entries: TarEntry[] = [];
    for await (const entry of zip.eachEntry()) entries.push(await describe(zip, entry));
    const bytes = entries.reduce((sum, { size }) => sum + size, 0);
    checkSize(bytes, entries.length, mostEntries);
    yield* entries;
  } catch (cause) {
    throw asDamage(cause);
  } finally {
    zip?.close();
  }
}
