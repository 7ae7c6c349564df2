import { interruptedRuns } from "@funfa/apply/runs";
import type { Places } from "@funfa/plan/places";

/** Commands other than `apply` and `undo` only report a run that was cut short. */
export const interruptions = (places: Places): string[] =>
  interruptedRuns(places).map(
    (run) => `Run ${run} was cut short. \`funfa apply ${run}\` finishes it, and \`funfa undo ${run}\` takes it back.`,
  );
