import type { ValveRating } from "@funfa/plan/community";
import { valveRating } from "@funfa/plan/valve-rating";
import { type Static, Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { clipLine } from "../clip.ts";
import { askJson, Maybe } from "../decode.ts";
import type { Reader } from "./catalogue.ts";

const Tests = Type.Array(Type.Object({ display_type: Type.Number(), loc_token: Type.String() }));

const Reply = Type.Object({
  success: Type.Literal(1),
  results: Type.Union([
    // An app that the store does not know.
    Type.Tuple([]),
    Type.Object({
      resolved_category: Type.Union([Type.Number(), Type.Null()]),
      resolved_items: Maybe(Tests),
      steamos_resolved_category: Maybe(Type.Number()),
      steamos_resolved_items: Maybe(Tests),
    }),
  ]),
});

const testsOf = (tests: Static<typeof Tests> | null | undefined) =>
  (tests ?? []).slice(0, 20).map((test) => ({ display: test.display_type, token: clipLine(test.loc_token, 150) }));

export const read: Reader<ValveRating[]> = Effect.fnUntraced(function* (ask, { id }) {
  const url = `https://store.steampowered.com/saleaction/ajaxgetdeckappcompatibilityreport?nAppID=${id}&cc=us`;
  const { results } = yield* askJson(ask, url, Reply);
  if (Array.isArray(results)) return null;
  const ratings = [
    valveRating("deck", results.resolved_category ?? 0, testsOf(results.resolved_items)),
    valveRating("steamos", results.steamos_resolved_category ?? 0, testsOf(results.steamos_resolved_items)),
  ].filter(({ rating }) => rating !== "unknown");
  return ratings.length > 0 ? ratings : null;
});
