import { createReadStream } from "node:fs";
import { readStart } from "@funfa/files/read";
import { FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { MB } from "@funfa/plan/units";
import { readTar, type TarEntry } from "@funfa/web/tar-reader";
import { type Chunks, type Compression, decompress } from "./decompress.ts";

export type Format = Compression | "tar" | "zip";

const SIGNATURES: [at: number, bytes: string, format: Format][] = [
  [257, "ustar", "tar"],
  [0, "PK", "zip"],
  [0, "\x1f\x8b", "gz"],
  [0, "\x28\xb5\x2f\xfd", "zst"],
  [0, "\xfd7zXZ", "xz"],
];
const UNREADABLE = [
  ["Rar!", "a RAR archive"],
  ["7z\xbc\xaf", "a 7z archive"],
  ["BZh", "a bzip2 archive"],
  ["MZ", "a Windows program"],
] as const;

export const fileChunks = (path: string): Chunks => createReadStream(path, { highWaterMark: MB });

/** Goes by the file's first bytes, since downloads are often misnamed. */
export function formatOf(path: string): Format {
  const head = readStart(path, 512)?.toString("latin1");
  if (head === undefined) {
    throw new FunfaError("file", `${path} is not a file that can be read.`, { next: "Pick the downloaded file." });
  }
  const format = SIGNATURES.find(([at, bytes]) => head.startsWith(bytes, at))?.[2];
  if (format) return format;
  const what = UNREADABLE.find(([bytes]) => head.startsWith(bytes))?.[1] ?? "no archive that funfa knows";
  throw new FunfaError("failed", `${path} is ${what}, and funfa unpacks only .zip and .tar (gz, xz, zst) files.`, {
    next: "Download it as a .zip, or unpack it with your file manager and pack its files as one.",
  });
}

export async function* readArchive(path: string, places: Places, mostEntries: number): AsyncGenerator<TarEntry> {
  const format = formatOf(path);
  if (format === "zip") yield* (await import("./zip.ts")).readZip(path, mostEntries);
  else yield* readTar(format === "tar" ? fileChunks(path) : decompress(fileChunks(path), format, places));
}
