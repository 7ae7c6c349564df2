import { existsSync } from "node:fs";
import { Effect } from "effect";
import type { ReportIndex } from "./report-index.ts";

/** Null with no usable index. SQLite is loaded only where there is one. */
export const withIndex = <T>(file: string, use: (index: ReportIndex) => T): Effect.Effect<T | null> =>
  Effect.promise(async () => (existsSync(file) ? (await import("./report-index.ts")).readIndex(file, use) : null));
