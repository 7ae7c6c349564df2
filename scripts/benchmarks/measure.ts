import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const repository = join(import.meta.dir, "../..");
export const binary = join(repository, "dist/funfa");

export interface Sample {
  ms: number;
  peakMb: number;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** Runs a command to its end, and throws unless it succeeds. */
export async function timed(argv: string[], env: Record<string, string | undefined> = {}): Promise<Sample> {
  const started = performance.now();
  const child = Bun.spawn(argv, { env: { PATH: process.env.PATH, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
  const ms = performance.now() - started;
  if (code !== 0) throw new Error(`${argv.join(" ")} exited ${code}\n${stdout.slice(-2000)}${stderr.slice(-2000)}`);
  return { ms, peakMb: (child.resourceUsage()?.maxRSS ?? 0) / 2 ** 20 };
}

/** Takes the contenders in turn, so that noise falls on all alike, and gives each one's median. */
export async function compare<Name extends string>(
  contenders: Record<Name, () => Promise<Sample>>,
  rounds: number,
): Promise<Record<Name, Sample>> {
  const runs = Object.entries<() => Promise<Sample>>(contenders).map(([name, run]) => ({
    name,
    run,
    all: [] as Sample[],
  }));
  for (let round = 0; round < rounds; round++) for (const { run, all } of runs) all.push(await run());
  const medians = runs.map(({ name, all }) => [
    name,
    { ms: median(all.map((sample) => sample.ms)), peakMb: median(all.map((sample) => sample.peakMb)) },
  ]);
  return Object.fromEntries(medians);
}

export const show = ({ ms, peakMb }: Sample): string => `${ms.toFixed(ms < 100 ? 1 : 0)} ms, ${peakMb.toFixed(0)} MB`;

/** Prints one measured figure beside its goal. */
export function goal(what: string, measured: string, wanted: string, met: boolean): void {
  console.log(`${met ? "met   " : "MISSED"} ${what}: ${measured} (goal: ${wanted})`);
}

/** A folder that is removed when the benchmark ends. */
export function workFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "funfa-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
