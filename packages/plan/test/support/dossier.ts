import { NO_COMMUNITY } from "../../src/community.ts";
import type { Dossier } from "../../src/dossier.ts";
import type { GameFolder, Prefix } from "../../src/evidence.ts";
import type { CompatTool, Game, Setup } from "../../src/game.ts";
import type { Gpu, Machine } from "../../src/machine.ts";
import { GB } from "../../src/units.ts";

export const NOW = Date.UTC(2026, 8, 1, 12);
export const STEAM = "/home/player/.local/share/Steam";
export const FOLDER = `${STEAM}/steamapps/common/Example Game`;
export const PREFIX = `${STEAM}/steamapps/compatdata/4000000/pfx`;

export const valveProton = (major: number): CompatTool => ({
  name: `proton_${major}`,
  displayName: `Proton ${major}.0`,
  family: "valve",
  version: [major, 0],
  folder: `${STEAM}/steamapps/common/Proton ${major}.0`,
  runtimeAppId: "1628350",
});

export const geProton = (major: number, minor: number): CompatTool => ({
  name: `GE-Proton${major}-${minor}`,
  displayName: `GE-Proton${major}-${minor}`,
  family: "GE-Proton",
  version: [major, minor],
  folder: `${STEAM}/compatibilitytools.d/GE-Proton${major}-${minor}`,
  runtimeAppId: "1628350",
});

export const aGpu = (changes: Partial<Gpu> = {}): Gpu => ({
  vendor: "amd",
  pciId: "1002:73BF",
  slot: "0000:03:00.0",
  name: "Radeon RX 6800",
  driver: "amdgpu",
  driverVersion: null,
  vramMb: 16384,
  integrated: false,
  drivesDisplay: true,
  ...changes,
});

export const aMachine = (changes: Partial<Machine> = {}): Machine => ({
  faked: null,
  device: { kind: "desktop", name: "Desktop" },
  os: { id: "arch", name: "Arch Linux", version: null, family: "arch", kernel: "6.16.0" },
  cpu: { name: "AMD Ryzen 7 5800X", arch: "x86_64", threads: 16, level: 3 },
  memory: { totalMb: 32768, swapMb: 8192 },
  gpus: [aGpu()],
  vulkan: {
    loaderBits: [32, 64],
    drivers: [{ name: "radeon", vendor: "amd", software: false, apiVersion: "1.4.318", bits: [32, 64] }],
  },
  limits: { maxMapCount: 1048576, openFiles: 524288, ntsync: true, userNamespaces: "allowed" },
  drives: [{ mountPoint: "/", filesystem: "ext4", options: ["rw"], freeBytes: 200 * GB, holds: [STEAM] }],
  programs: { gamemoderun: "ok", mangohud: "ok", gamescope: "ok", protontricks: "ok" },
  session: "wayland",
  displays: [{ connector: "DP-1", resolution: "2560x1440", hdr: null }],
  controllers: [],
  environment: [],
  ...changes,
});

export const aGame = (changes: Partial<Game> = {}): Game => ({
  id: "4000000",
  name: "Example Game",
  launcher: "steam",
  installed: true,
  lastPlayed: null,
  build: "windows",
  proton: "proton_10",
  forcedProton: "",
  launchOptions: "",
  folder: FOLDER,
  prefix: PREFIX,
  ...changes,
});

export const aSetup = (changes: Partial<Setup> = {}): Setup => ({
  packaging: "native",
  root: STEAM,
  library: STEAM,
  unmountedLibrary: null,
  unreadable: [],
  logId: "4000000",
  executable: `${FOLDER}/Game.exe`,
  builds: { windows: 20 * GB },
  state: [],
  prefixes: [PREFIX],
  prefixSharedWith: [],
  tools: [valveProton(10), valveProton(9)],
  toolsFolder: `${STEAM}/compatibilitytools.d`,
  runtimes: [
    {
      appId: "1628350",
      name: "Steam Linux Runtime 3.0 (sniper)",
      folder: `${STEAM}/steamapps/common/SteamLinuxRuntime_sniper`,
      damage: [],
    },
  ],
  steamInput: "default",
  ratings: [],
  logs: [],
  ...changes,
});

export const aFolder = (changes: Partial<GameFolder> = {}): GameFolder => ({
  programs: [{ path: "Game.exe", bits: 64, imports: ["kernel32.dll"], dotnet: false }],
  executableMissing: false,
  engine: null,
  antiCheat: [],
  proxyDlls: [],
  modLoaders: [],
  dlls: [],
  settingsFiles: [],
  looseLibraries: [],
  denuvo: null,
  ...changes,
});

export const aPrefix = (changes: Partial<Prefix> = {}): Prefix => ({
  path: PREFIX,
  version: "10.1000-105",
  verbs: [],
  dllOverrides: {},
  windowsVersion: null,
  damage: [],
  ownedByOther: false,
  publisherLaunchers: [],
  settingsFiles: [],
  newestSave: null,
  ...changes,
});

type Merged = "game" | "machine" | "community" | "setup" | "folder";
export type DossierChanges = Partial<Omit<Dossier, Merged>> & { [Part in Merged]?: Partial<Dossier[Part]> };

/** A healthy Windows game on an AMD desktop. Changes to game, machine, community, setup and folder are merged in. */
export const aDossier = ({ game, machine, community, setup, folder, ...rest }: DossierChanges = {}): Dossier => ({
  now: NOW,
  game: aGame(game),
  setup: setup === null ? null : aSetup(setup),
  machine: aMachine(machine),
  problem: null,
  community: { ...NO_COMMUNITY, ...community },
  sources: [],
  history: [],
  folder: folder === null ? null : aFolder(folder),
  prefixes: [aPrefix()],
  logs: [],
  protonBuilds: [],
  protonfix: null,
  nativeSaves: [],
  ...rest,
});
