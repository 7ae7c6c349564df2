import { listRuns, readRun } from "@funfa/apply/runs";
import { decisionsOf } from "@funfa/gate/review-log";
import type { Places } from "@funfa/plan/places";
import type { RunRecord } from "@funfa/plan/run-record";

export type RunDetail = RunRecord & { decisions: ReturnType<typeof decisionsOf> };

export { listRuns };

export const pastRun = (places: Places, run: string): RunDetail => ({
  ...readRun(places, run),
  decisions: decisionsOf(places, run),
});
