import { type Static, type TSchema, Type } from "@sinclair/typebox";
import { OneOf } from "./one-of.ts";

const Maybe = <T extends TSchema>(schema: T) => Type.Union([schema, Type.Null()]);
const Vendor = OneOf(["amd", "nvidia", "intel", "other"]);

const Gpu = Type.Object({
  vendor: Vendor,
  /** Upper case, as in "1002:73BF". */
  pciId: Type.String(),
  slot: Maybe(Type.String()),
  name: Type.String(),
  /** The kernel driver: amdgpu, radeon, nvidia, nouveau, i915, xe. */
  driver: Maybe(Type.String()),
  driverVersion: Maybe(Type.String()),
  vramMb: Maybe(Type.Number()),
  integrated: Type.Boolean(),
  drivesDisplay: Type.Boolean(),
});

const VulkanDriver = Type.Object({
  /** From the manifest's name: radeon, nvidia, intel, lvp. */
  name: Type.String(),
  vendor: Vendor,
  software: Type.Boolean(),
  apiVersion: Maybe(Type.String()),
  /** The word sizes whose library really exists. */
  bits: Type.Array(Type.Number()),
});

const Drive = Type.Object({
  mountPoint: Type.String(),
  filesystem: Type.String(),
  options: Type.Array(Type.String()),
  freeBytes: Maybe(Type.Number()),
  /** The libraries and other folders of interest that lie on it. */
  holds: Type.Array(Type.String()),
});

/** A null means that funfa could not tell, which is never evidence of a fault. */
export const MachineSchema = Type.Object({
  /** The value of FUNFA_FAKE_HARDWARE, when it stands in for the machine. */
  faked: Maybe(Type.String()),
  device: Type.Object({
    kind: OneOf(["steam-deck", "handheld", "laptop", "desktop", "unknown"]),
    name: Type.String(),
  }),
  os: Type.Object({
    id: Type.String(),
    name: Type.String(),
    version: Maybe(Type.String()),
    /** Decides the package manager. `atomic` is Bazzite and its kin, whose root is read-only like SteamOS's. */
    family: OneOf(["steamos", "atomic", "arch", "debian", "fedora", "suse", "nixos", "other"]),
    kernel: Maybe(Type.String()),
  }),
  cpu: Type.Object({
    name: Type.String(),
    arch: OneOf(["x86_64", "aarch64"]),
    threads: Maybe(Type.Number()),
    /** The x86-64 micro-architecture level, 1 to 4. */
    level: Maybe(Type.Number()),
  }),
  memory: Type.Object({ totalMb: Maybe(Type.Number()), swapMb: Maybe(Type.Number()) }),
  gpus: Type.Array(Gpu),
  vulkan: Maybe(
    Type.Object({
      loaderBits: Type.Array(Type.Number()),
      drivers: Type.Array(VulkanDriver),
      /** Why some of its files could not be read, a sentence each. Games cannot read them either. */
      faults: Type.Optional(Type.Array(Type.String())),
    }),
  ),
  limits: Type.Object({
    maxMapCount: Maybe(Type.Number()),
    /** The hard limit. */
    openFiles: Maybe(Type.Number()),
    ntsync: Type.Boolean(),
    userNamespaces: OneOf(["allowed", "apparmor", "clone-disabled", "none-allowed"]),
  }),
  drives: Type.Array(Drive),
  /** Helpers by name (wrappers, protontricks, Decky plugins' scripts, Flatpak ids). A name that is absent is missing. */
  programs: Type.Record(Type.String(), OneOf(["ok", "not-executable"])),
  /** Where the player plays, which on SteamOS is not the session that funfa runs in. */
  session: OneOf(["gaming-mode", "wayland", "x11", "unknown"]),
  displays: Type.Array(
    Type.Object({ connector: Type.String(), resolution: Maybe(Type.String()), hdr: Maybe(Type.Boolean()) }),
  ),
  controllers: Type.Array(Type.Object({ name: Type.String(), usbId: Type.String() })),
  /** Variables of the session that games inherit and that can break them. Never a secret. */
  environment: Type.Array(Type.Object({ name: Type.String(), value: Type.String(), namesMissingFile: Type.Boolean() })),
});

export type Machine = Static<typeof MachineSchema>;
export type Gpu = Static<typeof Gpu>;
export type GpuVendor = Static<typeof Vendor>;
export type VulkanDriver = Static<typeof VulkanDriver>;
export type Drive = Static<typeof Drive>;
