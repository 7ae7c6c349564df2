import { statOf } from "@funfa/files/paths";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Game, SettingName } from "@funfa/plan/game";
import type { Places } from "@funfa/plan/places";
import { Effect, Scope } from "effect";
import type { GameSettings, SettingResult, SettingState, SettingsAccess } from "../launcher.ts";
import { isSteamLaunch, userProcesses } from "../processes.ts";
import { isRunning, type Source } from "../source.ts";
import { connectDebugger } from "../steam/debugger.ts";
import { liveSettings } from "../steam/live.ts";
import { isGamingMode } from "../steam/process.ts";
import { steamCommand } from "../steam/restart.ts";
import { checkExpected, normalised, readStored, writeStored } from "./file-route.ts";

const SHUTDOWN_POLLS = 300;
/** The kernel gives a process's start in hundredths of a second. */
const CLOCK_SLACK_MS = 30;

const attempt = <T>(work: () => T): Effect.Effect<T, FunfaError> =>
  Effect.try({ try: work, catch: (cause) => explain(cause, "change the game's settings") });

/** Gives a way to close Steam, with the player's consent and at most once. It starts again when the scope ends. */
const steamCloser = Effect.fnUntraced(function* (source: () => Source, places: Places, access: SettingsAccess) {
  const mayRestart = yield* Effect.cached(access.mayRestart);
  let closedWith: ReturnType<typeof steamCommand> = null;
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      if (closedWith && !isRunning(source(), places)) closedWith();
    }),
  );

  function usableCommand(): ReturnType<typeof steamCommand> {
    const { steam: install, isLauncher } = source();
    const processes = userProcesses(places) ?? [];
    const steam = processes.find(isLauncher);
    if (!install || !steam || closedWith || processes.some(isSteamLaunch) || isGamingMode(places.env, processes))
      return null;
    return steamCommand(install, steam, places);
  }

  const close = Effect.gen(function* () {
    if (!usableCommand() || !(yield* mayRestart)) return false;
    // A game may have started while the question stood.
    const command = usableCommand();
    if (!command) return !isRunning(source(), places);
    closedWith = command;
    // Even after Ctrl-C, wait: only a Steam that has gone can be started again.
    return yield* Effect.uninterruptible(
      Effect.gen(function* () {
        command("-shutdown");
        for (let polls = 0; polls < SHUTDOWN_POLLS && isRunning(source(), places); polls++)
          yield* Effect.sleep("100 millis");
        return !isRunning(source(), places);
      }),
    );
  });
  return { close, wasClosed: () => closedWith !== null };
});

/** Steam learns of a custom Proton only when it starts. */
function steamKnows(source: Source, places: Places, game: Game, toolName: string): boolean {
  const tool = source.setup(game).tools.find(({ name }) => name === toolName);
  if (!tool?.folder || tool.family === "valve") return true;
  const startedAt = userProcesses(places)?.find(source.isLauncher)?.startedAt() ?? 0;
  return (statOf(tool.folder)?.ctimeMs ?? 0) < startedAt + CLOCK_SLACK_MS;
}

/** `source` follows the launcher's files as they are reloaded; `changed` is called once a setting may have changed. */
export const openRoutes = Effect.fnUntraced(function* (
  { source, places, changed }: { source: () => Source; places: Places; changed: () => void },
  game: Game,
  access: SettingsAccess,
): Effect.fn.Return<GameSettings, never, Scope.Scope> {
  const closer = yield* steamCloser(source, places, access);
  const running = (): boolean => isRunning(source(), places);
  const scope = yield* Effect.scope;
  const connection = yield* Effect.cached(
    connectDebugger.pipe(
      Effect.map((evaluate) => evaluate && liveSettings(evaluate, game)),
      Scope.provide(scope),
    ),
  );
  // With two Steams open there is no telling whose debugger holds the port.
  const isOnlySteam = (): boolean =>
    (userProcesses(places) ?? []).every((each) => each.name !== "steam" || source().isLauncher(each));
  const live = Effect.suspend(() => (source().steam && running() && isOnlySteam() ? connection : Effect.succeed(null)));
  const liveValue = (name: SettingName): Effect.Effect<string | null> =>
    Effect.flatMap(live, (settings) => settings?.read(name) ?? Effect.succeed(null)).pipe(
      Effect.orElseSucceed(() => null),
    );

  const read = Effect.fnUntraced(function* (name: SettingName) {
    const stored = yield* attempt(() => source().stored(game, name));
    const inFile = attempt((): SettingState => (stored ? readStored(stored) : { value: "" }));
    const value = yield* liveValue(name);
    if (value === null) return yield* inFile;
    // The file can lag behind a running Steam. Its memo serves a later undo only if it agrees.
    const state = yield* Effect.orElseSucceed(inFile, () => null);
    return state?.value === value ? state : { value };
  });

  const writeLive = Effect.fnUntraced(function* (name: SettingName, value: string, expected: string) {
    const [settings, now] = [yield* live, yield* liveValue(name)];
    if (!settings || now === null || (name === "proton" && !steamKnows(source(), places, game, value))) return false;
    yield* attempt(() => checkExpected(name, now, expected));
    if (yield* settings.write(name, value)) return true;
    if ((yield* settings.read(name)) === now || (yield* settings.write(name, now))) return false;
    const message = "Steam changed the setting to something other than what was asked.";
    return yield* Effect.fail(new FunfaError("failed", message, { next: "Check the game's Properties in Steam." }));
  });

  const write = Effect.fnUntraced(function* (
    name: SettingName,
    to: SettingState,
    expected: string,
  ): Effect.fn.Return<SettingResult, FunfaError> {
    const stored = yield* attempt(() => source().stored(game, name));
    const [value, from] = yield* attempt(() => [normalised(stored, to.value), normalised(stored, expected)] as const);
    if (yield* writeLive(name, value, from)) return { route: "live" };
    if (stored && (!running() || (yield* closer.close))) {
      const written = yield* attempt(() => writeStored(stored, { name, to, expected }, access, running));
      if (written) return { route: closer.wasClosed() ? "restart" : "file" };
    }
    return { route: "for_you", ...source().byHand(game, name, to.value) };
  });

  return {
    read,
    write: (name, to, expected) => Effect.ensuring(write(name, to, expected), Effect.sync(changed)),
    ensureClosed: Effect.suspend(() => (running() ? closer.close : Effect.succeed(true))),
  };
});
