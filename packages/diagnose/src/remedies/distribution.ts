import type { Gpu, Machine } from "@funfa/plan/machine";
import type { Step } from "@funfa/plan/step";
import type { Host } from "../facts.ts";
import { manual, paste } from "./steps.ts";

type Family = Machine["os"]["family"];
type Part = "loader" | "amd" | "intel" | "nvidia";

/** Each part's 64-bit and 32-bit packages. */
const VULKAN_PACKAGES: Partial<Record<Family, Record<Part, [string, string]>>> = {
  arch: {
    loader: ["vulkan-icd-loader", "lib32-vulkan-icd-loader"],
    amd: ["vulkan-radeon", "lib32-vulkan-radeon"],
    intel: ["vulkan-intel", "lib32-vulkan-intel"],
    nvidia: ["nvidia-utils", "lib32-nvidia-utils"],
  },
  debian: {
    loader: ["libvulkan1", "libvulkan1:i386"],
    amd: ["mesa-vulkan-drivers", "mesa-vulkan-drivers:i386"],
    intel: ["mesa-vulkan-drivers", "mesa-vulkan-drivers:i386"],
    nvidia: ["nvidia-driver nvidia-vulkan-icd", "nvidia-driver-libs:i386 nvidia-vulkan-icd:i386"],
  },
  fedora: {
    loader: ["vulkan-loader.x86_64", "vulkan-loader.i686"],
    amd: ["mesa-vulkan-drivers.x86_64", "mesa-vulkan-drivers.i686"],
    intel: ["mesa-vulkan-drivers.x86_64", "mesa-vulkan-drivers.i686"],
    nvidia: ["xorg-x11-drv-nvidia-libs.x86_64", "xorg-x11-drv-nvidia-libs.i686"],
  },
  suse: {
    loader: ["libvulkan1", "libvulkan1-32bit"],
    amd: ["libvulkan_radeon", "libvulkan_radeon-32bit"],
    intel: ["libvulkan_intel", "libvulkan_intel-32bit"],
    nvidia: ["nvidia-gl-G06", "nvidia-gl-G06-32bit"],
  },
};

const PACKAGE_MANAGERS: Partial<Record<Family, { install: string; reinstall: string; upgrade: string }>> = {
  arch: { install: "pacman -S --needed", reinstall: "pacman -S", upgrade: "pacman -Syu" },
  debian: { install: "apt install", reinstall: "apt install --reinstall", upgrade: "apt update && sudo apt upgrade" },
  fedora: { install: "dnf install", reinstall: "dnf reinstall", upgrade: "dnf upgrade --refresh" },
  suse: { install: "zypper install", reinstall: "zypper install --force", upgrade: "zypper update" },
};

const RESTART = "Then restart the computer.";

/** Ubuntu and its kin name NVIDIA's packages after the driver's series. */
const isUbuntu = ({ os }: Machine): boolean => os.family === "debian" && !["debian", "lmde", "mx"].includes(os.id);

/** The system is replaced as a whole, so packages cannot or should not be added to it. */
export const hasFixedRoot = ({ os }: Machine): boolean => os.family === "steamos" || os.family === "atomic";

/** Null where funfa knows no package manager. */
export function installCommand({ os }: Machine, packages: string, again = false): string | null {
  const manager = PACKAGE_MANAGERS[os.family];
  return manager ? paste(`sudo ${again ? manager.reinstall : manager.install} ${packages}`) : null;
}

function systemUpdate({ os }: Machine): string[] {
  if (os.family === "steamos") return ["Open Settings, then System, and install what Check For Updates finds."];
  if (os.family === "atomic") return [paste(os.id === "bazzite" ? "ujust update" : "rpm-ostree upgrade")];
  if (os.family === "nixos") return [paste("sudo nixos-rebuild switch --upgrade")];
  const manager = PACKAGE_MANAGERS[os.family];
  if (os.id === "opensuse-tumbleweed") return [paste("sudo zypper dup")];
  return manager ? [paste(`sudo ${manager.upgrade}`)] : ["Use your distribution's software manager."];
}

const FLATPAK_DRIVERS = [
  "A Flatpak has its own copy of the graphics driver, which must match the system's. Fetch it, then restart Steam:",
  paste("flatpak update"),
];

function vulkanPackages(machine: Machine, gpu: Gpu, only32: boolean): string | null {
  const table = VULKAN_PACKAGES[machine.os.family];
  if (!table || gpu.vendor === "other") return null;
  const series = Number.parseInt(gpu.driverVersion ?? "", 10);
  let driver = table[gpu.vendor];
  if (gpu.vendor === "nvidia" && isUbuntu(machine)) {
    if (!series) return null;
    driver = [`libnvidia-gl-${series}`, `libnvidia-gl-${series}:i386`];
  }
  return [driver, table.loader].flatMap((pair) => (only32 ? pair[1] : pair)).join(" ");
}

function vulkanInstructions({ machine, packaging }: Host, gpu: Gpu, only32: boolean, again: boolean): string[] {
  const { family, name } = machine.os;
  const what = only32 ? "32-bit Vulkan driver" : "Vulkan driver";
  if (packaging === "flatpak") return FLATPAK_DRIVERS;
  if (hasFixedRoot(machine)) {
    return [
      `${name} comes with its ${what}, and restores it with each new release.`,
      ...systemUpdate(machine),
      RESTART,
    ];
  }
  if (family === "nixos") {
    return [
      "Add this to /etc/nixos/configuration.nix, and rebuild:",
      paste("hardware.graphics = { enable = true; enable32Bit = true; };"),
      paste("sudo nixos-rebuild switch"),
    ];
  }
  const packages = vulkanPackages(machine, gpu, only32);
  const command = packages && installCommand(machine, packages, again);
  if (!command) {
    if (isUbuntu(machine) && gpu.vendor === "nvidia") return [paste("sudo ubuntu-drivers install"), RESTART];
    return [`Install the ${what} for your ${gpu.name} and the Vulkan loader, 32-bit packages included.`];
  }
  const enable32 =
    family === "debian"
      ? ["In a terminal, allow 32-bit packages:", paste("sudo dpkg --add-architecture i386 && sudo apt update")]
      : [];
  const source =
    family === "arch"
      ? ["If the lib32 packages are not found, enable [multilib] in /etc/pacman.conf first."]
      : family === "fedora" && gpu.vendor === "nvidia"
        ? ["NVIDIA's packages come from RPM Fusion's nonfree repository."]
        : [];
  const lead = `Install the packages that let Windows games draw on your graphics card (its ${what}):`;
  return [...enable32, lead, command, ...source, RESTART];
}

/** `again`: the files are there, and do not work. */
export const installVulkan = (host: Host, gpu: Gpu, { only32 = false, again = false } = {}): Step =>
  manual(
    `${again ? "Repair" : "Install"} the ${only32 ? "32-bit " : ""}Vulkan driver`,
    "Proton draws Windows games through Vulkan.",
    ...vulkanInstructions(host, gpu, only32, again),
  );

export function updateDriver({ machine, packaging }: Host, gpu: Gpu | undefined, why: string, ...more: string[]): Step {
  const nvidia = gpu?.vendor === "nvidia";
  const commands = nvidia && isUbuntu(machine) ? [paste("sudo ubuntu-drivers install")] : systemUpdate(machine);
  const slow = machine.os.family === "debian" && !(nvidia && isUbuntu(machine));
  return manual(
    "Update the graphics driver",
    why,
    `Update the graphics driver${nvidia ? "" : " (Mesa)"}, which comes with the system.`,
    ...commands,
    ...(slow ? [`If that brings none, move to a later release of ${machine.os.name}.`] : []),
    RESTART,
    ...(packaging === "flatpak" ? FLATPAK_DRIVERS : []),
    ...more,
  );
}

/** Sets a kernel setting now and for every later start. /etc is writable on SteamOS and atomic systems too. */
export function sysctl({ os }: Machine, name: string, value: number): string[] {
  if (os.family === "nixos") {
    return [
      "Add this to /etc/nixos/configuration.nix, and rebuild:",
      paste(`boot.kernel.sysctl."${name}" = ${value};`),
      "To try it first, until the next restart:",
      paste(`sudo sysctl -w ${name}=${value}`),
    ];
  }
  const file = `/etc/sysctl.d/99-${name.replace(/[._]/g, "-")}.conf`;
  return ["In a terminal, run:", paste(`echo '${name} = ${value}' | sudo tee ${file}`), paste("sudo sysctl --system")];
}

/** Adds words to the kernel's command line. */
export function kernelArguments({ os }: Machine, words: string): string[] {
  if (os.family === "atomic") {
    return [paste(`rpm-ostree kargs ${words.replace(/\S+/g, "--append=$&")}`), RESTART];
  }
  if (os.family === "fedora") return [paste(`sudo grubby --update-kernel=ALL --args='${words}'`), RESTART];
  if (os.family === "nixos") {
    const setting = paste(`boot.kernelParams = [ ${words.replace(/\S+/g, '"$&"')} ];`);
    return ["Add this to /etc/nixos/configuration.nix, and rebuild:", setting, RESTART];
  }
  const grub = os.family === "suse" ? "grub2" : "grub";
  return [
    "Add this to the kernel's options (with GRUB, to GRUB_CMDLINE_LINUX_DEFAULT in /etc/default/grub):",
    paste(words),
    "With GRUB, then run:",
    paste(`sudo ${grub}-mkconfig -o /boot/${grub}/grub.cfg`),
    RESTART,
  ];
}

/** How to find where the session sets a variable, so that the player can take it out. */
export const unsetVariable = (name: string): Step =>
  manual(
    `Remove ${name} from your session`,
    "Every game inherits it.",
    `Find the file that sets ${name}:`,
    paste(
      `grep -rs ${name} /etc/environment /etc/profile.d ~/.config/environment.d ~/.profile ~/.bash_profile ~/.bashrc`,
    ),
    "Delete that line, then log out and in again.",
  );
