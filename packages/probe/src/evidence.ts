import type { FunfaError } from "@funfa/plan/error";
import type { Evidence } from "@funfa/plan/evidence";
import type { Places } from "@funfa/plan/places";
import { Effect } from "effect";
import { readGameFolder } from "./game/folder.ts";
import { gameHome } from "./game/game-home.ts";
import { readNativeSaves } from "./game/native-saves.ts";
import { readPrefix } from "./game/prefix.ts";
import { findProtonfix, readProtonBuild } from "./game/proton-builds.ts";
import { type LogOptions, readLogs } from "./logs/read-logs.ts";

export interface EvidenceOptions extends LogOptions {
  places: Places;
}

/** Everything that this computer shows about one game. It fails only when the log that the player named is unusable. */
export const gatherEvidence = Effect.fnUntraced(function* (
  options: EvidenceOptions,
): Effect.fn.Return<Evidence, FunfaError> {
  const { places, game, setup } = options;
  const logs = yield* readLogs(options);
  if (!setup) return { folder: null, prefixes: [], logs, protonBuilds: [], protonfix: null, nativeSaves: [] };
  return {
    folder: game.folder ? readGameFolder(game.folder, setup.executable) : null,
    prefixes: setup.prefixes.flatMap((path) => readPrefix(path, places.home, setup.packaging) ?? []),
    logs,
    protonBuilds: setup.tools.flatMap(({ name, folder }) => (folder ? [readProtonBuild(name, folder, game)] : [])),
    protonfix: findProtonfix(game, setup.tools, gameHome(places, setup), places.env),
    nativeSaves: readNativeSaves(places, game, setup),
  };
});
