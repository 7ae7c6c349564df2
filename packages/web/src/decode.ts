import { FunfaError } from "@funfa/plan/error";
import { type Static, type TSchema, Type } from "@sinclair/typebox";
import { Check } from "@sinclair/typebox/value";
import { Effect } from "effect";
import type { Ask } from "./http/ask.ts";

/** A field that a service may leave out or send as null. */
export const Maybe = <T extends TSchema>(schema: T) => Type.Optional(Type.Union([schema, Type.Null()]));

export const notUnderstood = (url: string): FunfaError =>
  new FunfaError("network", `${new URL(url).host} sent a reply that funfa does not understand.`);

export function decodeJson<T extends TSchema>(
  url: string,
  text: string,
  schema: T,
): Effect.Effect<Static<T>, FunfaError> {
  return Effect.try({ try: (): unknown => JSON.parse(text), catch: () => notUnderstood(url) }).pipe(
    Effect.flatMap((value) => (Check(schema, value) ? Effect.succeed(value) : Effect.fail(notUnderstood(url)))),
  );
}

/** For an address that always exists, where a 404 means that the service has changed. */
export const askJson = <T extends TSchema>(ask: Ask, url: string, schema: T): Effect.Effect<Static<T>, FunfaError> =>
  Effect.flatMap(ask(url), (text) =>
    text === null
      ? Effect.fail(new FunfaError("network", `${new URL(url).host} answered with an error (HTTP 404).`))
      : decodeJson(url, text, schema),
  );

/** The items that have the expected shape. One odd item is passed over; a list of nothing else has changed its shape. */
export function itemsOf<T extends TSchema>(
  url: string,
  items: readonly unknown[],
  schema: T,
): Effect.Effect<Static<T>[], FunfaError> {
  const good = items.filter((item): item is Static<T> => Check(schema, item));
  return good.length === 0 && items.length > 0 ? Effect.fail(notUnderstood(url)) : Effect.succeed(good);
}

export const AnyList = Type.Array(Type.Unknown());
