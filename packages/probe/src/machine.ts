import { basename } from "node:path";
import { isAbsent } from "@funfa/files/paths";
import type { Config } from "@funfa/plan/config";
import type { Machine } from "@funfa/plan/machine";
import type { Places } from "@funfa/plan/places";
import { readControllers } from "./machine/controllers.ts";
import { readDevice } from "./machine/device.ts";
import { readScreens } from "./machine/displays.ts";
import { placeFolders, readDrives } from "./machine/drives.ts";
import { chooseHardware, type Hardware } from "./machine/fake-hardware.ts";
import { writeFakeSys } from "./machine/fake-sys.ts";
import { readGpus } from "./machine/gpus.ts";
import { readOs } from "./machine/os.ts";
import { couldBeHidden, type ProgramState, programFinder, readPrograms } from "./machine/programs.ts";
import { readCpu, readLimits, readMemory } from "./machine/resources.ts";
import { chosenSession, readEnvironment, usualSession } from "./machine/session.ts";
import { isSystemPath, type SystemFiles } from "./machine/system-files.ts";
import { readVulkan } from "./machine/vulkan.ts";

interface MachineOptions {
  /** Libraries and other folders whose drives matter. */
  folders: string[];
  playsIn?: Config["playsIn"];
}

function isMissing(files: SystemFiles, path: string): boolean {
  const real = files.locate(path);
  return real === null || isAbsent(real);
}

function fromFiles({ files, faked }: Hardware, places: Places, folders: string[]): Machine {
  const device = readDevice(files);
  const { os, bootsIntoSteam } = readOs(files);
  const screens = readScreens(files);
  return {
    faked,
    device,
    os,
    cpu: readCpu(files),
    memory: readMemory(files),
    gpus: readGpus(files, screens),
    vulkan: readVulkan(files, places, os),
    limits: readLimits(files),
    drives: readDrives(files, folders),
    programs: readPrograms(files, places),
    session: usualSession(files, places.env, { bootsIntoSteam, device }),
    displays: screens.map((screen) => screen.display),
    controllers: readControllers(files),
    environment: readEnvironment(places.env, (path) => isMissing(files, path)),
  };
}

/** A preset is hardware only: the player's variables and own scripts still count. A saved file has its own. */
function describe(hardware: Hardware, places: Places, folders: string[]): Machine {
  const { faked, files, described } = hardware;
  if (!described) return fromFiles(hardware, places, folders);
  const machine = { ...described.machine, faked, drives: placeFolders(described.machine.drives, folders) };
  if (described.by === "file") return machine;
  return {
    ...machine,
    programs: { ...machine.programs, ...readPrograms(files, places) },
    environment: readEnvironment(places.env, (path) => !isSystemPath(path) && isMissing(files, path)),
  };
}

/** Runs no program. Throws a "config" error when FUNFA_FAKE_HARDWARE names nothing usable. */
export function readMachine(places: Places, { folders, playsIn }: MachineOptions): Machine {
  const machine = describe(chooseHardware(places), places, folders);
  return { ...machine, session: chosenSession(machine.session, playsIn, places.env) };
}

/** The machine's drives, with those that hold `folders` too: a game or its prefix can lie outside every library. */
export function drivesWith(places: Places, { drives }: Machine, folders: string[]): Machine["drives"] {
  const { files, described } = chooseHardware(places);
  return described
    ? placeFolders(drives, folders)
    : readDrives(files, [...drives.flatMap(({ holds }) => holds), ...folders]);
}

/** The state of a wrapper that launch options name; null when it is missing. A relative path starts at `gameFolder`. */
export function programState(places: Places, word: string, gameFolder?: string | null): ProgramState | null {
  const { files, described } = chooseHardware(places);
  const listed = new Map(Object.entries(described?.machine.programs ?? {}));
  const state =
    listed.get(isSystemPath(word) ? basename(word) : word) ?? programFinder(files, places)(word, gameFolder);
  return state ?? (couldBeHidden(files, word) ? "ok" : null);
}

/** The folder that a sandbox shows as `/sys` while the hardware is faked; null when it is real. */
export function fakeSysFolder(places: Places): string | null {
  const hardware = chooseHardware(places);
  if (!hardware.faked) return null;
  return hardware.files.locate("/sys") ?? writeFakeSys(describe(hardware, places, []), places.cache);
}
