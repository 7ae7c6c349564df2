import { realpathSync } from "node:fs";
import { join } from "node:path";
import { obstacleAt, statOf } from "@funfa/files/paths";
import { readStart } from "@funfa/files/read";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Machine } from "@funfa/plan/machine";
import { expandHome, type Places } from "@funfa/plan/places";
import { formatBytes, MB } from "@funfa/plan/units";
import { PRESETS } from "./presets.ts";
import { filesUnder, homeFilesOnly, realFiles, type SystemFiles } from "./system-files.ts";

/** Where the facts about the machine come from: its files, or a ready description. */
export interface Hardware {
  faked: string | null;
  files: SystemFiles;
  described: { machine: Machine; by: "preset" | "file" } | null;
}

const LARGEST_FILE = 32 * MB;
const STAND_IN_FOLDERS = ["sys", "proc", "etc", "usr", "dev"];

function refuse(value: string, reason: string): never {
  throw new FunfaError("config", `FUNFA_FAKE_HARDWARE is "${value}", ${reason}.`, {
    next: `Use one of ${[...PRESETS.keys()].join(", ")}; a file saved from "funfa doctor --json"; or a folder with sys, proc, etc and usr in it.`,
  });
}

function loadSaved(value: string, path: string): Machine {
  const bytes = readStart(path, LARGEST_FILE) ?? refuse(value, "which is a file that cannot be read");
  // Loaded only now, since TypeBox would cost every other run its start-up time.
  const { decodeSavedMachine } = require("./saved-machine.ts") as typeof import("./saved-machine.ts");
  try {
    return decodeSavedMachine(bytes);
  } catch (cause) {
    throw explain(cause, `use ${path} as FUNFA_FAKE_HARDWARE, which takes what "funfa doctor --json" prints`, "config");
  }
}

export function chooseHardware(places: Places): Hardware {
  const faked = places.env.FUNFA_FAKE_HARDWARE;
  if (!faked) return { faked: null, files: realFiles(), described: null };
  const preset = PRESETS.get(faked === "1" ? "steam-deck" : faked);
  if (preset) return { faked, files: homeFilesOnly(), described: { machine: structuredClone(preset), by: "preset" } };

  const path = expandHome(faked, places.home);
  const stats = statOf(path);
  const obstacle = obstacleAt(path);
  if (obstacle)
    throw new FunfaError("config", `${obstacle} FUNFA_FAKE_HARDWARE names it.`, {
      next: "Check who owns it and its folder.",
    });
  if (stats?.isDirectory()) {
    if (!STAND_IN_FOLDERS.some((name) => statOf(join(path, name)))) {
      refuse(faked, `a folder that holds none of ${STAND_IN_FOLDERS.join(", ")}`);
    }
    return { faked, files: filesUnder(realpathSync.native(path)), described: null };
  }
  if (!stats?.isFile()) refuse(faked, "which is not a preset, a file or a folder");
  if (stats.size > LARGEST_FILE) refuse(faked, `a file larger than ${formatBytes(LARGEST_FILE)}`);
  return { faked, files: homeFilesOnly(), described: { machine: loadSaved(faked, path), by: "file" } };
}
