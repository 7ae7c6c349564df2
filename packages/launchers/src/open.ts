import type { Places } from "@funfa/plan/places";
import { Effect } from "effect";
import type { Launchers } from "./launcher.ts";
import { type LauncherOptions, readLaunchers } from "./read.ts";

export function openLaunchers(places: Places, options?: LauncherOptions): Launchers {
  const reader = readLaunchers(places, options);
  return {
    ...reader,
    openSettings: (game, access) =>
      Effect.flatMap(
        Effect.promise(() => import("./settings/routes.ts")),
        ({ openRoutes }) =>
          openRoutes({ source: () => reader.sourceOf(game), places, changed: reader.reload }, game, access),
      ),
  };
}
