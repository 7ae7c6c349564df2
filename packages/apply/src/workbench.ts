import { dirname } from "node:path";
import { realPath } from "@funfa/gate/real-path";
import { replaceFile } from "@funfa/gate/replace-file";
import type { GameSettings } from "@funfa/launchers/launcher";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import { Effect, Scope } from "effect";
import type { Workshop } from "./applier.ts";
import { makeParents } from "./commit.ts";
import { statOf } from "./disk/entry.ts";
import { flush } from "./disk/flush.ts";
import { needSpace, refuseForeign } from "./disk/guards.ts";
import { type Journal, openJournal } from "./journal/journal.ts";
import { openStores, type Stores } from "./stores.ts";

/** One run, open for applying or undoing. */
export interface Workbench {
  workshop: Workshop;
  journal: Journal;
  stores: Stores;
  /** The game as its launcher describes it now. */
  game(): Game;
  /** Opened once for the run, so that Steam restarts once. */
  settings: Effect.Effect<GameSettings>;
}

/** Runs code that throws. `doing` words a system error, as in "Could not <doing>". */
export const attempt = <A>(doing: string, action: () => A): Effect.Effect<A, FunfaError> =>
  Effect.try({ try: action, catch: (cause) => explain(cause, doing) });

/** As `attempt`, for an effect with such code inside it. */
export const explained = <A, R>(
  doing: string,
  effect: Effect.Effect<A, FunfaError, R>,
): Effect.Effect<A, FunfaError, R> => Effect.catchDefect(effect, (cause) => Effect.fail(explain(cause, doing)));

export const inWords = ({ message, next }: FunfaError): string => (next ? `${message} ${next}` : message);

export const launcherTitle = ({ launcher }: Game): string =>
  ({ steam: "Steam", shortcut: "Steam", heroic: "Heroic", lutris: "Lutris" })[launcher];

export function refuseRunning({ launchers }: Workshop, game: Game): void {
  if (!launchers.isGameRunning(game)) return;
  throw new FunfaError("busy", `${game.name} is running, so its files cannot be changed.`, {
    next: "Close the game and try again.",
  });
}

/** Nobody asked for a recovery, so it never offers to restart Steam. */
export const openWorkbench = Effect.fnUntraced(function* (
  workshop: Workshop,
  run: string,
  purpose: "asked" | "recovery",
) {
  const { places, launchers, gate } = workshop;
  const journal = yield* Effect.acquireRelease(
    attempt(`open run ${run}`, () => openJournal(places, run)),
    (opened) => Effect.sync(opened.close),
  );
  const recorded = run === workshop.run ? workshop.game : journal.story.game;
  const game = (): Game => {
    launchers.reload();
    const listed = launchers.withId(recorded.id);
    return launchers.describe(listed ? [listed] : [])[0] ?? recorded;
  };
  const stores = openStores(journal, () => [
    ...launchers.found.flatMap(({ root, libraries }) => [...libraries, root]),
    ...[recorded.folder, recorded.prefix].flatMap((folder) => (folder ? [dirname(folder), folder] : [])),
  ]);

  /** The copy is for the player only: undo reverts the setting's key, since the launcher rewrites its file. */
  const replaceLauncherFile = (link: string, bytes: Uint8Array): void => {
    try {
      const path = realPath(link);
      const old = statOf(path);
      refuseForeign(path);
      if (!journal.story.undoing && purpose === "asked") {
        for (const place of [path, journal.folder]) needSpace(place, bytes.length);
      }
      if (old) flush([stores.backUp(path, old.mtimeMs)]);
      makeParents(workbench, path);
      journal.write([{ type: "replacing", folder: dirname(path) }]);
      replaceFile(path, bytes);
    } catch (cause) {
      throw explain(cause, `change ${link}`);
    }
  };
  const restart = {
    surface: "restart_steam",
    subject: recorded.id,
    title: "Restart Steam and apply",
    facts: [
      { label: "Why", value: "Steam is running, and would overwrite the change when it closes." },
      {
        label: "Does",
        value: "closes Steam, makes the change, and starts Steam again. With No, funfa shows how to do it by hand.",
      },
    ],
    needsPerson: true,
  };
  const mayRestart = Effect.suspend(() =>
    purpose === "asked" ? Effect.map(gate.permit(restart), ({ allowed }) => allowed) : Effect.succeed(false),
  );
  const scope = yield* Effect.scope;
  const settings = yield* Effect.cached(
    Effect.suspend(() => launchers.openSettings(recorded, { mayRestart, replaceFile: replaceLauncherFile })).pipe(
      Scope.provide(scope),
    ),
  );
  const workbench: Workbench = { workshop, journal, stores, game, settings };
  return workbench;
});
