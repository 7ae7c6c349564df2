import type { HomeAssistantConfig } from "@funfa/plan/config";
import type { Events } from "@funfa/plan/event";
import type { Places } from "@funfa/plan/places";
import { makeScrubber, secretsIn } from "@funfa/plan/scrub";
import { Effect, type Scope } from "effect";
import type { Approver } from "../approver.ts";
import { askPhone } from "./phone.ts";
import { followWithSensors } from "./sensors.ts";
import { readToken } from "./token.ts";

/** The player's phone as someone to ask. Whatever is wrong with the set-up shows when it is first asked. */
export const connectHomeAssistant = Effect.fnUntraced(function* (
  config: HomeAssistantConfig,
  places: Places,
  events: Events,
  game?: string,
): Effect.fn.Return<Approver, never, Scope.Scope> {
  const token = readToken(config, places);
  if (typeof token !== "string") return { ask: () => Effect.fail(token) };
  // A notification passes through Google's or Apple's servers.
  const scrub = makeScrubber({ home: places.home, accounts: [], secrets: [token, ...secretsIn(places.env)] });
  const phone = { config, token, scrub };
  yield* followWithSensors(phone, events);
  // A phone shows nothing of the run around the question.
  const about = game ? [{ label: "Game", value: game }] : [];
  return { ask: (question) => askPhone(phone, { ...question, facts: [...about, ...question.facts] }) };
});
