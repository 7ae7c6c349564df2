import { decode } from "@funfa/files/read";
import type { Gpu, GpuVendor } from "@funfa/plan/machine";
import { MB } from "@funfa/plan/units";
import type { Screen } from "./displays.ts";
import { fieldsOf, type SystemFiles } from "./system-files.ts";

const PCI_VENDORS = new Map<string, { vendor: GpuVendor; brand: string }>([
  ["1002", { vendor: "amd", brand: "AMD" }],
  ["10DE", { vendor: "nvidia", brand: "NVIDIA" }],
  ["8086", { vendor: "intel", brand: "Intel" }],
]);
const MESA_DRIVERS = ["amdgpu", "radeon", "i915", "xe", "nouveau"];

interface Card {
  folder: string;
  /** "card1", when a driver has made it a DRM device. */
  drmName: string | null;
  uevent: Map<string, string>;
}

/** A card whose driver did not load is on the PCI bus only. One that is passed to a virtual machine is left out. */
function findCards(files: SystemFiles): Card[] {
  const card = (folder: string, drmName: string | null): Card => ({
    folder,
    drmName,
    uevent: fieldsOf(files.text(`${folder}/uevent`), "="),
  });
  const driven = files
    .list("/sys/class/drm")
    .filter((name) => /^card\d+$/.test(name))
    .map((name) => card(`/sys/class/drm/${name}/device`, name));
  const slots = driven.map(({ uevent }) => uevent.get("PCI_SLOT_NAME"));
  const others = files
    .list("/sys/bus/pci/devices")
    .filter((slot) => !slots.includes(slot))
    .map((slot) => card(`/sys/bus/pci/devices/${slot}`, null))
    .filter(({ uevent }) => /^3\w{4}$/.test(uevent.get("PCI_CLASS") ?? "") && uevent.get("DRIVER") !== "vfio-pci");
  return [...driven, ...others].filter(({ uevent }) => /^[\dA-F]{4}:[\dA-F]{4}$/i.test(uevent.get("PCI_ID") ?? ""));
}

/** Sysfs does not say, but each vendor numbers its two kinds of chip apart. */
function isIntegrated(vendor: GpuVendor, device: number): boolean {
  if (vendor === "amd") return device < 0x2000 || (device >= 0x9600 && device < 0x9a00);
  return vendor === "intel" && ![0x49, 0x4f, 0x56, 0xe2].includes(device >> 8);
}

/** Searches the bytes, since decoding all 40,000 lines would take longer than the rest of the machine. */
function nameInPciIds(database: Buffer, pciId: string): string | null {
  const [vendor, device] = pciId.toLowerCase().split(":");
  const vendorAt = database.indexOf(`\n${vendor}  `);
  const deviceAt = vendorAt < 0 ? -1 : database.indexOf(`\n\t${device}  `, vendorAt);
  if (deviceAt < 0 || /\n[\da-f]{4} {2}/.test(database.toString("latin1", vendorAt + 1, deviceAt))) return null;
  const name = decode(database.subarray(deviceAt + 8, deviceAt + 200)).split("\n")[0] ?? "";
  return name.match(/\[([^[\]]+)\]/)?.[1] ?? name.trim();
}

/** Asking NVIDIA's driver wakes a sleeping card, as reading `config` or hwmon would for any vendor. */
function nameFromNvidia(files: SystemFiles, { folder, uevent }: Card): string | null {
  if (uevent.get("DRIVER") !== "nvidia" || files.text(`${folder}/power/runtime_status`) === "suspended") return null;
  const information = files.text(`/proc/driver/nvidia/gpus/${uevent.get("PCI_SLOT_NAME")}/information`);
  return fieldsOf(information, ":").get("Model") ?? null;
}

const nvidiaVersion = (files: SystemFiles): string | null =>
  files.text("/sys/module/nvidia/version", 64) ??
  files.text("/proc/driver/nvidia/version")?.match(/ (\d{3}\.[\d.]{1,12})/)?.[1] ??
  null;

/** Since 24.2, one of Mesa's libraries has the version in its name. */
function mesaVersion(files: SystemFiles): string | null {
  const folder = ["/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"].find((path) => files.stat(path));
  const library = folder && files.list(folder).findLast((name) => name.startsWith("libgallium-"));
  const version = library?.match(/\d{1,3}\.\d{1,3}\.\d{1,3}/)?.[0];
  return version ? `Mesa ${version}` : null;
}

export function readGpus(files: SystemFiles, screens: Screen[]): Gpu[] {
  const cards = findCards(files);
  if (cards.length === 0) return [];
  const database = files.bytes("/usr/share/hwdata/pci.ids", 8 * MB) ?? files.bytes("/usr/share/misc/pci.ids", 8 * MB);
  const usesMesa = (card: Card): boolean => MESA_DRIVERS.includes(card.uevent.get("DRIVER") ?? "");
  const mesa = cards.some(usesMesa) ? mesaVersion(files) : null;
  const lit = cards.filter((card) => screens.some((screen) => screen.card === card.drmName));
  const displaying = lit.length > 0 ? lit : cards.filter((card) => files.number(`${card.folder}/boot_vga`) === 1);

  return cards.map((card) => {
    const pciId = (card.uevent.get("PCI_ID") ?? "").toUpperCase();
    const { vendor, brand } = PCI_VENDORS.get(pciId.slice(0, 4)) ?? { vendor: "other", brand: "Other" };
    const driver = card.uevent.get("DRIVER") ?? null;
    const model = (database && nameInPciIds(database, pciId)) ?? nameFromNvidia(files, card) ?? `graphics (${pciId})`;
    const vram = files.number(`${card.folder}/mem_info_vram_total`);
    return {
      vendor,
      pciId,
      slot: card.uevent.get("PCI_SLOT_NAME") ?? null,
      name: model.startsWith(brand) ? model : `${brand} ${model}`,
      driver,
      driverVersion: driver === "nvidia" ? nvidiaVersion(files) : usesMesa(card) ? mesa : null,
      vramMb: vram ? Math.round(vram / MB) : null,
      integrated: isIntegrated(vendor, Number.parseInt(pciId.slice(5), 16)),
      drivesDisplay: cards.length === 1 || displaying.includes(card),
    };
  });
}
