/** Seeded, so that a failure repeats. FUZZ_RUNS lengthens a run and FUZZ_SEED varies it. */
export const fuzz = (runs: number) => ({
  numRuns: Number(process.env.FUZZ_RUNS ?? runs),
  seed: Number(process.env.FUZZ_SEED ?? 1),
});
