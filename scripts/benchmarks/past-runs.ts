// What earlier runs cost every plan: funfa looks up the game's past fixes, and any interrupted run.
import { openApplier } from "../../packages/apply/src/open.ts";
import { interruptedRuns, listRuns, pastFixes } from "../../packages/apply/src/runs.ts";
import { aWorkshop, inScope, planOf } from "../../packages/apply/test/support/workshop.ts";
import { median } from "./measure.ts";

const [RUNS, GAMES] = [500, 25];
const { workshop } = aWorkshop();
const { places } = workshop;
const step = { kind: "manual", title: "Plug in the controller", instructions: "Plug it in." } as const;
for (let run = 0; run < RUNS; run++) {
  const game = { ...workshop.game, id: `${run % GAMES}` };
  await inScope(function* () {
    const { apply } = yield* openApplier({ ...workshop, run: `${run}`, game }, planOf(step));
    yield* apply(step, 0);
  });
}

function milliseconds(work: () => unknown): string {
  const samples = Array.from({ length: 21 }, () => {
    const started = performance.now();
    work();
    return performance.now() - started;
  });
  return `${median(samples).toFixed(2)} ms`;
}

console.log(`${RUNS} runs of ${GAMES} games`);
console.log(`  for a plan:  ${milliseconds(() => [pastFixes(places, "7"), interruptedRuns(places)])}`);
console.log(`  for history: ${milliseconds(() => listRuns(places))}`);
