import type { Protonfix } from "@funfa/plan/evidence";
import { Effect } from "effect";
import { notUnderstood } from "../decode.ts";
import type { Reader } from "./catalogue.ts";

const REPOSITORY = "Open-Wine-Components/umu-protonfixes";
const LARGEST_FIX = 64_000;
const MOST_LINKS = 3;

export const read: Reader<Protonfix> = Effect.fnUntraced(function* (ask, { id }) {
  let path = `gamefixes-steam/${id}.py`;
  for (let links = 0; ; links++) {
    const url = `https://raw.githubusercontent.com/${REPOSITORY}/master/${path}`;
    const python = yield* ask(url);
    if (python === null) return null;
    // Games share a fix through a symbolic link, which is served as its target's name.
    const link = /^(?:\.\/|\.\.\/(gamefixes-[a-z]+)\/)?([\w-]{1,80}\.py)\n?$/.exec(python);
    if (link && links < MOST_LINKS) {
      path = `${link[1] ?? path.split("/")[0]}/${link[2]}`;
      continue;
    }
    // Cutting a fix short could hide the part that makes it more than plain calls.
    if (python.length > LARGEST_FIX || !/^def /m.test(python)) return yield* Effect.fail(notUnderstood(url));
    return { from: `https://github.com/${REPOSITORY}/blob/master/${path}`, active: false, python };
  }
});
