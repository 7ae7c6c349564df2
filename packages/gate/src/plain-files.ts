import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { entriesOf } from "@funfa/files/paths";

/** The plain files under a folder, shallowest first. It follows no link. */
export function* filesUnder(root: string, isSkipped: (path: string) => boolean = () => false): Generator<string> {
  const folders = [""];
  for (const folder of folders) {
    for (const entry of entriesOf(join(root, folder))) {
      const path = join(folder, entry.name);
      if (isSkipped(path)) continue;
      if (entry.isFile()) yield path;
      else if (entry.isDirectory()) folders.push(path);
    }
  }
}

/**
 * A plain file's text, or its two ends when it is longer than `mostBytes`. Null for a link, a special file or one
 * that cannot be read: the view simply lacks it.
 */
export function readPlain(path: string, mostBytes: number): string | null {
  let descriptor: number;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return null;
  }
  const read = (position: number, length: number) => {
    const bytes = Buffer.alloc(length);
    const text = new TextDecoder().decode(bytes.subarray(0, readSync(descriptor, bytes, 0, length, position)));
    // The zeros of UTF-16 would hide every name from the scrubber.
    return text.replaceAll("\0", "");
  };
  try {
    const file = fstatSync(descriptor);
    if (!file.isFile()) return null;
    if (file.size <= mostBytes) return read(0, file.size);
    const [head, tail] = [read(0, mostBytes / 2), read(file.size - mostBytes / 2, mostBytes / 2)];
    // Whole lines only: the scrubber cannot know half a secret.
    const tailStart = tail.indexOf("\n");
    return `${head.slice(0, head.lastIndexOf("\n") + 1)}[funfa left out the middle]${tailStart < 0 ? "" : tail.slice(tailStart)}`;
  } finally {
    closeSync(descriptor);
  }
}
