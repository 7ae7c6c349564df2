import { existsSync } from "node:fs";
import { join } from "node:path";

/** Real files, recorded replies and scored cases, kept beside the repository. Tests that read them skip without it. */
export const shared = (...path: string[]) => join(import.meta.dir, "../../../../../shared", ...path);

export const noShared = !existsSync(shared("data"));
