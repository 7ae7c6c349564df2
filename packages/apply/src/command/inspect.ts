import type { Stats } from "node:fs";
import { join } from "node:path";
import { namesIn } from "@funfa/files/paths";
import { FunfaError } from "@funfa/plan/error";
import type { Workshop } from "../applier.ts";
import { differences } from "../disk/differences.ts";
import { isSpecial, statOf } from "../disk/entry.ts";
import { listTree } from "../disk/listing.ts";
import type { Move } from "../executor.ts";
import { programCheck } from "../program-check.ts";
import { startFiles } from "../start-files.ts";
import type { StagedCopy } from "./staged-copy.ts";

const refusal = (what: string): FunfaError => new FunfaError("refused", `The command ${what}, so nothing was changed.`);

function isUntouched(before: Stats | undefined, after: Stats | undefined): boolean {
  if (!before || !after || before.ino !== after.ino || before.mode !== after.mode) return false;
  return before.isDirectory() || (before.size === after.size && before.mtimeMs === after.mtimeMs);
}

/** What a command did to its staged copy, as moves to commit. Throws if the floor forbids any of it. */
export function inspect(copy: StagedCopy, workshop: Workshop): Move[] {
  const { real, inside, staged, initial, originals } = copy;
  const result = listTree(staged);
  for (const path of new Set([...initial.keys(), ...result.keys()])) {
    const stats = result.get(path);
    if (!copy.isWritable(path) || copy.isHidden(path)) {
      if (isUntouched(initial.get(path), stats)) continue;
      const isLink = statOf(join(real, path))?.isSymbolicLink();
      throw refusal(`changed ${join(inside, path)}, which is ${isLink ? "a link" : "not in its writes"}`);
    }
    if (stats && (isSpecial(stats) || (stats.isFile() && stats.nlink > 1))) {
      throw refusal(`left ${join(inside, path)}, which is not an ordinary file`);
    }
  }
  const written = new Map([...result].filter(([path]) => copy.isWritable(path)));
  for (const path of new Set([...originals.keys(), ...written.keys()])) {
    const [then, now] = [originals.get(path), statOf(join(real, path))];
    if ((then || now) && !isUntouched(then, now)) {
      throw new FunfaError("failed", `${join(real, path)} changed while the command ran, so funfa left it alone.`);
    }
  }

  const start = startFiles(workshop);
  const checkProgram = programCheck(workshop, start);
  return differences(real, originals, staged, written).map(({ path: changed, before, after }): Move => {
    const [path, from] = [join(real, changed), join(staged, changed)];
    if (before?.type === "link" || after?.type === "link")
      throw refusal(`made or changed the link ${join(inside, changed)}`);
    if (workshop.gate.resolveWritable(path) !== path) throw refusal(`wrote to ${join(inside, changed)} through a link`);
    const unseen =
      before?.type === "folder" &&
      after?.type !== "folder" &&
      namesIn(path).find((name) => !originals.has(join(changed, name)));
    if (unseen)
      throw refusal(
        `removed ${join(inside, changed)}, which holds ${unseen}, hidden from commands as a possible login`,
      );
    if (!after) start.refuseDisplacing(path);
    if (!after) return { path, staged: null };
    // A folder stays open to its owner, or undo could not work in it.
    return {
      path,
      staged: from,
      mode: after.type === "file" ? checkProgram(path, from) : (after.mode & 0o777) | 0o700,
    };
  });
}
