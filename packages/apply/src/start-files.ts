import { basename } from "node:path";
import { readStart } from "@funfa/files/read";
import { foldCase } from "@funfa/gate/fold-case";
import { sourcedBy } from "@funfa/gate/loaded-files";
import { programKind } from "@funfa/gate/program-code";
import { realPathOrSame } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";
import type { Workshop } from "./applier.ts";

/** The files that run when the game starts, whatever their names and bytes. */
export interface StartFiles {
  includes(path: string): boolean;
  /** Throws for a start script that alone shows other files to be code: with it away, they could be edited. */
  refuseDisplacing(path: string): void;
}

export function startFiles({ game, launchers }: Workshop): StartFiles {
  const { executable } = launchers.setup(game);
  const start = executable?.startsWith("/") ? realPathOrSame(executable) : null;
  const isStart = (path: string): boolean => start !== null && foldCase(path) === foldCase(start);
  const isScript = start !== null && (start.endsWith(".sh") || readStart(start, 2)?.toString() === "#!");
  const sourced = sourcedBy((isScript && readStart(start, MB)?.toString()) || "").filter(
    (name) => !programKind(name, new Uint8Array()),
  );
  return {
    includes: (path) => isStart(path) || sourced.includes(basename(path)),
    refuseDisplacing(path) {
      if (!isStart(path) || sourced.length === 0) return;
      throw new FunfaError(
        "refused",
        `${path} starts the game and runs ${sourced[0]}, so no plan may move or change it.`,
      );
    },
  };
}
