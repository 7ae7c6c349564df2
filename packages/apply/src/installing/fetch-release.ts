import { join } from "node:path";
import { FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import type { ToolName } from "@funfa/plan/tools";
import { readCpu } from "@funfa/probe/machine/resources";
import { realFiles } from "@funfa/probe/machine/system-files";
import { readTar } from "@funfa/web/tar-reader";
import type { Release } from "@funfa/web/web";
import { Effect } from "effect";
import type { Workshop } from "../applier.ts";
import { type Compression, decompress, findXz } from "../archive/decompress.ts";
import { checkLinks } from "../archive/links.ts";
import { unpack } from "../archive/unpack.ts";
import type { Changes, Done } from "../executor.ts";
import { findProgram } from "../find-program.ts";
import { withoutConsent } from "./ask-person.ts";
import { type Cpu, chooseAsset, stemOf } from "./assets.ts";
import { publishedDigests, readVerified, UNVERIFIED } from "./digests.ts";
import { streaming, withProgress } from "./streaming.ts";

const MOST_ENTRIES = 100_000;
const SYNC_MS = 2500;
/** Roughly how much larger a Proton is than its download. The drive is watched while it unpacks, too. */
const GROWTH: Record<Compression, number> = { gz: 3, zst: 4, xz: 5 };

/** What is installed must run here, whatever hardware is faked. */
export const realCpu = (): Cpu => readCpu(realFiles());

/** Writes to the drive what has arrived so far, so that the sync before the rename has little left to do. */
function keepSyncing(places: Places, folder: string): Effect.Effect<never> {
  const sync = findProgram(places, "sync");
  if (!sync) return Effect.never;
  const once = Effect.tryPromise(() => Bun.spawn([sync, "-f", folder], { env: {}, stderr: "ignore" }).exited);
  return once.pipe(Effect.ignore, Effect.delay(SYNC_MS), Effect.forever);
}

export interface Staged {
  /** The archive's one top folder; a folder named after the asset when it has none. */
  root: string;
  /** The asset's name without its ending. */
  stem: string;
  files: string[];
}

/** Downloads, hashes and unpacks as one stream, on the drive of `target`. A `Done` means that nobody agreed to it. */
export const fetchRelease = Effect.fnUntraced(function* (
  { web, gate, places, emit }: Workshop,
  changes: Changes,
  { tool, release, target }: { tool: ToolName; release: Release; target: string },
): Effect.fn.Return<Staged | Done, FunfaError> {
  const asset = chooseAsset(tool, release, realCpu());
  const stem = stemOf(asset.name);
  if (asset.compression === "xz") findXz(places);
  const folder = join(changes.staging(target, asset.bytes * GROWTH[asset.compression]), stem);
  const digests = yield* publishedDigests(web, release, asset);
  if (digests.length === 0) {
    const facts = [{ label: "Downloads", value: asset.url, exact: true }, UNVERIFIED];
    const request = { surface: "install_tool", subject: tool, title: "Install it without a checksum?", facts };
    const refusal = yield* withoutConsent(gate, request, `${asset.name} has no published checksum.`);
    if (refusal) return refusal;
  }

  const { files, links } = yield* web.download(asset.url, asset.bytes).pipe(
    Effect.flatMap(({ body }) =>
      streaming(`unpack ${asset.name}`, (signal) => {
        const arriving = withProgress(body, emit, `Downloading ${stem}`, asset.bytes);
        return readVerified(arriving, asset.name, digests, (chunks) =>
          unpack(readTar(decompress(chunks, asset.compression, places)), folder, { mostEntries: MOST_ENTRIES, signal }),
        );
      }),
    ),
    Effect.raceFirst(keepSyncing(places, folder)),
    Effect.scoped,
  );
  if (files.length === 0) return yield* Effect.fail(new FunfaError("failed", `${asset.name} holds no files.`));
  const top = files[0]?.split("/")[0] ?? "";
  const root = [...files, ...links].every((path) => path.startsWith(`${top}/`)) ? join(folder, top) : folder;
  const inFolder = (path: string): string => join(folder, path);
  checkLinks(root, links.map(inFolder));
  return { root, stem, files: files.map(inFolder) };
});
