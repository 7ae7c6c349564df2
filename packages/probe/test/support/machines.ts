import { placesFrom } from "../../../plan/src/places.ts";
import { scratch } from "../../../plan/test/support/scratch.ts";
import { readMachine } from "../../src/machine.ts";

export const placesWith = (fake: string, env = {}, home = scratch()) =>
  placesFrom({ FUNFA_FAKE_HARDWARE: fake, PATH: "/usr/bin:/bin", ...env }, home);

export const machineOf = (fake: string, { env = {}, home = scratch(), ...options } = {}) =>
  readMachine(placesWith(fake, env, home), { folders: [], ...options });
