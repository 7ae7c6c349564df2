import type { Gpu, Machine, VulkanDriver } from "@funfa/plan/machine";

import { type Facts, isOn } from "./facts.ts";

/** The card that games should draw on. */
export function mainGpu({ gpus }: Machine): Gpu | undefined {
  // A card may be switched off to save power, or kept for a virtual machine.
  const usable = gpus.filter(({ vendor, driver }) => vendor !== "other" && driver !== null && driver !== "vfio-pci");
  return usable.find((gpu) => !gpu.integrated) ?? usable[0];
}

/** The game cannot run at all without Vulkan on the main card: it draws with nothing else, and no other card has it. */
export function dependsOnVulkan(facts: Facts): boolean {
  const { machine, game } = facts;
  const hasSpare = machine.gpus.some(
    (gpu) => gpu !== mainGpu(machine) && driversOf(machine, gpu).some(({ bits }) => bits.includes(64)),
  );
  return game.build !== "native" && !isOn(facts, "PROTON_USE_WINED3D") && !hasSpare;
}

/** Stands in where the machine's cards could not be read, so that advice can still be given. */
export const SOME_GPU: Gpu = {
  vendor: "other",
  pciId: "",
  slot: null,
  name: "graphics card",
  driver: null,
  driverVersion: null,
  vramMb: null,
  integrated: false,
  drivesDisplay: true,
};

export const driversOf = ({ vulkan }: Machine, gpu: Gpu): VulkanDriver[] =>
  vulkan?.drivers.filter((driver) => driver.vendor === gpu.vendor && !driver.software) ?? [];

/** The minor number of the newest Vulkan 1.x that the card's drivers declare. */
export function vulkanMinor(machine: Machine, gpu: Gpu): number | null {
  const minors = driversOf(machine, gpu).flatMap(({ apiVersion }) =>
    apiVersion ? Number(apiVersion.split(".")[1]) : [],
  );
  return minors.length > 0 ? Math.max(...minors) : null;
}

/** No driver will bring Vulkan 1.3 to it: NVIDIA before Maxwell, Intel before Broadwell. */
export function isPastUpdates(gpu: Gpu): boolean {
  const device = Number.parseInt(gpu.pciId.slice(5), 16);
  return gpu.vendor === "nvidia" ? device < 0x1340 : gpu.vendor === "intel" && device < 0x1000;
}

/** No driver has ever brought Vulkan to it: NVIDIA before Kepler, Intel before Ivy Bridge. */
export const predatesVulkan = ({ pciId }: Gpu): boolean =>
  /^(?:10DE:(?:0[0-9A-E]|10[4-9]|1140|12[0-5])|8086:(?:004|01[0-2]|2[9AE]))/i.test(pciId);

export const isSoftware = (name: string): boolean => /llvmpipe|lavapipe|softpipe|swiftshader/i.test(name);

/** Whether a device's name in a log is that of a processor's built-in graphics. */
export const namesIntegrated = (name: string): boolean =>
  /intel/i.test(name)
    ? !/Arc\S{0,4} (?:Pro )?[AB]\d{2}|DG[12]|BMG/.test(name)
    : /Radeon(?:\(TM\))? (?:Graphics|Vega \d|R\d Graphics|\d{3}M)|RAVEN|PICASSO|RENOIR|REMBRANDT|RAPHAEL|PHOENIX|CARRIZO|KAVERI/i.test(
        name,
      );
