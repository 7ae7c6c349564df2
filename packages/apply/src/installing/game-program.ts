import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import type { GameFolder, Program } from "@funfa/plan/evidence";
import { isWithin } from "@funfa/plan/places";
import type { StepFact } from "@funfa/plan/step-facts";
import { readGameFolder } from "@funfa/probe/game/folder";
import type { Workshop } from "../applier.ts";
import { refuseRunning } from "../workbench.ts";

const DRAWS = /^(d3d(8|9|10|10_1|11|12)|dxgi|ddraw|opengl32|vulkan-1|unityplayer)\.dll$/;

export interface GameFiles {
  /** The real path of the game's folder. */
  folder: string;
  /** The program that draws the game, which is where Windows looks for its libraries. */
  program: Program | undefined;
  /** For a person to weigh, when the game has an anti-cheat. */
  banRisk: StepFact | null;
}

/** The launcher often starts a stub or a menu. The programs come with that one first. */
function mainProgram({ programs }: GameFolder): Program | undefined {
  const readable = programs.filter(({ bits }) => bits !== null);
  const isMenu = ({ path }: Program): boolean => /(launcher|config|settings)[^/]*$/i.test(path);
  return (
    readable.find(({ path }) => /-shipping\.exe$/i.test(path) && !/^engine\//i.test(path)) ??
    readable.find((program) => !isMenu(program) && program.imports.some((dll) => DRAWS.test(dll))) ??
    readable.find((program) => !isMenu(program)) ??
    readable[0]
  );
}

export function gameFiles(workshop: Workshop): GameFiles {
  const { game, gate, launchers } = workshop;
  const given = gate.territory.folder;
  const found = given && readGameFolder(given, launchers.setup(game).executable);
  if (!given || !found) throw new FunfaError("refused", `${game.name} has no folder of its own to put files in.`);
  refuseRunning(workshop, game);
  const banRisk = { label: "Mind", value: "this game has an anti-cheat, which may ban an account for changed files" };
  return { folder: realPath(given), program: mainProgram(found), banRisk: found.antiCheat.length > 0 ? banRisk : null };
}

/** `real` is where the gate says that `name` lands. A link in the game's folder may lead to the prefix, or further. */
export function inGameOnly({ folder }: GameFiles, name: string, real: string): string {
  if (isWithin(real, folder)) return real;
  throw new FunfaError("refused", `${name} leads out of the game's folder, to ${real}, so nothing was installed.`);
}
