import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { clipLine } from "../clip.ts";
import { AnyList, askJson, itemsOf, Maybe } from "../decode.ts";
import type { Reader, Subject } from "./catalogue.ts";

const Item = Type.Object({ type: Maybe(Type.String()), id: Type.Integer({ minimum: 1 }), name: Type.String() });

export const read: Reader<Subject[]> = Effect.fnUntraced(function* (ask, { name }) {
  const term = encodeURIComponent(clipLine(name.replace(/[™®©]/g, ""), 200));
  const url = `https://store.steampowered.com/api/storesearch/?term=${term}&cc=us&l=english`;
  const reply = yield* askJson(ask, url, Type.Object({ items: AnyList }));
  const items = yield* itemsOf(url, reply.items.slice(0, 50), Item);
  // Packages and bundles are numbered apart from apps.
  const apps = items.filter(({ type }) => (type ?? "app") === "app");
  return apps.length > 0 ? apps.map((app) => ({ id: String(app.id), name: clipLine(app.name, 200) })) : null;
});
