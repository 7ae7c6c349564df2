import type { Machine } from "@funfa/plan/machine";
import { fieldsOf, type SystemFiles } from "./system-files.ts";

type Os = Machine["os"];

/** In order: Bazzite also calls itself like Fedora, and SteamOS like Arch. */
const FAMILIES: [Os["family"], RegExp][] = [
  ["steamos", /^steamos$/],
  ["atomic", /^(bazzite|chimeraos|bluefin|aurora|aeon|kalpa|opensuse-(microos|aeon|kalpa))$/],
  ["nixos", /^nixos$/],
  ["arch", /^(arch|archlinux|cachyos|manjaro|endeavouros|garuda|artix)$/],
  ["debian", /^(debian|ubuntu|linuxmint|pop)$/],
  ["fedora", /^(fedora|nobara|rhel)$/],
  ["suse", /suse/],
];

export interface OsRelease {
  os: Os;
  /** The system starts into Steam's Gaming Mode, wherever funfa itself runs. */
  bootsIntoSteam: boolean;
}

export function readOs(files: SystemFiles): OsRelease {
  // Inside a Flatpak or a toolbox, /etc describes the container.
  const text = files.text("/run/host/os-release") ?? files.text("/etc/os-release") ?? files.text("/usr/lib/os-release");
  const fields = fieldsOf(text, "=");
  const field = (name: string): string => fields.get(name)?.replace(/^["']|["']$/g, "") ?? "";
  const id = field("ID").toLowerCase() || "unknown";
  const kin = [id, ...field("ID_LIKE").toLowerCase().split(" ")];
  const imageBased = fields.has("OSTREE_VERSION") || files.stat("/run/ostree-booted") !== null;
  const [family] = kin.flatMap((name) => FAMILIES.filter(([, ids]) => ids.test(name)).map(([found]) => found));
  return {
    os: {
      id,
      name: field("PRETTY_NAME") || field("NAME") || "Unknown system",
      version: /^\d/.test(field("VERSION_ID")) ? field("VERSION_ID") : null,
      family: imageBased ? "atomic" : (family ?? "other"),
      kernel: files.text("/proc/sys/kernel/osrelease", 256),
    },
    bootsIntoSteam: family === "steamos" || id === "chimeraos" || /deck|ally/.test(field("VARIANT_ID")),
  };
}
