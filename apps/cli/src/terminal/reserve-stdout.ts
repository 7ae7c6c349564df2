import { dlopen } from "bun:ffi";
import { DESCRIPTORS } from "./write.ts";

/**
 * Keeps standard output for funfa's own writing, and sends all else that is written there to standard error. It moves
 * the descriptor, as patching `console` would miss Bun's own writers and the programs that a plugin starts.
 */
export function reserveStdout(): void {
  const { dup, dup2 } = dlopen(process.platform === "darwin" ? "libSystem.B.dylib" : "libc.so.6", {
    dup: { args: ["i32"], returns: "i32" },
    dup2: { args: ["i32", "i32"], returns: "i32" },
  }).symbols;
  const kept = dup(DESCRIPTORS.stdout);
  if (kept < 0) return;
  dup2(DESCRIPTORS.stderr, DESCRIPTORS.stdout);
  DESCRIPTORS.stdout = kept;
}
