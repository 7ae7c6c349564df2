import type { Machine } from "@funfa/plan/machine";
import { MB } from "@funfa/plan/units";
import { fieldsOf, type SystemFiles } from "./system-files.ts";

/** The telling flags of x86-64 levels 2, 3 and 4. */
const LEVEL_FLAGS = [["sse4_2"], ["avx2", "bmi2", "fma"], ["avx512f", "avx512bw", "avx512dq", "avx512vl"]];

function countThreads(files: SystemFiles): number | null {
  const online = [...(files.text("/sys/devices/system/cpu/online") ?? "").matchAll(/(\d{1,5})(?:-(\d{1,5}))?/g)];
  const threads = online.reduce((sum, [, first, last = first]) => sum + Number(last) - Number(first) + 1, 0);
  return threads > 0 ? threads : (files.text("/proc/cpuinfo", MB)?.match(/^processor\b/gm)?.length ?? null);
}

export function readCpu(files: SystemFiles): Machine["cpu"] {
  // The first core's entry is enough, and the kernel writes the file only as far as it is read.
  const fields = fieldsOf(files.text("/proc/cpuinfo", 4096), ":");
  const flags = new Set(fields.get("flags")?.split(" "));
  const lacking = LEVEL_FLAGS.findIndex((needed) => !needed.every((flag) => flags.has(flag)));
  const isArm = fields.size > 0 ? fields.has("CPU implementer") : process.arch === "arm64";
  return {
    name: fields.get("model name") ?? "Unknown processor",
    arch: isArm ? "aarch64" : "x86_64",
    threads: countThreads(files),
    level: flags.size === 0 ? null : lacking < 0 ? 4 : lacking + 1,
  };
}

export function readMemory(files: SystemFiles): Machine["memory"] {
  const fields = fieldsOf(files.text("/proc/meminfo"), ":");
  const megabytes = (name: string): number | null => {
    const kilobytes = Number.parseInt(fields.get(name) ?? "", 10);
    return Number.isFinite(kilobytes) ? Math.round(kilobytes / 1024) : null;
  };
  return { totalMb: megabytes("MemTotal"), swapMb: megabytes("SwapTotal") };
}

function userNamespaces(files: SystemFiles): Machine["limits"]["userNamespaces"] {
  if (files.number("/proc/sys/user/max_user_namespaces") === 0) return "none-allowed";
  if (files.number("/proc/sys/kernel/unprivileged_userns_clone") === 0) return "clone-disabled";
  return files.number("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") === 1 ? "apparmor" : "allowed";
}

export function readLimits(files: SystemFiles): Machine["limits"] {
  const hardLimit = files.text("/proc/self/limits")?.match(/^Max open files +\w+ +(\d{1,15})/m)?.[1];
  return {
    maxMapCount: files.number("/proc/sys/vm/max_map_count"),
    openFiles: hardLimit ? Number(hardLimit) : null,
    ntsync: files.stat("/dev/ntsync") !== null,
    userNamespaces: userNamespaces(files),
  };
}
