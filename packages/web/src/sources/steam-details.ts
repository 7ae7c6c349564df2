import type { Community } from "@funfa/plan/community";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { clipLine } from "../clip.ts";
import { askJson, Maybe, notUnderstood } from "../decode.ts";
import type { Reader } from "./catalogue.ts";

export interface StoreDetails {
  name: string;
  isGame: boolean;
  store: NonNullable<Community["store"]>;
}

const Details = Type.Object({
  success: Type.Boolean(),
  data: Maybe(
    Type.Object({
      type: Maybe(Type.String()),
      name: Maybe(Type.String()),
      platforms: Maybe(Type.Object({ windows: Maybe(Type.Boolean()), linux: Maybe(Type.Boolean()) })),
      categories: Maybe(Type.Array(Type.Object({ id: Maybe(Type.Number()) }))),
      drm_notice: Maybe(Type.String()),
      ext_user_account_notice: Maybe(Type.String()),
    }),
  ),
});

const SINGLE_PLAYER = 2;
const NOT_GAMES = new Set(["dlc", "demo", "music", "video", "movie", "series", "episode", "hardware", "advertising"]);

const notice = (html: string | null | undefined): string | null =>
  clipLine(html?.replace(/<[^<>]*>/g, " ") ?? "", 200) || null;

export const read: Reader<StoreDetails> = Effect.fnUntraced(function* (ask, { id }) {
  const url = `https://store.steampowered.com/api/appdetails?appids=${id}&cc=us&l=english`;
  const details = (yield* askJson(ask, url, Type.Record(Type.String(), Details)))[id];
  if (details && !details.success) return null;
  const data = details?.data;
  if (!data || !(data.name || data.type)) return yield* Effect.fail(notUnderstood(url));
  return {
    name: clipLine(data.name ?? id, 200),
    isGame: !NOT_GAMES.has(data.type?.toLowerCase() ?? ""),
    store: {
      linux: data.platforms?.linux ?? false,
      windows: data.platforms?.windows ?? true,
      singlePlayer: data.categories?.some((category) => category.id === SINGLE_PLAYER) ?? false,
      drm: notice(data.drm_notice),
      account: notice(data.ext_user_account_notice),
    },
  };
});
