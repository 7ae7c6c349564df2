import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { EventBus, LoadExtensionsResult } from "@earendil-works/pi-coding-agent";
import { explain, FunfaError, messageOf } from "@funfa/plan/error";
import type { Events } from "@funfa/plan/event";
import type { Places } from "@funfa/plan/places";
import { Effect, type Scope } from "effect";
import { closedSurroundings, loadPi } from "./pi.ts";

const PATIENCE_AT_EXIT = "5 seconds";

export function pluginFiles(places: Places): string[] {
  const folder = join(places.config, "plugins");
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => name.endsWith(".ts") && !name.endsWith(".d.ts") && !name.startsWith("."))
    .sort()
    .map((name) => join(folder, name));
}

/** A plugin may be there to forbid something, so the run cannot go on without it. */
export function assertLoaded({ errors: [first] }: LoadExtensionsResult): void {
  if (!first) return;
  throw new FunfaError("config", `The plugin ${first.path} did not load: ${first.error}`, {
    next: "Correct it, or move it out of the plugins folder.",
  });
}

/** `pi.events` for plugins, carrying each of funfa's events as `funfa:<type>`. Closing it waits for their handlers. */
export const pluginBus = Effect.fnUntraced(function* (events: Events): Effect.fn.Return<EventBus, never, Scope.Scope> {
  const handlers = new Set<{ channel: string; handle(data: unknown): unknown }>();
  const running = new Set<Promise<unknown>>();
  const bus: EventBus = {
    on: (channel, handle) => {
      const handler = { channel, handle };
      handlers.add(handler);
      return () => handlers.delete(handler);
    },
    emit: (channel, data) => {
      for (const handler of handlers) {
        if (handler.channel !== channel) continue;
        const handling: Promise<unknown> = Promise.try(handler.handle, data)
          .catch((cause) => {
            // Reporting it would call the same handler again.
            if (channel === "funfa:notice") return;
            events.emit({ type: "notice", text: `A plugin failed on ${channel}: ${messageOf(cause)}` });
          })
          .finally(() => running.delete(handling));
        running.add(handling);
      }
    },
  };
  // A copy, so that a plugin cannot change a step that was already allowed.
  const stop = events.follow((event) => handlers.size && bus.emit(`funfa:${event.type}`, structuredClone(event)));
  const finish = Effect.promise(() => {
    stop();
    return Promise.all(running);
  });
  yield* Effect.addFinalizer(() => finish.pipe(Effect.interruptible, Effect.timeoutOption(PATIENCE_AT_EXIT)));
  return bus;
});

/** Lets plugins follow a run that has no session with a model. A session does this itself. */
export const followWithPlugins = Effect.fnUntraced(function* (
  places: Places,
  events: Events,
): Effect.fn.Return<void, FunfaError, Scope.Scope> {
  const explained = (cause: unknown) => explain(cause, `load the plugins in ${places.config}`, "config");
  const additionalExtensionPaths = yield* Effect.try({ try: () => pluginFiles(places), catch: explained });
  if (!additionalExtensionPaths.length) return;
  const eventBus = yield* pluginBus(events);
  yield* Effect.tryPromise({
    try: async () => {
      const loaded = await closedSurroundings(await loadPi(), places.pi, { additionalExtensionPaths, eventBus });
      assertLoaded(loaded.resourceLoader.getExtensions());
    },
    catch: explained,
  });
});
