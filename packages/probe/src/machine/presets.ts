import type { Gpu, Machine, VulkanDriver } from "@funfa/plan/machine";
import { GB } from "@funfa/plan/units";

const gpu = (fields: Pick<Gpu, "vendor" | "pciId" | "slot" | "name" | "driver"> & Partial<Gpu>): Gpu => ({
  driverVersion: fields.vendor === "nvidia" ? "580.95.05" : "Mesa 25.2.6",
  vramMb: null,
  integrated: false,
  drivesDisplay: true,
  ...fields,
});

const vulkan = (...drivers: [string, VulkanDriver["vendor"]][]): Machine["vulkan"] => ({
  loaderBits: [64, 32],
  drivers: drivers.map(([name, vendor]) => ({ name, vendor, software: false, apiVersion: "1.4.318", bits: [64, 32] })),
});

const desktopAmd: Machine = {
  faked: null,
  device: { kind: "desktop", name: "Desktop with AMD graphics" },
  os: { id: "arch", name: "Arch Linux", version: null, family: "arch", kernel: "6.17.1-arch1-1" },
  cpu: { name: "AMD Ryzen 7 5800X 8-Core Processor", arch: "x86_64", threads: 16, level: 3 },
  memory: { totalMb: 32_000, swapMb: 8192 },
  gpus: [
    gpu({
      vendor: "amd",
      pciId: "1002:73BF",
      slot: "0000:0c:00.0",
      name: "AMD Radeon RX 6800 XT",
      driver: "amdgpu",
      vramMb: 16_384,
    }),
  ],
  vulkan: vulkan(["radeon", "amd"]),
  limits: { maxMapCount: 1_048_576, openFiles: 524_288, ntsync: true, userNamespaces: "allowed" },
  drives: [{ mountPoint: "/", filesystem: "ext4", options: ["rw", "relatime"], freeBytes: 200 * GB, holds: [] }],
  programs: { gamemoderun: "ok", mangohud: "ok", gamescope: "ok", protontricks: "ok", flatpak: "ok" },
  session: "wayland",
  displays: [{ connector: "DP-1", resolution: "2560x1440", hdr: true }],
  controllers: [],
  environment: [],
};

const desktopNvidia: Machine = {
  ...desktopAmd,
  device: { kind: "desktop", name: "Desktop with NVIDIA graphics" },
  os: { id: "fedora", name: "Fedora Linux 43", version: "43", family: "fedora", kernel: "6.17.1-300.fc43.x86_64" },
  gpus: [
    gpu({
      vendor: "nvidia",
      pciId: "10DE:2704",
      slot: "0000:09:00.0",
      name: "NVIDIA GeForce RTX 4080",
      driver: "nvidia",
    }),
  ],
  vulkan: vulkan(["nvidia", "nvidia"]),
};

const laptopHybrid: Machine = {
  ...desktopAmd,
  device: { kind: "laptop", name: "Laptop with Intel and NVIDIA graphics" },
  cpu: { name: "12th Gen Intel(R) Core(TM) i5-12500H", arch: "x86_64", threads: 16, level: 3 },
  memory: { totalMb: 15_700, swapMb: 8192 },
  gpus: [
    gpu({
      vendor: "intel",
      pciId: "8086:46A6",
      slot: "0000:00:02.0",
      name: "Intel Iris Xe Graphics",
      driver: "i915",
      integrated: true,
    }),
    gpu({
      vendor: "nvidia",
      pciId: "10DE:2520",
      slot: "0000:01:00.0",
      name: "NVIDIA GeForce RTX 3060 Mobile",
      driver: "nvidia",
      drivesDisplay: false,
    }),
  ],
  vulkan: vulkan(["intel", "intel"], ["nvidia", "nvidia"]),
  programs: { ...desktopAmd.programs, "prime-run": "ok" },
  displays: [{ connector: "eDP-1", resolution: "1920x1080", hdr: false }],
};

const deck = (name: string, apu: string, pciId: string, hdr: boolean): Machine => ({
  ...desktopAmd,
  device: { kind: "steam-deck", name },
  os: { id: "steamos", name: "SteamOS", version: "3.7.16", family: "steamos", kernel: "6.11.11-valve24-2-neptune" },
  cpu: { name: `AMD Custom APU ${apu}`, arch: "x86_64", threads: 8, level: 3 },
  memory: { totalMb: 14_800, swapMb: 8192 },
  gpus: [
    gpu({
      vendor: "amd",
      pciId,
      slot: "0000:04:00.0",
      name: `AMD Custom GPU ${apu}`,
      driver: "amdgpu",
      vramMb: 1024,
      integrated: true,
    }),
  ],
  limits: { ...desktopAmd.limits, maxMapCount: 2_147_483_642, ntsync: false },
  programs: {
    gamemoderun: "ok",
    mangohud: "ok",
    gamescope: "ok",
    flatpak: "ok",
    "com.github.Matoking.protontricks": "ok",
  },
  session: "gaming-mode",
  displays: [{ connector: "eDP-1", resolution: "800x1280", hdr }],
  controllers: [{ name: "Steam Deck", usbId: "28de:1205" }],
});

/** Healthy machines, by the name that FUNFA_FAKE_HARDWARE takes. */
export const PRESETS: ReadonlyMap<string, Machine> = new Map([
  ["steam-deck", deck("Steam Deck LCD", "0405", "1002:163F", false)],
  ["steam-deck-oled", deck("Steam Deck OLED", "0932", "1002:1435", true)],
  ["desktop-amd", desktopAmd],
  ["desktop-nvidia", desktopNvidia],
  ["laptop-hybrid", laptopHybrid],
]);
