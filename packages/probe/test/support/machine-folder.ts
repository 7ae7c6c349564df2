import { join } from "node:path";
import { put, scratch } from "../../../plan/test/support/scratch.ts";
import { elfFile } from "./pe-file.ts";

const OS_RELEASES = {
  arch: 'PRETTY_NAME="Arch Linux"\nID=arch\n',
  steamos: 'PRETTY_NAME="SteamOS"\nID=steamos\nID_LIKE=arch\nVERSION_ID=3.7.16\n',
  ubuntu: 'PRETTY_NAME="Ubuntu 24.04 LTS"\nID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\n',
  fedora: 'PRETTY_NAME="Fedora Linux 43"\nID=fedora\nVERSION_ID=43\n',
  bazzite: 'PRETTY_NAME="Bazzite"\nID=bazzite\nID_LIKE="fedora"\nVERSION_ID=43\n',
  opensuse: 'PRETTY_NAME="openSUSE Tumbleweed"\nID="opensuse-tumbleweed"\nID_LIKE="opensuse suse"\n',
};
const LIBRARY_FOLDERS = {
  ubuntu: { 64: "lib/x86_64-linux-gnu", 32: "lib/i386-linux-gnu" },
  fedora: { 64: "lib64", 32: "lib" },
  usual: { 64: "lib", 32: "lib32" },
};
const DRIVERS = {
  "1002": { module: "amdgpu", icd: "radeon", library: "libvulkan_radeon.so" },
  "8086": { module: "i915", icd: "intel", library: "libvulkan_intel.so" },
  "10DE": { module: "nvidia", icd: "nvidia", library: "libGLX_nvidia.so.0" },
};

const HEALTHY = {
  os: "arch" as keyof typeof OS_RELEASES,
  /** The firmware's vendor, product and board. */
  dmi: ["Example", "Tower", "Board"],
  /** PCI ids. The first drives the display, and two make a laptop. */
  gpus: ["1002:73BF"],
  vulkanVersion: "1.4.318",
  vulkanBits: [64, 32] as (32 | 64)[],
  threads: 16,
  openFiles: 524288,
  /** Under /proc/sys. */
  sysctl: {} as Record<string, number>,
  /** Mounted on top of an ext4 root. */
  mounts: [] as { at: string; filesystem: string; options?: string }[],
  programs: ["gamemoderun", "mangohud", "protontricks"],
  /** Further files, by their path under the folder. */
  files: {} as Record<string, string | Uint8Array>,
};

/** A folder for FUNFA_FAKE_HARDWARE: a healthy Arch desktop with an AMD card, but for `changes`. */
export function machineFolder(changes: Partial<typeof HEALTHY> = {}) {
  const machine = { ...HEALTHY, ...changes };
  const root = scratch();
  const write = (path: string, content: string | Uint8Array, mode?: number) => put(join(root, path), content, mode);
  const libraries = LIBRARY_FOLDERS[machine.os as keyof typeof LIBRARY_FOLDERS] ?? LIBRARY_FOLDERS.usual;

  write("etc/os-release", OS_RELEASES[machine.os]);
  for (const [index, file] of ["sys_vendor", "product_name", "board_name"].entries()) {
    write(`sys/class/dmi/id/${file}`, `${machine.dmi[index]}\n`);
  }
  for (const bits of [64, 32] as const) write(`usr/${libraries[bits]}/libvulkan.so.1`, elfFile(bits));
  for (const [index, pciId] of machine.gpus.entries()) {
    const { module, icd, library } = DRIVERS[pciId.slice(0, 4) as keyof typeof DRIVERS];
    const card = `sys/class/drm/card${index + 1}/device`;
    write(`${card}/uevent`, `DRIVER=${module}\nPCI_CLASS=30000\nPCI_ID=${pciId}\nPCI_SLOT_NAME=0000:0${index}:00.0\n`);
    write(`${card}/boot_vga`, index === 0 ? "1\n" : "0\n");
    if (module === "amdgpu") write(`${card}/mem_info_vram_total`, `${8 * 2 ** 30}\n`);
    if (module === "nvidia") write("sys/module/nvidia/version", "580.95.05\n");
    for (const bits of machine.vulkanBits) {
      const path = `/usr/${libraries[bits]}/${library}`;
      const [suffix, named] = module === "nvidia" ? ["", library] : [bits === 64 ? ".x86_64" : ".i686", path];
      const manifest = { ICD: { library_path: named, api_version: machine.vulkanVersion } };
      write(path, elfFile(bits));
      write(`usr/share/vulkan/icd.d/${icd}_icd${suffix}.json`, JSON.stringify(manifest));
    }
  }
  if (machine.gpus.length > 1) write("sys/class/power_supply/BAT0/type", "Battery\n");

  write("proc/cpuinfo", "processor\t: 0\nmodel name\t: Example CPU\nflags\t\t: sse4_2 avx2 bmi2 fma\n");
  write("sys/devices/system/cpu/online", `0-${machine.threads - 1}\n`);
  write("proc/meminfo", "MemTotal:       32768000 kB\nSwapTotal:       8388608 kB\n");
  write("proc/self/limits", `Max open files            1024                 ${machine.openFiles}      files\n`);
  const sysctl = { "kernel/osrelease": "6.17.1", "vm/max_map_count": 1048576, ...machine.sysctl };
  for (const [key, value] of Object.entries(sysctl)) write(`proc/sys/${key}`, `${value}\n`);
  const mounts = [{ at: "/", filesystem: "ext4" }, ...machine.mounts].map(
    ({ at, filesystem, options = "rw,relatime" }, index) =>
      `${index + 20} 1 8:${index} / ${at.replaceAll(" ", "\\040")} ${options} shared:1 - ${filesystem} /dev/sda rw\n`,
  );
  write("proc/self/mountinfo", mounts.join(""));
  for (const name of machine.programs) write(`usr/bin/${name}`, "#!/bin/sh\n", 0o755);
  for (const [path, content] of Object.entries(machine.files)) write(path, content);
  return root;
}
