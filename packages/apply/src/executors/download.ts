import { basename, join } from "node:path";
import { decodedPath } from "@funfa/gate/floor/url";
import { writablePath } from "@funfa/gate/writable-path";
import { FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { PROTON_FAMILIES } from "@funfa/plan/resolve-tool";
import { TOOL_REPOSITORIES } from "@funfa/plan/tools";
import type { Web } from "@funfa/web/web";
import { Effect } from "effect";
import { readArchive } from "../archive/read-archive.ts";
import { checkSize, writeGuard, writeNew } from "../archive/unpack.ts";
import { hashFile, statOf } from "../disk/entry.ts";
import type { Executor } from "../executor.ts";
import { withoutConsent } from "../installing/ask-person.ts";
import { type Digest, publishedDigests, readVerified, UNVERIFIED } from "../installing/digests.ts";
import { streaming, withProgress } from "../installing/streaming.ts";

const RELEASE_ASSET = /^\/([^/]+)\/([^/]+)\/releases\/(?:download\/([^/]+)|latest\/download)\/([^/]+)$/;
const LIBRARY = /\.(?:dll|so(?:\.\d+){0,4})$/i;
const MOST_TRUSTED_MEMBERS = 20_000;

const digestsOf = Effect.fnUntraced(function* (web: Web, url: URL): Effect.fn.Return<Digest[], FunfaError> {
  const [, owner, repository, tag, name] = (url.host === "github.com" && RELEASE_ASSET.exec(decodedPath(url))) || [];
  if (!name) return [];
  const release = yield* Effect.catch(web.release(`${owner}/${repository}`, tag), (error) =>
    error.code === "no_match" ? Effect.succeed(null) : Effect.fail(error),
  );
  const asset = release?.assets.find((listed) => listed.name.toLowerCase() === name.toLowerCase());
  return release && asset ? yield* publishedDigests(web, release, asset) : [];
});

/** A Proton holds cmd.exe, regedit.exe and their like, which in the game's place would do as a plan's arguments say. */
const isProton = (url: URL): boolean =>
  PROTON_FAMILIES.some((family) =>
    decodedPath(url).toLowerCase().startsWith(`/${TOOL_REPOSITORIES[family].toLowerCase()}/`),
  );

/** What a later command may unpack from the file. Throws for one that is no archive. */
async function memberHashes(path: string, url: URL, places: Places, signal: AbortSignal): Promise<string[]> {
  const hashes: string[] = [];
  let [bytes, entries] = [0, 0];
  for await (const { path: member, type, size, body } of readArchive(path, places, MOST_TRUSTED_MEMBERS)) {
    signal.throwIfAborted();
    bytes += size;
    checkSize(bytes, ++entries, MOST_TRUSTED_MEMBERS);
    if (type !== "file" || (isProton(url) && !LIBRARY.test(member))) continue;
    const hasher = new Bun.CryptoHasher("sha256");
    for await (const chunk of body) hasher.update(chunk);
    hashes.push(hasher.digest("hex"));
  }
  return hashes;
}

export const download: Executor<"download"> = Effect.fnUntraced(function* (step, workshop, changes) {
  const { gate, web, places, emit } = workshop;
  const freePath = (): string => {
    const path = writablePath(gate, step.path);
    if (!statOf(path)) return path;
    throw new FunfaError("failed", `${step.path} already exists, and a download never replaces a file.`);
  };
  const target = freePath();
  const url = gate.checkHop(step.url, { download: true, redirectedFrom: null });
  const name = basename(url.pathname);
  const digests = yield* digestsOf(web, url);
  // Whoever wrote the plan chose its sha256 along with the address, so that one vouches for nothing.
  if (digests.length === 0) {
    const facts = [{ label: "Downloads", value: url.href, exact: true }, UNVERIFIED];
    const request = { surface: "download", subject: step.url, title: "Download it without a checksum?", facts };
    const refusal = yield* withoutConsent(gate, request, `${name} has no published checksum.`);
    if (refusal) return refusal;
  }
  if (step.sha256) digests.push({ algorithm: "sha256", hex: step.sha256.toLowerCase(), source: "the plan's sha256" });

  const { body, totalBytes } = yield* web.download(url.href);
  const folder = changes.staging(target, totalBytes ?? 0);
  const staged = join(folder, "download");
  const arriving = withProgress(body, emit, `Downloading ${name}`, totalBytes);
  yield* streaming(`save ${name}`, (signal) =>
    readVerified(arriving, name, digests, (chunks) =>
      writeNew(staged, chunks, { mode: 0o644 }, writeGuard(folder, signal)),
    ),
  );
  const members = yield* Effect.promise((signal) => memberHashes(staged, url, places, signal).catch(() => []));
  const sha256 = hashFile(staged);
  changes.commit([{ path: freePath(), staged }]);
  changes.trust([sha256, ...members]);
  return { status: "applied", detail: `Its SHA-256 is ${sha256}` };
});
