// Installs a stand-in Proton of about 400 MB through the binary, beside download, then hash, then Python's tarfile.
import { createHash } from "node:crypto";
import { createWriteStream, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { type Members, protonFiles, tar, under } from "../../packages/apply/test/support/archives.ts";
import { readText } from "../../packages/files/src/read.ts";
import { BROTHERHOOD, steamHome } from "../../packages/launchers/test/support/steam-home.ts";
import { TOOL_REPOSITORIES } from "../../packages/plan/src/tools.ts";
import { put } from "../../packages/plan/test/support/scratch.ts";
import { publishRelease, startInternet } from "../../packages/web/test/support/internet.ts";
import { binary, compare, goal, median, type Sample, show, timed, workFolder } from "./measure.ts";

const TAG = "GE-Proton10-30";
const [FILES, LINKS] = [8000, 1300];
const LINK_BYTES_PER_SECOND = 50e6;

const DOWNLOAD = `
import hashlib, shutil, sys, tarfile, urllib.request
url, file, folder, expected = sys.argv[1:]
with urllib.request.urlopen(url) as reply, open(file, "wb") as saved:
    shutil.copyfileobj(reply, saved, 1 << 20)
`;
const IN_TURN = `${DOWNLOAD}
hasher = hashlib.sha512()
with open(file, "rb") as saved:
    while chunk := saved.read(1 << 20):
        hasher.update(chunk)
assert hasher.hexdigest() == expected
with tarfile.open(file, "r:gz") as archive:
    archive.extractall(folder)
`;

const work = workFolder();
const file = join(work, `${TAG}.tar.gz`);
let unpackedBytes = 0;

/** Slices of a real program, padded so that they shrink to a third. Most files are small; a few hold half the bytes. */
async function* members(): AsyncGenerator<Uint8Array> {
  const program = await Bun.file(process.execPath).bytes();
  const entry = (some: Members): Uint8Array => tar(under(TAG, some)).subarray(0, -1024);
  const nameOf = (index: number): string => `${index % 200}/${index}.dll`;
  for (let index = 0; index < FILES; index++) {
    const size = index % 200 === 0 ? 16e6 : 1000 + ((index * 7919) % 140_000);
    const start = (index * 15_485_863) % (program.length - size);
    unpackedBytes += size;
    const bytes = Buffer.concat([program.subarray(start, start + size * 0.64)], size);
    yield entry({ [`files/lib/${nameOf(index)}`]: bytes });
  }
  for (let index = 0; index < LINKS; index++) {
    yield entry({ [`files/share/default_pfx/${index}.dll`]: { link: `../../lib/${nameOf(index)}` } });
  }
  yield tar(under(TAG, protonFiles(TAG)));
}
await pipeline(members(), createGzip({ level: 5, chunkSize: 1 << 20 }), createWriteStream(file));

const content = Bun.mmap(file);
const sha512 = createHash("sha512").update(content).digest("hex");
let throttled = false;

async function* paced(): AsyncGenerator<Uint8Array> {
  const started = performance.now();
  for (let at = 0; at < content.length; at += 1 << 18) {
    const early = started + (at / LINK_BYTES_PER_SECOND) * 1000 - performance.now();
    if (early > 0) await Bun.sleep(early);
    yield content.subarray(at, at + (1 << 18));
  }
}

using net = await startInternet();
const { assets } = publishRelease(net, {
  repository: TOOL_REPOSITORIES["GE-Proton"],
  tag: TAG,
  assets: [{ name: `${TAG}.tar.gz`, content, serve: () => new Response(throttled ? paced() : Bun.file(file)) }],
  sha512sums: true,
});
const steps = [{ kind: "install_tool", tool: "GE-Proton", title: "Install" }];
const plan = put(join(work, "plan.json"), JSON.stringify({ version: 1, game: { id: BROTHERHOOD.id }, steps }));
const home = join(work, "home");

function clear(): void {
  rmSync(home, { recursive: true, force: true });
  put(join(home, "empty"));
  Bun.spawnSync(["sync"]);
}

/** From the line that announces the sync to the exit. Python syncs nothing, so this is kept out of the comparison. */
const syncMs: number[] = [];

/** A child's own resource usage starts from its parent's, and this process holds the archive. */
const peakOf = (pid: number): number =>
  Number(/VmHWM:\s+(\d+)/.exec(readText(`/proc/${pid}/status`) ?? "")?.[1] ?? 0) / 1024;

async function funfa(): Promise<Sample> {
  clear();
  const { toolsFolder } = steamHome({ home, games: [BROTHERHOOD] });
  const started = performance.now();
  const child = Bun.spawn([binary, "apply", plan, "--bypass-confirms"], {
    env: { ...net.env, HOME: home, PATH: process.env.PATH, FUNFA_FAKE_HARDWARE: "desktop-amd" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let [said, savingAt, peakMb] = ["", 0, 0];
  let watching: Timer | undefined;
  for await (const chunk of child.stderr) {
    said += Buffer.from(chunk).toString();
    if (savingAt || !said.includes(`Saving ${TAG}`)) continue;
    savingAt = performance.now();
    watching = setInterval(() => {
      peakMb = Math.max(peakMb, peakOf(child.pid));
    }, 5);
  }
  clearInterval(watching);
  if ((await child.exited) !== 0 || !peakMb) throw new Error(said);
  syncMs.push(performance.now() - savingAt);
  const installed = [...new Bun.Glob("files/lib/*/*.dll").scanSync(join(toolsFolder, TAG))].length;
  if (installed < FILES) throw new Error(`Only ${installed} files were installed.`);
  return { ms: savingAt - started, peakMb };
}

const python = (script: string) => (): Promise<Sample> => {
  clear();
  const args = [assets[0]?.browser_download_url ?? "", join(home, "download"), join(home, "tools"), sha512];
  const env = { ...net.env, SSL_CERT_FILE: net.env.NODE_EXTRA_CA_CERTS };
  return timed(["/usr/bin/python3", "-W", "ignore", "-c", script, ...args], env);
};

const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;
const finalSync = (): string => `then ${median(syncMs.splice(0)).toFixed(0)} ms to sync and rename`;
console.log(`${megabytes(content.length)} of gzip: ${megabytes(unpackedBytes)}, ${FILES} files, ${LINKS} links`);

const fast = await compare({ funfa, python: python(IN_TURN) }, 3);
console.log(`loopback: funfa ${show(fast.funfa)}, ${finalSync()}; Python ${fast.python.ms.toFixed(0)} ms`);
throttled = true;
const slow = await compare({ funfa, download: python(DOWNLOAD) }, 1);
console.log(`50 MB/s: funfa ${show(slow.funfa)}, ${finalSync()}; the download alone ${slow.download.ms.toFixed(0)} ms`);

const [ratio, over] = [fast.python.ms / fast.funfa.ms, slow.funfa.ms / slow.download.ms - 1];
const peakMb = Math.max(fast.funfa.peakMb, slow.funfa.peakMb);
goal("install on loopback", `${ratio.toFixed(2)}x Python`, "2x, aiming for 2.5x", ratio >= 2);
goal("install's memory", `${peakMb.toFixed(0)} MB`, "under 150 MB", peakMb < 150);
goal("install at 50 MB/s", `${(over * 100).toFixed(1)}% over the download`, "within 10%", over <= 0.1);
