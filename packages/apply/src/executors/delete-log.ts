import { basename, dirname, join } from "node:path";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import { formatBytes } from "@funfa/plan/units";
import { Effect } from "effect";
import { statOf } from "../disk/entry.ts";
import type { Executor } from "../executor.ts";

/** The log is the player's data like any other file, so it is moved to the backups. */
export const deleteLog: Executor<"delete_log"> = (_step, { game, launchers, run }, changes) =>
  Effect.sync(() => {
    const { logs, logId } = launchers.setup(game);
    const present = logs
      .filter(({ kind, path }) => kind === "proton" && basename(path) === `steam-${logId}.log`)
      .map(({ path }) => join(realPath(dirname(path)), basename(path)))
      .filter((path) => statOf(path));
    let bytes = 0;
    for (const path of new Set(present)) {
      const stats = statOf(path);
      if (!stats?.isFile())
        throw new FunfaError("refused", `${path} is not an ordinary file, so funfa leaves it alone.`);
      bytes += stats.size;
      changes.setAside(path);
    }
    if (present.length === 0) return { status: "applied", detail: "There was no log." };
    const detail = `The log was moved to funfa's backups, where it still takes up ${formatBytes(bytes)}. To delete it for good: funfa history ${run} --prune`;
    return { status: "applied", detail };
  });
