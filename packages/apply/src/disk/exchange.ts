import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { once } from "@funfa/plan/once";
import { Result } from "effect";

const AT_FDCWD = -100;
const RENAME_EXCHANGE = 2;

/** Bun's `fs` has no renameat2. Undefined where the C library has none either. */
const renameat2 = once(() =>
  Result.getOrUndefined(
    Result.try(() => {
      const { dlopen }: typeof import("bun:ffi") = require("bun:ffi");
      const signature = { args: ["i32", "ptr", "i32", "ptr", "u32"], returns: "i32" } as const;
      return dlopen("libc.so.6", { renameat2: signature }).symbols.renameat2;
    }),
  ),
);

/** Swaps two paths in one system call, so that neither is ever missing. False, with nothing changed, if it cannot. */
export const exchange = (first: string, second: string): boolean =>
  renameat2()?.(AT_FDCWD, Buffer.from(`${first}\0`), AT_FDCWD, Buffer.from(`${second}\0`), RENAME_EXCHANGE) === 0;

/** Tries it in an empty folder of funfa's own: NTFS, exFAT and network drives cannot. */
export function canExchangeIn(folder: string): boolean {
  const pair = [join(folder, "first"), join(folder, "second")] as const;
  for (const path of pair) mkdirSync(path);
  return exchange(...pair);
}
