import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { holdsLogin } from "@funfa/gate/logins";
import { realPath } from "@funfa/gate/real-path";
import type { Mount } from "@funfa/gate/sandbox";
import { FunfaError } from "@funfa/plan/error";
import { isWithin } from "@funfa/plan/places";
import { mayHoldLogin } from "@funfa/plan/prefix-layout";
import type { StepOf } from "@funfa/plan/step";
import { formatBytes, GB } from "@funfa/plan/units";
import { Effect } from "effect";
import type { Workshop } from "../applier.ts";
import { copyListed } from "../disk/copy-tree.ts";
import { isSpecial, statOf } from "../disk/entry.ts";
import { bytesOf, type Listing, listTree } from "../disk/listing.ts";
import type { Changes } from "../executor.ts";
import { STORE_PREFIX } from "../journal/layout.ts";
import { locksIn } from "./locks.ts";

const MOST_STAGED_BYTES = 2 * GB;
export const MOST_STAGED_FILES = 20_000;
/** Each mount slows bubblewrap's start. Past this many, a neighbour is shown as a link into `WHOLE_GAME`. */
const MOST_MOUNTS = 300;
const WHOLE_GAME = "/.game";

interface Root {
  real: string;
  inside: string;
  writes: string[];
}

/**
 * A folder that stands in for a real one. It holds copies of the paths in `writes`, the folders above them, and for
 * everything else an empty place for a read-only mount. So a command can create, rename and remove in it.
 */
export interface StagedCopy extends Root {
  staged: string;
  mounts: Mount[];
  /** The real files that were copied. */
  originals: Listing;
  /** The staged folder before the command ran. */
  initial: Listing;
  isWritable(path: string): boolean;
  isHidden(path: string): boolean;
}

function rootsOf(step: StepOf<"apply_command">, { gate }: Workshop): Root[] {
  const root = (folder: string | null, inside: string): Root[] =>
    folder ? [{ real: realPath(folder), inside, writes: [] }] : [];
  const roots = [...root(gate.territory.folder, "/game"), ...root(gate.territory.prefix, "/prefix")];
  for (const given of step.writes) {
    const path = gate.resolveWritable(given);
    // A game can be inside its prefix, and the reverse.
    const holders = roots.filter(({ real }) => isWithin(path, real));
    const holder = holders.find(({ inside }) => isWithin(given, inside)) ?? holders[0];
    if (holder) holder.writes.push(path);
    else roots.push({ real: dirname(path), inside: dirname(path), writes: [path] });
  }
  return roots;
}

const stage = Effect.fnUntraced(function* (
  root: Root,
  prefix: string | null,
  step: StepOf<"apply_command">,
  changes: Changes,
) {
  const absolute = (path: string): string => join(root.real, path);
  const holdsPrefix = prefix !== null && isWithin(prefix, root.real);
  const inPrefix = (path: string): boolean => holdsPrefix && isWithin(absolute(path), prefix);
  const isWritable = (path: string): boolean => root.writes.some((write) => isWithin(absolute(path), write));
  const isWritableLogin = (path: string): boolean =>
    isWritable(path) && statOf(absolute(path))?.isFile() === true && holdsLogin(root.real, path);
  const isHidden = (path: string): boolean =>
    basename(path).startsWith(STORE_PREFIX) ||
    isWritableLogin(path) ||
    (inPrefix(path) && mayHoldLogin(relative(prefix ?? "", absolute(path))));
  const secret = root.writes.find((write) => isHidden(relative(root.real, write)));
  if (secret) throw new FunfaError("refused", `${secret} may hold a login, so no command may see or change it.`);
  const words = step.argv.join("\0");
  const isNamed = (path: string): boolean => words.includes(basename(path));
  const isGame = root.inside === "/game";

  // A command's output goes to a model, so of the prefix it sees its `writes` and nothing else.
  const opened = [...root.writes, ...(holdsPrefix ? [prefix] : [])];
  const neighbours: [path: string, isFolder: boolean][] = [];
  const copied = listTree(root.real, (path, stats) => {
    if (path === "") return false;
    if (isHidden(path) || isSpecial(stats)) return true;
    if (isWritable(path) || opened.some((target) => isWithin(target, absolute(path)))) return false;
    if (!isGame || inPrefix(path)) return true;
    if (stats.isSymbolicLink()) return false;
    neighbours.push([path, stats.isDirectory()]);
    return true;
  });
  const originals = new Map([...copied].filter(([path]) => isWritable(path)));
  if (bytesOf(originals) > MOST_STAGED_BYTES || originals.size > MOST_STAGED_FILES) {
    const size = `${formatBytes(bytesOf(originals))} in ${originals.size} files`;
    const limit = `${formatBytes(MOST_STAGED_BYTES)} and ${MOST_STAGED_FILES} files`;
    throw new FunfaError(
      "refused",
      `A command works on a copy of what it may change: ${size} here, past the limit of ${limit}.`,
      {
        next: "Name only the files that change.",
      },
    );
  }

  const staged = join(changes.staging(absolute("staged"), bytesOf(copied)), "root");
  mkdirSync(staged);
  for (const write of root.writes.filter((path) => path !== root.real)) {
    mkdirSync(join(staged, relative(root.real, dirname(write))), { recursive: true });
  }
  const mounts: Mount[] = [{ from: staged, to: root.inside, writable: root.writes.length > 0 }];
  neighbours.sort(([first], [second]) => Number(isNamed(second)) - Number(isNamed(first)));
  for (const [position, [path, isFolder]] of neighbours.entries()) {
    const place = join(staged, path);
    mkdirSync(dirname(place), { recursive: true });
    if (position < MOST_MOUNTS) {
      if (isFolder) mkdirSync(place);
      else writeFileSync(place, "");
      mounts.push({ from: absolute(path), to: join(root.inside, path) });
    } else if (!holdsPrefix) symlinkSync(join(WHOLE_GAME, path), place);
  }
  const locks = isGame ? locksIn(root.real, step, inPrefix, `${staged}.locks`) : [];
  const isMounted = ({ to }: Mount): boolean => mounts.slice(1).some(({ from }) => isWithin(absolute(to), from));
  const under = (inside: string) => (lock: Mount) => ({ ...lock, to: join(inside, lock.to) });
  mounts.push(...locks.filter(isMounted).map(under(root.inside)));
  if (neighbours.length > MOST_MOUNTS && !holdsPrefix) {
    mounts.push({ from: root.real, to: WHOLE_GAME }, ...locks.map(under(WHOLE_GAME)));
  }
  yield* copyListed(root.real, copied, staged);
  const copy: StagedCopy = { ...root, staged, mounts, originals, initial: listTree(staged), isWritable, isHidden };
  return copy;
});

export function stageCopies(
  step: StepOf<"apply_command">,
  workshop: Workshop,
  changes: Changes,
): Effect.Effect<StagedCopy[]> {
  const { prefix } = workshop.gate.territory;
  return Effect.forEach(rootsOf(step, workshop), (root) => stage(root, prefix && realPath(prefix), step, changes));
}
