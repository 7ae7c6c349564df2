import { isAbsolute, join } from "node:path";
import type { Places } from "@funfa/plan/places";

/** The player's PATH without the current folder. A desktop entry's lacks the folder that pipx installs to. */
export const searchPath = ({ env, home }: Places): string =>
  [...(env.PATH ?? "/usr/bin:/bin").split(":").filter(isAbsolute), join(home, ".local/bin")].join(":");

export const findProgram = (places: Places, name: string): string | null =>
  Bun.which(name, { PATH: searchPath(places) });
