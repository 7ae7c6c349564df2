import type { AntiCheatStatus } from "@funfa/plan/community";
import { titleKey } from "@funfa/plan/name-match";
import { OneOf } from "@funfa/plan/one-of";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { clipLine } from "../clip.ts";
import { AnyList, askJson, itemsOf, Maybe, notUnderstood } from "../decode.ts";
import { ANTI_CHEAT_LIST, type Reader } from "./catalogue.ts";

export interface AntiCheatEntry {
  steamId: string | null;
  titleKey: string;
  status: AntiCheatStatus;
}

const LIST = "https://raw.githubusercontent.com/AreWeAntiCheatYet/AreWeAntiCheatYet/master/games.json";

const Entry = Type.Object({
  name: Type.String(),
  slug: Maybe(Type.String()),
  status: OneOf(["Supported", "Running", "Planned", "Broken", "Denied"]),
  anticheats: Maybe(Type.Array(Type.String())),
  notes: Maybe(Type.Array(Type.Array(Type.Union([Type.String(), Type.Null()])))),
  storeIds: Maybe(Type.Object({ steam: Maybe(Type.Union([Type.String(), Type.Integer()])) })),
  dateChanged: Maybe(Type.String()),
});

const saysAloneWorks = (note: string): boolean =>
  note
    .split(/[.;]|\bbut\b/i)
    .some(
      (clause) =>
        /single.?player|offline|campaign|story mode/i.test(clause) &&
        /\b(works?|playable|runs?|fine)\b/i.test(clause) &&
        !/\b(not|no|never|cannot|neither)\b|n['’]t\b/i.test(clause),
    );

/** The latest changed come first. */
export const read: Reader<AntiCheatEntry[]> = Effect.fnUntraced(function* (ask, subject) {
  const entries = yield* itemsOf(LIST, yield* askJson(ask, LIST, AnyList), Entry);
  if (entries.length === 0) return yield* Effect.fail(notUnderstood(LIST));
  const site = ANTI_CHEAT_LIST.page(subject);
  const changed = (entry: (typeof entries)[number]): number => Date.parse(entry.dateChanged ?? "") || 0;
  return entries
    .sort((a, b) => changed(b) - changed(a))
    .map(({ name, slug, status, anticheats, notes, storeIds }) => {
      const texts = (notes ?? []).map(([text]) => clipLine(text ?? "", 200)).filter(Boolean);
      return {
        steamId: String(storeIds?.steam ?? "").trim() || null,
        titleKey: titleKey(clipLine(name, 200)),
        status: {
          status,
          antiCheats: (anticheats ?? []).slice(0, 6).map((antiCheat) => clipLine(antiCheat, 60)),
          offlinePlay: texts.some(saysAloneWorks),
          notes: texts.slice(0, 4),
          url: slug ? `${site}/game/${encodeURIComponent(clipLine(slug, 150))}` : site,
        },
      };
    });
});
