import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { FunfaError } from "@funfa/plan/error";
import { formatBytes, GB } from "@funfa/plan/units";
import { readTar } from "../tar-reader.ts";
import { type DumpedReport, makeReportDecoder } from "./decode-report.ts";
import { jsonItems } from "./json-items.ts";

const LARGEST_DUMP = 4 * GB;

/** The reports in a `.tar.gz` of ProtonDB's, a batch at a time. */
export async function* readDump(archive: AsyncIterable<Uint8Array>): AsyncGenerator<DumpedReport[]> {
  const decode = makeReportDecoder();
  // A failure on either side reaches the reader through the last stream.
  const tar = pipeline(
    Readable.from(archive, { objectMode: false }),
    createGunzip({ chunkSize: 128 * 1024 }),
    () => {},
  );
  for await (const { type, path, size, body } of readTar(tar)) {
    if (size > LARGEST_DUMP) throw new FunfaError("failed", `The reports unpack to over ${formatBytes(LARGEST_DUMP)}.`);
    // macOS's tar adds a `._` file beside each one.
    if (type !== "file" || !path.endsWith(".json") || /(^|\/)\._/.test(path)) continue;
    for await (const entries of jsonItems(body)) yield entries.map(decode).filter((report) => report !== null);
  }
}
