import { dirname, join, resolve } from "node:path";
import { attempt } from "@funfa/files/paths";
import type { GpuVendor, Machine, VulkanDriver } from "@funfa/plan/machine";
import type { Places } from "@funfa/plan/places";
import { ELF_HEADER_BYTES, elfBits } from "../program-file.ts";
import type { SystemFiles } from "./system-files.ts";

const MANIFEST_ROOTS = [
  "/etc/xdg",
  "/etc",
  "/usr/local/share",
  "/usr/share",
  "/run/opengl-driver/share",
  "/run/opengl-driver-32/share",
];
/** What the dynamic linker's `$LIB` stands for, on one distribution or another. */
const LIB_NAMES = ["lib/x86_64-linux-gnu", "lib/i386-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib32", "lib"];
const VENDORS: [RegExp, GpuVendor][] = [
  [/radeon|amd/, "amd"],
  [/nvidia|nouveau/, "nvidia"],
  [/intel/, "intel"],
];

function libraryFolders(files: SystemFiles): string[] {
  const configured = files
    .list("/etc/ld.so.conf.d")
    .flatMap((name) => files.text(`/etc/ld.so.conf.d/${name}`)?.match(/^\/\S+/gm) ?? []);
  const usual = [...LIB_NAMES.map((lib) => `/usr/${lib}`), "/run/opengl-driver/lib", "/run/opengl-driver-32/lib"];
  return [...new Set([...usual, ...configured])].filter((folder) => files.stat(folder));
}

/** Null where the system's libraries cannot be seen: on another OS, or from inside a Flatpak. */
export function readVulkan(files: SystemFiles, places: Places, os: Machine["os"]): Machine["vulkan"] {
  const folders = libraryFolders(files);
  // A manifest's name does not tell its word size: NVIDIA has one manifest, with a bare library name, for both.
  const bitsOf = (library: string, manifest = ""): number[] => {
    const paths = library.includes("/")
      ? new Set(LIB_NAMES.map((lib) => resolve(dirname(manifest), library.replace(/\$\{?LIB\}?/, lib))))
      : folders.map((folder) => join(folder, library));
    return [...paths].flatMap((path) => elfBits(files.bytes(path, ELF_HEADER_BYTES)) ?? []);
  };
  const distinct = (bits: number[]): number[] => [64, 32].filter((size) => bits.includes(size));

  const drivers = new Map<string, VulkanDriver>();
  const faults = [...folders, ...MANIFEST_ROOTS.map((root) => `${root}/vulkan/icd.d`)].flatMap(
    (folder) => files.obstacle(folder) ?? [],
  );
  for (const root of [places.configHome, places.dataHome, ...MANIFEST_ROOTS]) {
    for (const file of files.list(`${root}/vulkan/icd.d`).filter((name) => name.endsWith(".json"))) {
      const manifest = `${root}/vulkan/icd.d/${file}`;
      const icd = attempt(() => JSON.parse(files.text(manifest) ?? "").ICD);
      if (typeof icd?.library_path !== "string") {
        faults.push(files.obstacle(manifest) ?? `Could not read ${manifest}: it is damaged, and names no driver.`);
        continue;
      }
      const name = file.replace(/(_icd|\.).*/, "");
      const known = drivers.get(name);
      const bits = bitsOf(icd.library_path, manifest);
      const version = typeof icd.api_version === "string" ? icd.api_version : null;
      drivers.set(name, {
        name,
        vendor: VENDORS.find(([pattern]) => pattern.test(name))?.[1] ?? "other",
        software: /lvp|swiftshader/.test(name),
        apiVersion: known?.bits.length ? known.apiVersion : version,
        bits: distinct([...(known?.bits ?? []), ...bits]),
      });
    }
  }

  const found = [...drivers.values()];
  const unseen = found.length === 0 && (os.id === "unknown" || !files.stat("/usr"));
  if (unseen || files.stat("/.flatpak-info")) return null;
  // NixOS has no shared loader: Steam's package brings its own.
  return {
    loaderBits: os.family === "nixos" ? [64, 32] : distinct(bitsOf("libvulkan.so.1")),
    drivers: found,
    ...(faults.length > 0 && { faults }),
  };
}
