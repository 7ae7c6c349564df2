import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { explain } from "@funfa/plan/error";
import { formatBytes, formatDate } from "@funfa/plan/units";
import { Effect, Fiber, Option } from "effect";
import { confirm } from "./player.ts";
import type { Session } from "./session.ts";

const NOTHING_NEW = Effect.succeed(false);

/**
 * Mentions a stale index, or starts looking up the size of a missing one. The effect returned makes the offer, and
 * says whether there is a new index. The offer is made once, and again only when an index that it brought is lost.
 */
export const prepareIndexOffer = Effect.fnUntraced(function* (session: Session) {
  const { web, places, player } = session;
  const index = yield* web.reportIndex();
  if (index?.stale)
    session.notice(`ProtonDB's reports here date from ${formatDate(index.dated)}. \`funfa update\` renews them.`);
  const offered = join(places.state, "reports-offered");
  if (index || !player || session.offline || session.bypassConfirms || existsSync(offered)) return NOTHING_NEW;

  const lookUp = yield* web
    .newestDump()
    .pipe(Effect.timeout(session.config.sourcesSeconds * 1000), Effect.option, Effect.forkChild);
  return Effect.gen(function* () {
    const dump = yield* Fiber.join(lookUp);
    if (Option.isNone(dump)) return false;
    const size = formatBytes(dump.value.bytes);
    const wanted = yield* confirm(
      player,
      `Download other players' reports (${size}), for advice that fits this machine?`,
    );
    yield* Effect.try({
      try: () => {
        mkdirSync(places.state, { recursive: true, mode: 0o700 });
        writeFileSync(offered, "");
      },
      catch: (cause) => explain(cause, `write in ${places.state}`),
    });
    if (!wanted) {
      session.notice("funfa will not ask again. `funfa update` gets them at any time.");
      return false;
    }
    const { changed } = yield* web.updateReports();
    rmSync(offered, { force: true });
    return changed;
  }).pipe(
    Effect.catch((error) => {
      session.notice(`${error.message} \`funfa update\` tries again.`);
      return NOTHING_NEW;
    }),
  );
});
