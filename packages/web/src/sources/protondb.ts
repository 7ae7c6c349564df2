import type { Community } from "@funfa/plan/community";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { decodeJson, Maybe } from "../decode.ts";
import { PROTONDB, type Reader } from "./catalogue.ts";

const Word = Type.String({ pattern: "^[a-z]{1,20}$" });

const Summary = Type.Object({
  tier: Type.Union([Word, Type.Null()]),
  provisionalTier: Maybe(Word),
  trendingTier: Maybe(Word),
  confidence: Maybe(Word),
  total: Maybe(Type.Integer({ minimum: 0 })),
});

export const read: Reader<NonNullable<Community["protonDb"]>> = Effect.fnUntraced(function* (ask, subject) {
  const url = `https://www.protondb.com/api/v1/reports/summaries/${subject.id}.json`;
  const text = yield* ask(url);
  if (text === null) return null;
  const {
    tier,
    provisionalTier,
    trendingTier = null,
    confidence = null,
    total,
  } = yield* decodeJson(url, text, Summary);
  if (tier === null) return null;
  const soFar = tier === "pending" && provisionalTier ? { provisionalTier } : {};
  return { tier, ...soFar, trendingTier, confidence, total: total ?? 0, url: PROTONDB.page(subject) };
});
