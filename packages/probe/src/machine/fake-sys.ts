import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { explain } from "@funfa/plan/error";
import type { Gpu, Machine } from "@funfa/plan/machine";
import { MB } from "@funfa/plan/units";

type SysFile = [path: string, value: string | number | null];

function cardFiles(gpu: Gpu, index: number): SysFile[] {
  const folder = `class/drm/card${index}/device`;
  const [vendor, device] = gpu.pciId.toLowerCase().split(":");
  const uevent = Object.entries({ DRIVER: gpu.driver, PCI_CLASS: 30000, PCI_ID: gpu.pciId, PCI_SLOT_NAME: gpu.slot })
    .filter(([, value]) => value !== null)
    .map((field) => field.join("="));
  return [
    [`${folder}/uevent`, uevent.join("\n")],
    [`${folder}/vendor`, `0x${vendor}`],
    [`${folder}/device`, `0x${device}`],
    [`${folder}/boot_vga`, Number(gpu.drivesDisplay)],
    [`${folder}/mem_info_vram_total`, gpu.vramMb && gpu.vramMb * MB],
    ["module/nvidia/version", gpu.driver === "nvidia" ? gpu.driverVersion : null],
  ];
}

function sysFiles({ device, cpu, gpus, displays }: Machine): SysFile[] {
  const isDeck = device.kind === "steam-deck";
  const product = isDeck ? (device.name.includes("OLED") ? "Galileo" : "Jupiter") : device.name;
  const card = Math.max(
    0,
    gpus.findIndex((gpu) => gpu.drivesDisplay),
  );
  return [
    ["class/dmi/id/sys_vendor", isDeck ? "Valve" : ""],
    ["class/dmi/id/product_name", product],
    ["class/dmi/id/board_name", product],
    ["class/power_supply/BAT0/type", device.kind === "desktop" || device.kind === "unknown" ? null : "Battery"],
    ["devices/system/cpu/online", cpu.threads && `0-${cpu.threads - 1}`],
    ...gpus.flatMap(cardFiles),
    // A saved file's words must not choose a path.
    ...displays
      .filter(({ connector }) => /^[\w-]{1,32}$/.test(connector))
      .flatMap(({ connector, resolution }): SysFile[] => [
        [`class/drm/card${card}-${connector}/status`, "connected"],
        [`class/drm/card${card}-${connector}/modes`, resolution],
      ]),
  ];
}

/** Writes the small `/sys` that `machine` would have, and returns its folder, which is named for its content. */
export function writeFakeSys(machine: Machine, cache: string): string {
  const files = sysFiles(machine).filter(([, value]) => value !== null);
  const folder = join(cache, "fake-sys", Bun.hash(JSON.stringify(files)).toString(16));
  try {
    for (const [path, value] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), `${value}\n`);
    }
  } catch (cause) {
    throw explain(cause, `write the fake hardware's files in ${folder}`);
  }
  return folder;
}
