import type { AntiCheatStatus } from "@funfa/plan/community";
import { titleKey } from "@funfa/plan/name-match";
import { OneOf } from "@funfa/plan/one-of";
import { type Static, type TSchema, Type } from "@sinclair/typebox";
import { Check } from "@sinclair/typebox/value";
import { Effect } from "effect";
import { clipLine } from "../clip.ts";
import { AnyList, askJson, itemsOf, notUnderstood } from "../decode.ts";
import { ANTI_CHEAT_LIST, type Reader } from "./catalogue.ts";

export interface AntiCheatEntry {
  steamId: string | null;
  name: string;
  titleKey: string;
  status: AntiCheatStatus;
}

const LIST = "https://raw.githubusercontent.com/AreWeAntiCheatYet/AreWeAntiCheatYet/master/games.json";

const Entry = Type.Object({
  name: Type.String(),
  status: OneOf(["Supported", "Running", "Planned", "Broken", "Denied"]),
});

const Text = Type.String();
const Names = Type.Array(Text);
const Notes = Type.Array(Type.Array(Type.Union([Text, Type.Null()])));
const StoreIds = Type.Object({ steam: Type.Union([Text, Type.Integer()]) });

/** A side field of an odd shape is left out alone. Passing over its entry would hide a ban. */
function field<T extends TSchema>(entry: Record<string, unknown>, name: string, schema: T): Static<T> | null {
  const value = entry[name];
  return Check(schema, value) ? value : null;
}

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
  return entries
    .map((entry) => ({ entry, changed: Date.parse(field(entry, "dateChanged", Text) ?? "") || 0 }))
    .sort((a, b) => b.changed - a.changed)
    .map(({ entry }) => {
      const name = clipLine(entry.name, 200);
      const slug = field(entry, "slug", Text);
      const texts = (field(entry, "notes", Notes) ?? []).map(([text]) => clipLine(text ?? "", 200)).filter(Boolean);
      return {
        steamId: String(field(entry, "storeIds", StoreIds)?.steam ?? "").trim() || null,
        name,
        titleKey: titleKey(name),
        status: {
          status: entry.status,
          antiCheats: (field(entry, "anticheats", Names) ?? []).slice(0, 6).map((antiCheat) => clipLine(antiCheat, 60)),
          offlinePlay: texts.some(saysAloneWorks),
          notes: texts.slice(0, 4),
          url: slug ? `${site}/game/${encodeURIComponent(clipLine(slug, 150))}` : site,
        },
      };
    });
});
