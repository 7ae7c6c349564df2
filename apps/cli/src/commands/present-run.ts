import type { FunfaError } from "@funfa/plan/error";
import type { TrackedStep } from "@funfa/plan/plan";
import { changedSomething } from "@funfa/plan/plan";
import { formatBytes } from "@funfa/plan/units";
import type { RunOutcome, ShowPlan } from "@funfa/run/outcome";
import { confirm } from "@funfa/run/player";
import { offerToFreeLog } from "@funfa/run/prune";
import type { Session } from "@funfa/run/session";
import { undo } from "@funfa/run/undo";
import { Effect } from "effect";
import type { Call } from "../arguments.ts";
import { hasFailed, renderEnding } from "../render/ending.ts";
import { renderSources } from "../render/findings.ts";
import { renderPlan } from "../render/plan.ts";
import { renderUndo } from "../render/undo.ts";
import { activity } from "../terminal/activity.ts";
import { Page } from "../terminal/page.ts";
import { isTerminal } from "../terminal/screen.ts";
import { printJson } from "../terminal/write.ts";
import { tellWarnings, withSession } from "../with-session.ts";

function exitCode(steps: TrackedStep[]): number {
  if (hasFailed(steps)) return 1;
  return steps.some(({ status }) => status === "denied" || status === "declined") ? 3 : 0;
}

/** What `plan` and `apply` share: show the plan, let the work go on, and say how it ended. */
export const presentRun = (
  call: Call,
  work: (session: Session, show: ShowPlan) => Effect.Effect<RunOutcome, FunfaError>,
): Promise<number> =>
  withSession(
    call,
    Effect.fnUntraced(function* (session) {
      const { json } = call.flags;
      const { player, dryRun, bypassConfirms } = session;
      const outcome = yield* work(session, (plan) => {
        activity.rest();
        tellWarnings(session);
        const layout = { everyFix: dryRun || !player || bypassConfirms };
        if (!json) renderPlan(new Page("stdout"), plan, layout).print();
        // Whoever is asked must see the plan, wherever stdout goes.
        if (player && !dryRun && (json || !isTerminal("stdout"))) renderPlan(new Page("stderr"), plan, layout).print();
      });

      activity.rest();
      const changed = outcome.steps.some(changedSomething);
      const circumstances = { dryRun, unasked: !player && !bypassConfirms, repeatManual: changed };
      // The sources come after the question, so that the plan has a Deck's screen to itself.
      if (json) printJson(outcome);
      else renderEnding(renderSources(new Page("stdout"), outcome.sources).gap(), outcome, circumstances).print();

      const mayOfferUndo = changed && hasFailed(outcome.steps) && !json && !bypassConfirms;
      if (
        mayOfferUndo &&
        (yield* confirm(player, "The fix is only half done. Take back the steps that were applied?"))
      ) {
        renderUndo(new Page("stdout"), yield* undo(session, outcome.run, { agreed: true })).print();
      }
      const freedBytes = json || bypassConfirms ? 0 : yield* offerToFreeLog(session, outcome);
      if (freedBytes > 0) new Page("stdout").say(`Freed ${formatBytes(freedBytes)}.`).print();
      return exitCode(outcome.steps);
    }),
  );
