import type { Places } from "@funfa/plan/places";
import { readDevice } from "./machine/device.ts";
import { chooseHardware } from "./machine/fake-hardware.ts";
import { readOs } from "./machine/os.ts";

/** Whether Steam treats this computer as a Deck, as it does any that runs SteamOS. */
export function isDeck(places: Places): boolean {
  const { files, described } = chooseHardware(places);
  const { device, os } = described?.machine ?? { device: readDevice(files), os: readOs(files).os };
  return device.kind === "steam-deck" || os.family === "steamos";
}
