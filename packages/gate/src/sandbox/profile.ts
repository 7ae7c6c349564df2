import { existsSync, readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin, type Places } from "@funfa/plan/places";
import { GB, MB } from "@funfa/plan/units";
import { realPathOrSame } from "../real-path.ts";
import type { Mount, SandboxJob } from "../sandbox.ts";

const words = (text: string): string[] => text.split(/\s+/);

const PROGRAMS = words("/usr /bin /sbin /lib /lib32 /lib64");
const ETC = words(`os-release lsb-release debian_version arch-release fedora-release alternatives ld.so.cache
  ld.so.conf ld.so.conf.d vulkan glvnd drirc modprobe.d sysctl.conf sysctl.d security/limits.conf security/limits.d`);
/** Not `firmware` (EFI variables) or `fs` (the names of running programs). */
const SYS = words("block bus class dev devices module power kernel/mm");
/** Single files and no procfs: its `mountinfo` would spell out the player's home folder and account. */
const PROC = words(`cpuinfo meminfo version loadavg uptime modules filesystems swaps driver/nvidia/version sys/vm
  sys/fs/file-max sys/kernel/osrelease sys/kernel/split_lock_mitigate`);

const PRLIMIT = "/usr/bin/prlimit";

/** A FIFO or socket can be written to through a read-only mount, so each is covered, as is a folder we cannot list. */
function coverChannels(from: string, to: string): string[] {
  try {
    return readdirSync(from, { withFileTypes: true }).flatMap((entry) => {
      if (entry.isFile() || entry.isSymbolicLink()) return [];
      if (entry.isDirectory()) return coverChannels(join(from, entry.name), join(to, entry.name));
      return ["--ro-bind", "/dev/null", join(to, entry.name)];
    });
  } catch (cause) {
    return (cause as NodeJS.ErrnoException).code === "ENOENT" ? [] : coverFolder(to);
  }
}

const coverFolder = (path: string): string[] => ["--tmpfs", path, "--remount-ro", path];

/** Covers the home folder and the folders that hold keys, should a mount happen to contain one. */
function coverPrivate(places: Places, { from, to }: Mount): string[] {
  const source = realPathOrSame(from);
  const inside = [places.home, places.config, places.state, places.pi]
    .map(realPathOrSame)
    .filter((folder) => isWithin(folder, source) && existsSync(folder));
  return inside
    .filter((folder) => !inside.some((other) => other !== folder && isWithin(folder, other)))
    .flatMap((folder) => coverFolder(join(to, relative(source, folder))));
}

function bind(places: Places, mount: Mount): string[] {
  const source = statSync(mount.from);
  if (!source.isFile() && !source.isDirectory()) return [];
  const covers = source.isFile() ? [] : [...coverChannels(mount.from, mount.to), ...coverPrivate(places, mount)];
  return [mount.writable ? "--bind" : "--ro-bind", mount.from, mount.to, ...covers];
}

function limits(job: SandboxJob): string[] {
  if (!existsSync(PRLIMIT)) return [];
  const fileSize = job.fileBytes === undefined ? [] : [`--fsize=${job.fileBytes}`];
  return [PRLIMIT, "--core=0", "--nproc=256", `--data=${2 * GB}`, ...fileSize, "--"];
}

/** bubblewrap's arguments. The root starts empty, so whatever is not listed here does not exist inside. */
export function profile(places: Places, job: SandboxJob, filterDescriptor: number): string[] {
  const ifPresent = (from: string, to: string): string[] => ["--ro-bind-try", from, to];
  return [
    ...words("--unshare-all --die-with-parent --new-session --cap-drop ALL --hostname sandbox"),
    ...words(`--seccomp ${filterDescriptor} --clearenv --setenv PATH /usr/bin:/bin:/usr/sbin:/sbin`),
    ...PROGRAMS.flatMap((path) => ifPresent(path, path)),
    ...coverPrivate(places, { from: "/usr", to: "/usr" }),
    ...ETC.flatMap((name) => ifPresent(`/etc/${name}`, `/etc/${name}`)),
    ...(job.sys === null ? [] : SYS).flatMap((name) => ifPresent(join(job.sys ?? "/sys", name), `/sys/${name}`)),
    ...PROC.flatMap((name) => ifPresent(`/proc/${name}`, `/proc/${name}`)),
    ...words(`--dev /dev --remount-ro /dev --size ${64 * MB} --tmpfs /tmp`),
    ...job.mounts.flatMap((mount) => bind(places, mount)),
    ...["--remount-ro", "/", "--chdir", job.cwd, "--"],
    ...limits(job),
    ...job.argv,
  ];
}
