import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import { isTooWide } from "@funfa/plan/game-folder";
import { isWithin } from "@funfa/plan/places";
import { SAVE_FOLDERS } from "@funfa/plan/prefix-layout";
import { Effect, Result } from "effect";
import type { Workshop } from "../applier.ts";
import { copyListed } from "../disk/copy-tree.ts";
import { differences } from "../disk/differences.ts";
import { modeOf, sameContent, setMode, statOf } from "../disk/entry.ts";
import { bytesOf, listTree } from "../disk/listing.ts";
import type { Executor } from "../executor.ts";
import { isStock } from "../fingerprint.ts";
import { copyKeys, emptyRegistry, gameKeys, type Registry, readRegistry, writeRegistry } from "../formats/registry.ts";
import { isInSaves, listSaves } from "../saves.ts";
import { launcherTitle, refuseRunning } from "../workbench.ts";
import { prefixOf } from "./prefix.ts";

/** Games tie activations, and some their saves, to the MachineGuid in this key. */
const IDENTITY_KEY = "software\\\\microsoft\\\\cryptography";
const MOST_LISTED = 12;

function refuseUnsafe(workshop: Workshop, prefix: string): void {
  const { game, launchers, places, gate } = workshop;
  const refuse = (why: string): never => {
    throw new FunfaError("refused", `${why}, so funfa will not replace ${prefix}`);
  };
  const { executable, prefixSharedWith } = launchers.setup(game);
  const { launcherRoots, libraries } = gate.territory;
  if (isTooWide(prefix, { home: realPath(places.home), guarded: [...launcherRoots, ...libraries] })) {
    refuse("This game's private Windows folder holds much more than that");
  }
  if ([game.folder, executable].some((path) => path?.startsWith("/") && isWithin(realPath(path), prefix))) {
    refuse(`${game.name} is installed inside its private Windows folder`);
  }
  if (prefixSharedWith.length > 0) refuse(`${prefixSharedWith.join(", ")} uses the same private Windows folder`);
}

/** Wine fills in the rest at the next start. A damaged registry, often the reason for the reset, gives nothing. */
function seedRegistry(prefix: string, fresh: string, isProton: boolean): { carried: boolean } {
  const read = (name: string): Registry | undefined =>
    Result.getOrUndefined(Result.try(() => readRegistry(join(prefix, name))));
  const [oldSystem, oldUser] = [read("system.reg"), read("user.reg")];
  const arch = !isProton && oldSystem?.preamble.includes("#arch=win32") ? "win32" : "win64";
  const identity = oldSystem?.keys.get(IDENTITY_KEY);
  const seeds = { "system.reg": identity ? [identity] : [], "user.reg": oldUser ? gameKeys(oldUser) : [] };
  for (const [name, keys] of Object.entries(seeds)) {
    const registry = emptyRegistry(arch);
    copyKeys(keys, registry);
    writeFileSync(join(fresh, name), writeRegistry(registry));
  }
  return { carried: oldUser !== undefined };
}

/** The programs and other things in the old prefix that are neither saves nor Wine's own. */
function leftBehind(prefix: string): string[] {
  const leadsToSaves = (path: string): boolean =>
    path === "" || SAVE_FOLDERS.some((folder) => isWithin(folder.toLowerCase(), path.toLowerCase()));
  const found: string[] = [];
  listTree(prefix, (path) => {
    if (isInSaves(path) || isStock(path)) return true;
    if (leadsToSaves(path)) return false;
    if (path.startsWith("drive_c/")) found.push(path.replace("drive_c", "C:").replaceAll("/", "\\"));
    return true;
  });
  return found.length > MOST_LISTED ? [...found.slice(0, MOST_LISTED), `${found.length - MOST_LISTED} more`] : found;
}

/** Steam Cloud can take an empty prefix for deleted saves, so the new one is complete before it is swapped in. */
export const resetPrefix: Executor<"reset_prefix"> = Effect.fnUntraced(function* (_step, workshop, changes) {
  const { game, run, emit } = workshop;
  const prefix = prefixOf(game);
  refuseUnsafe(workshop, prefix);
  refuseRunning(workshop, game);
  if (!(yield* changes.closeLauncher)) {
    return { status: "for_you", detail: `Close ${launcherTitle(game)} completely, then run: funfa apply ${run}` };
  }

  emit({ type: "stage", text: "Copying your saves into a fresh Windows folder" });
  const saves = listSaves(prefix);
  const fresh = join(changes.staging(prefix, bytesOf(saves)), "pfx");
  mkdirSync(join(fresh, "drive_c"), { recursive: true });
  yield* copyListed(prefix, saves, fresh);
  const miscopied = differences(prefix, saves, fresh, saves).find(({ before, after }) => !sameContent(before, after));
  if (miscopied) return yield* Effect.fail(new FunfaError("file", `The copy of ${miscopied.path} differs from it.`));

  // Proton keeps its notes beside a `pfx` folder; under umu they are in the prefix itself.
  const above = game.prefix && basename(game.prefix) === "pfx" ? realPath(dirname(game.prefix)) : prefix;
  const notes = game.prefix?.includes("/compatdata/") || existsSync(join(above, "pfx.lock")) ? above : prefix;
  const isProton = notes !== prefix || existsSync(join(prefix, "tracked_files"));
  const { carried } = seedRegistry(prefix, fresh, isProton);
  // Without this mark Proton would take the seeded registry for a complete one, and stop Wine from filling it in.
  if (isProton) writeFileSync(join(fresh, "creation_sync_guard"), "");
  if (notes === prefix) {
    if (isProton) writeFileSync(join(fresh, "tracked_files"), "");
  } else {
    // With no version on record Proton puts its libraries in afresh, for which it must find this list.
    changes.commit(
      ["version", "config_info"].map((name) => ({ path: join(notes, name), staged: null, describesPrefix: true })),
    );
    const list = join(notes, "tracked_files");
    if (!statOf(list)) changes.writeFile(list, new Uint8Array(), { describesPrefix: true });
  }
  const old = statOf(prefix);
  if (old) setMode(fresh, modeOf(old) | 0o700);
  const lost = [
    "Windows add-ons that were installed",
    carried ? "Wine's own settings" : "the registry, which could not be read",
    ...leftBehind(prefix),
  ];
  const kept = changes.placeTree(fresh, prefix, "prefix");
  const detail = `Your saves were carried over. Not carried over: ${lost.join("; ")}. The whole old folder is at ${kept}`;
  return { status: "applied", detail };
});
