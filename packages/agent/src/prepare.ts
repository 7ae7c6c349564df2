import type { Config } from "@funfa/plan/config";
import { explain, type FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { Effect } from "effect";
import type { Agent } from "./agent.ts";
import { mayBeSignedIn } from "./model/signs-of-sign-in.ts";

/** Loads pi and chooses a model. Null when none is signed in, which is usually known without loading anything. */
export function prepareAgent(places: Places, config: Config): Effect.Effect<Agent | null, FunfaError> {
  return Effect.tryPromise({
    try: async () => {
      if (!places.env.FUNFA_PI_MODEL && !config.model && !mayBeSignedIn(places)) return null;
      const { openAgent } = await import("./open-agent.ts");
      return openAgent(places, config);
    },
    catch: (cause) => explain(cause, "load the model's settings", "config"),
  });
}
