import { join } from "node:path";
import { entriesOf } from "@funfa/files/paths";
import { foldCase } from "@funfa/gate/fold-case";
import { MOD_LOADERS, PROXY_DLL } from "@funfa/probe/game/telltale-files";

/** What archivers leave behind, and no game reads. */
const LITTER = /(^|\/)(__MACOSX\/|\.DS_Store$)/;
/** What comes with a mod, and says nothing about where it goes. */
const PAPERS = /^(readme|licen[cs]e|changelog|credits|install)|^(manifest\.json|icon\.png)$|\.(txt|md|pdf|url)$/;
const LOADED_FOLDER = /^(scripts|plugins|mods)$/;
const MOST_WRAPPERS = 3;

const loadsBesideProgram = (name: string): boolean =>
  PROXY_DLL.test(name) || MOD_LOADERS.some(([, pattern]) => pattern.test(name));

/** Spells paths as the game's folder does, and new folders as they were first met: to Windows they are the same. */
function speller(folder: string): { namesIn(path: string): Map<string, string>; spell(path: string): string } {
  const listings = new Map<string, Map<string, string>>();
  const namesIn = (path: string): Map<string, string> => {
    const names =
      listings.get(path) ?? new Map(entriesOf(join(folder, path)).map(({ name }) => [foldCase(name), name]));
    listings.set(path, names);
    return names;
  };
  const step = (parent: string, name: string): string => {
    const names = namesIn(parent);
    const spelt = names.get(foldCase(name)) ?? name;
    names.set(foldCase(name), spelt);
    return join(parent, spelt);
  };
  return { namesIn, spell: (path) => path.split("/").reduce(step, ".") };
}

/**
 * Where each of an archive's files belongs, as a map from its path in the game's folder to its path in the archive.
 * An archive that gives no sign of where it goes is laid over the game's folder as it is.
 */
export function layOut(files: readonly string[], folder: string, programFolder: string): Map<string, string> {
  const { namesIn, spell } = speller(folder);
  const steps = programFolder === "." ? [] : programFolder.split("/");
  const ancestors = [".", ...steps.map((_, depth) => steps.slice(0, depth + 1).join("/"))];

  function baseFor(names: string[]): string | null {
    const onTheWay = steps.findIndex((step) => names.includes(foldCase(step)));
    if (onTheWay >= 0) return ancestors[onTheWay] ?? null;
    if (names.some(loadsBesideProgram)) return programFolder;
    const matches = (path: string): number => names.filter((name) => namesIn(path).has(name)).length;
    const [best = "."] = ancestors.toSorted((a, b) => matches(b) - matches(a));
    if (matches(best) > 0) return best;
    return names.some((name) => LOADED_FOLDER.test(name)) ? programFolder : null;
  }

  const wanted = files.filter((path) => !LITTER.test(path));
  const placed = (base: string, wrapper: string): Map<string, string> => {
    const inside = wanted.filter((path) => path.startsWith(wrapper));
    return new Map(inside.map((path) => [spell(join(base, path.slice(wrapper.length))), path]));
  };
  let wrapper = "";
  for (let depth = 0; depth <= MOST_WRAPPERS; depth++) {
    const inside = wanted.flatMap((path) => (path.startsWith(wrapper) ? path.slice(wrapper.length) : []));
    const telling = inside.filter((path) => path.includes("/") || !PAPERS.test(foldCase(path)));
    const names = [...new Set(telling.map((path) => path.split("/")[0] ?? ""))];
    const base = baseFor(names.map(foldCase));
    if (base !== null) return placed(base, wrapper);
    if (names.length !== 1) break;
    wrapper += `${names[0]}/`;
  }
  return placed(".", "");
}
