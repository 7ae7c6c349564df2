import { Effect } from "effect";
import { put } from "../../../plan/test/support/scratch.ts";
import { openLaunchers } from "../../src/open.ts";

/** Reads one game afresh. */
export function look(places, id: string, options?) {
  const launchers = openLaunchers(places, options);
  const [game] = launchers.describe(launchers.installed().filter((ref) => ref.id === id));
  if (!game) throw new Error(`${id} is not installed`);
  return { launchers, game, setup: launchers.setup(game) };
}

export function withSettings(places, id: string, use, access = {}) {
  const { launchers, game } = look(places, id);
  const opened = launchers.openSettings(game, { mayRestart: Effect.succeed(false), replaceFile: put, ...access });
  return Effect.runPromise(Effect.scoped(Effect.flatMap(opened, (settings) => Effect.gen(() => use(settings)))));
}

/** Changes a setting. The way back goes through JSON, as it does in the journal. */
export function change(places, id: string, name: string, value: string, access = {}) {
  function* apply(settings) {
    const before = JSON.parse(JSON.stringify(yield* settings.read(name)));
    const result = yield* settings.write(name, { value }, before.value);
    const undo = () =>
      withSettings(places, id, function* (later) {
        return yield* later.write(name, before, value);
      });
    return { ...result, undo };
  }
  return withSettings(places, id, apply, access);
}
