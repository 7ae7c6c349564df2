import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import type { Game, SettingName } from "@funfa/plan/game";
import { isWithin } from "@funfa/plan/places";
import { Effect } from "effect";
import { carryOverrides } from "./carry-overrides.ts";
import { commitMoves, makeParents, swapTree } from "./commit.ts";
import { needSpace, refuseForeign } from "./disk/guards.ts";
import type { Changes, Done } from "./executor.ts";
import type { Line } from "./journal/format.ts";
import { SETTING_LABELS } from "./journal/record.ts";
import { stands } from "./journal/story.ts";
import { backUpSaves } from "./saves.ts";
import { watch } from "./snapshot.ts";
import { explained, refuseRunning, type Workbench } from "./workbench.ts";

const setSetting = Effect.fnUntraced(function* (
  { settings, journal }: Workbench,
  name: SettingName,
  wanted: string,
  expected?: string,
): Effect.fn.Return<Done, FunfaError> {
  const { read, write } = yield* settings;
  const before = yield* read(name);
  const isStale = expected !== undefined && before.value !== expected;
  const carried =
    isStale && name === "launchOptions" ? carryOverrides(journal.story, wanted, expected, before.value) : null;
  const value = carried ?? wanted;
  if (before.value === value) return { status: "applied", detail: "It was already set." };
  if (isStale && carried === null) {
    const now = before.value || "not set";
    const message = `${SETTING_LABELS[name]} changed after this plan was made, so funfa left it alone. It is now: ${now}`;
    return yield* Effect.fail(new FunfaError("failed", message, { next: "Run funfa again for a new plan." }));
  }
  const changeTo = (after: string): Line => ({ type: "change", change: { type: "setting", name, before, after } });
  const dropped: Line = { type: "settled", change: journal.story.changes.length, as: "dropped", at: Date.now() };
  journal.write([changeTo(value)]);
  const result = yield* write(name, { value }, before.value);
  if (result.route === "for_you") {
    journal.write([dropped]);
    return { status: "for_you", detail: result.instructions, paste: result.paste };
  }
  // Heroic and Lutris keep options in pieces, and undo must know the value as they spell it.
  const kept = yield* read(name);
  if (kept.value !== value) journal.write([changeTo(kept.value), dropped]);
  return { status: "applied" };
});

/** The journalled ways to change things, for the step that the journal has begun. */
export function openChanges(workbench: Workbench, game: Game): Changes {
  const { workshop, journal, stores } = workbench;
  const staging = (target: string, bytes: number): string => {
    refuseForeign(target);
    if ([game.folder, game.prefix].some((folder) => folder && isWithin(target, realPath(folder)))) {
      refuseRunning(workshop, game);
    }
    needSpace(target, bytes);
    return stores.staging(target);
  };
  const commit: Changes["commit"] = (moves, options) => {
    refuseRunning(workshop, game);
    commitMoves(workbench, moves, options?.together);
  };
  return {
    staging,
    commit,
    writeFile: (path, bytes, options) => {
      const staged = join(staging(path, bytes.length), basename(path));
      writeFileSync(staged, bytes);
      commit([{ ...options, path, staged }]);
    },
    placeTree: (staged, path, role) => {
      // A new Proton beside the others does not disturb a game that runs.
      if (role !== "tool") refuseRunning(workshop, game);
      refuseForeign(path);
      makeParents(workbench, path);
      return swapTree(workbench, staged, path, role);
    },
    setAside: (path) => {
      refuseRunning(workshop, game);
      const kept = swapTree(workbench, null, path, "plain");
      if (kept === null) throw new FunfaError("file", `${path} does not exist.`);
      return kept;
    },
    setSetting: (name, value, expected) =>
      explained("change the setting", setSetting(workbench, name, value, expected)),
    closeLauncher: Effect.flatMap(workbench.settings, ({ ensureClosed }) => ensureClosed),
    backUpSaves: Effect.gen(function* () {
      const copy = yield* explained("back up your saves", backUpSaves(workbench, game));
      if (copy) journal.write([{ type: "copied", subject: "Saves and registry", to: copy }]);
    }),
    watch: (paths, program) =>
      Effect.suspend(() => {
        refuseRunning(workshop, game);
        return watch(workbench, paths, program);
      }),
    trust: (sha256) => journal.write([{ type: "trusted", sha256 }]),
    placed: () => {
      const { attempts } = journal.story;
      return attempts
        .filter(({ index, outcome }) => index === attempts.at(-1)?.index && (!outcome || outcome.partlyDone))
        .flatMap(({ changes }) => changes.filter(stands))
        .flatMap(({ change }) => (change.type === "entry" && change.after?.type === "file" ? change.path : []));
    },
  };
}
