import type { Game } from "@funfa/plan/game";
import { asVariable, parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import type { Machine } from "@funfa/plan/machine";
import { drivesWith, programState } from "@funfa/probe/machine";
import type { Session } from "./session.ts";

/** The machine, also knowing whether each wrapper in these games' launch options exists, and the drives they lie on. */
export function machineFor(session: Session, games: readonly Game[]): Machine {
  const machine = session.machine();
  for (const fault of machine.vulkan?.faults ?? []) session.notice(fault);
  const programs = new Map(Object.entries(machine.programs));
  const missing = new Set<string>();
  for (const { launchOptions, folder } of games) {
    for (const word of launchOptions ? parseLaunchOptions(launchOptions).wrappers : []) {
      const { value } = word;
      if (value.startsWith("-") || asVariable(word) || programs.has(value) || missing.has(value)) continue;
      const state = programState(session.places, value, folder);
      if (state) programs.set(value, state);
      // A relative path may yet be found in another game's folder.
      else if (!value.startsWith(".")) missing.add(value);
    }
  }
  // Across a whole Steam library, the libraries' drives stand for their games'.
  const placed = games.length === 1 ? games : games.filter(({ launcher }) => launcher !== "steam");
  const folders = placed.flatMap(({ folder, prefix }) => [folder ?? [], prefix ?? []].flat());
  return { ...machine, programs: Object.fromEntries(programs), drives: drivesWith(session.places, machine, folders) };
}
