import { FunfaError } from "@funfa/plan/error";
import { checkPermission } from "@funfa/run/permissions";
import { Effect } from "effect";
import type { Handler } from "../main.ts";
import { answer } from "../terminal/answer.ts";
import { withSession } from "../with-session.ts";

export const permissions: Handler = async (call) => {
  const [verb, surface = "", subject = ""] = call.words;
  if (verb !== "check") throw new FunfaError("usage", "Usage: funfa permissions check SURFACE SUBJECT");
  const { headless, "no-defaults": noDefaults, "game-dir": gameDir } = call.flags;
  const query = { surface, subject, headless: headless === true, defaults: !noDefaults, gameDir };
  const judgement = await withSession(call, (session) => Effect.sync(() => checkPermission(session, query)));
  answer(call, judgement, (page, { action, rule, source, reason }) =>
    page
      .say(action, { tone: "strong" })
      .facts(
        [
          { label: "Rule", value: rule },
          { label: "From", value: source },
          ...(reason ? [{ label: "Reason", value: reason }] : []),
        ],
        2,
      ),
  );
  return 0;
};
