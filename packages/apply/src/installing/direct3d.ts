import { basename, dirname, join } from "node:path";
import { writablePath } from "@funfa/gate/writable-path";
import { FunfaError } from "@funfa/plan/error";
import { variableValue } from "@funfa/plan/launch-options/parse";
import { resolveTool } from "@funfa/plan/resolve-tool";
import { Effect } from "effect";
import type { Workshop } from "../applier.ts";
import { hashFile, statOf } from "../disk/entry.ts";
import type { Executor } from "../executor.ts";
import { withoutConsent } from "./ask-person.ts";
import { orderIn, preferGamesDlls } from "./dll-overrides.ts";
import { fetchRelease } from "./fetch-release.ts";
import { gameFiles, inGameOnly } from "./game-program.ts";

const FOLDERS = { 32: ["x32", "x86"], 64: ["x64"] };

/** Proton already prefers a game's own Direct3D 9 to 12, unless it is told not to. Plain Wine does not. */
function needsOverride({ game, launchers }: Workshop, imports: string[], dll: string): boolean {
  if (dll === "d3d8") return imports.includes("d3d8.dll");
  const family = resolveTool(game.proton ?? "", launchers.setup(game).tools)?.family ?? "wine";
  const usesOpenGl = (variableValue(game.launchOptions, "PROTON_USE_WINED3D") ?? "0") !== "0";
  return family === "wine" || usesOpenGl || orderIn(game.launchOptions, dll) !== undefined;
}

/** DXVK and vkd3d-proton go beside the game's program: Proton rewrites the prefix's copies at every start. */
export const installDirect3d: Executor<"install_tool"> = Effect.fnUntraced(function* (step, workshop, changes) {
  const { game, gate, web } = workshop;
  const { tool } = step;
  const files = gameFiles(workshop);
  const { program, banRisk } = files;
  if (game.build === "native" || !program?.bits) {
    const why = game.build === "native" ? "runs as a Linux game" : "has no Windows program that funfa can find";
    return yield* Effect.fail(new FunfaError("failed", `${game.name} ${why}, so ${tool} would do nothing.`));
  }
  if (banRisk) {
    const request = { surface: "install_tool", subject: tool, title: `Put ${tool} into this game?`, facts: [banRisk] };
    const refusal = yield* withoutConsent(gate, request, `${game.name} has an anti-cheat.`);
    if (refusal) return refusal;
  }
  const landing = (dll: string): string =>
    inGameOnly(files, dll, writablePath(gate, join("/game", dirname(program.path), dll)));
  const release = yield* web.release(tool, step.version);
  const staged = yield* fetchRelease(workshop, changes, { tool, release, target: landing("dxgi.dll") });
  if ("status" in staged) return staged;

  const folders = FOLDERS[program.bits].map((name) => join(staged.root, name));
  const dlls = staged.files.filter((file) => folders.includes(dirname(file)) && file.endsWith(".dll"));
  if (dlls.length === 0) {
    return yield* Effect.fail(new FunfaError("failed", `${staged.stem} has nothing for a ${program.bits}-bit game.`));
  }
  const hashes = new Map(dlls.map((dll) => [dll, hashFile(dll)]));
  const moves = dlls.map((dll) => ({ path: landing(basename(dll)), staged: dll }));
  const changed = moves.filter(({ path, staged }) => !statOf(path) || hashFile(path) !== hashes.get(staged));
  const replaced = changed.filter(({ path }) => statOf(path)).map(({ path }) => basename(path));
  changes.commit(changed);
  changes.trust([...hashes.values()]);
  const backedUp = replaced.length > 0 ? ` The earlier ${replaced.join(", ")} went to the backups.` : "";
  const state = changed.length > 0 ? "is now" : "was already";
  const names = dlls.map((dll) => basename(dll, ".dll")).filter((dll) => needsOverride(workshop, program.imports, dll));
  const done = `${staged.stem} (${program.bits}-bit) ${state} beside ${program.path}.${backedUp}`;
  return yield* preferGamesDlls(workshop, changes, names, done);
});
