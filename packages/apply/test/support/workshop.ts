import { Effect } from "effect";
import { openGate } from "../../../gate/src/open.ts";
import { openLaunchers } from "../../../launchers/src/open.ts";
import { steamHome } from "../../../launchers/test/support/steam-home.ts";
import { aMachine } from "../../../plan/test/support/dossier.ts";
import { newRunId } from "../../src/runs.ts";

export const planOf = (...steps) => ({ verdict: "fixable", summary: "", findings: [], steps });

/** A real gate and launchers around one Steam game, for tests that run in this process. */
export function aWorkshop(game = {}) {
  const steam = steamHome({ games: [{ id: "777001", name: "Journal Test", ...game }] });
  const { places, root } = steam;
  const launchers = openLaunchers(places);
  const [described] = launchers.describe(launchers.installed());
  const events = [];
  const emit = (event) => void events.push(event);
  const run = newRunId();
  const gate = openGate({
    places,
    run,
    emit,
    config: { permission: [], downloads: [] },
    territory: { folder: described.folder, prefix: described.prefix, launcherRoots: [root], libraries: [root] },
    approvers: [],
    bypassConfirms: true,
    scrub: (text) => text,
    saveRule: () => {},
  });
  return { steam, events, workshop: { places, run, game: described, machine: aMachine(), launchers, gate, emit } };
}

export const inScope = (body) => Effect.runPromise(Effect.scoped(Effect.gen(body)));
