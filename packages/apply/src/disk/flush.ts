import { syncFolder as flushOne } from "@funfa/gate/replace-file";
import { isSpecial, statOf } from "./entry.ts";

/** Past this many paths, syncing their whole filesystem once is quicker. */
const MANY = 64;

/** Makes files and folders survive a power cut. Whatever else is named, or is gone, is passed over. */
export function flush(paths: readonly string[]): void {
  const present = [...new Set(paths)].flatMap((path) => {
    const stats = statOf(path);
    return stats && !stats.isSymbolicLink() && !isSpecial(stats) ? [{ path, device: stats.dev }] : [];
  });
  for (const onDrive of Map.groupBy(present, ({ device }) => device).values()) {
    if (onDrive.length > MANY && flushFilesystem(onDrive[0]?.path ?? "")) continue;
    for (const { path } of onDrive) flushOne(path);
  }
}

function flushFilesystem(path: string): boolean {
  const sync = Bun.which("sync", { PATH: "/usr/bin:/bin" });
  return sync !== null && Bun.spawnSync([sync, "-f", path], { env: {}, stdout: "ignore", stderr: "ignore" }).success;
}
