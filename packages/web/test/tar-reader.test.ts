import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { linkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { readTar } from "../src/tar-reader.ts";
import { chunksOf } from "./support/chunks.ts";

const LONG = `top/${"d".repeat(70)}/${"é".repeat(30)}.dll`;
const content = randomBytes(1500);

function archive(format: string) {
  const folder = scratch();
  const target = format === "ustar" ? "../run" : `../${LONG}`;
  put(join(folder, LONG), content, 0o644);
  linkSync(put(join(folder, "top/run"), "", 0o755), join(folder, "top/twin"));
  symlinkSync(target, join(folder, "top/link"));
  const names = ["top", LONG, "top/run", "top/twin", "top/link"];
  return {
    target,
    bytes: execFileSync("tar", [`--format=${format}`, "--no-recursion", "-cf", "-", ...names], { cwd: folder }),
  };
}

async function entriesOf(bytes: Uint8Array, chunkSize: number, readBodies = true) {
  const entries = [];
  for await (const { body, ...entry } of readTar(chunksOf(bytes, chunkSize))) {
    entries.push({ ...entry, content: readBodies ? Buffer.concat(await Array.fromAsync(body)) : null });
  }
  return entries;
}

test.each(["ustar", "pax", "gnu"])("GNU tar's %s archives read the same in chunks of any size", async (format) => {
  const { bytes, target } = archive(format);
  for (const size of [7, 512, 1000, 1 << 20]) {
    expect(await entriesOf(bytes, size)).toMatchObject([
      { path: "top/", type: "folder" },
      { path: LONG, type: "file", size: 1500, mode: 0o644, content },
      { path: "top/run", type: "file", size: 0, mode: 0o755 },
      { path: "top/twin", type: "hardlink", link: "top/run" },
      { path: "top/link", type: "symlink", link: target },
    ]);
    expect(await entriesOf(bytes, size, false)).toHaveLength(5);
  }
});

test("an archive that is cut short or altered is an error", async () => {
  const { bytes } = archive("ustar");
  for (const length of [0, 512, 700, 1500, 2560]) {
    await expect(entriesOf(bytes.subarray(0, length), 100)).rejects.toThrow("ends too early");
  }
  bytes[520] ^= 1;
  await expect(entriesOf(bytes, 100)).rejects.toThrow("header is wrong");
});

test("a failure after the end marker, such as a bad checksum, is not missed", async () => {
  async function* input() {
    yield archive("gnu").bytes;
    throw new Error("late");
  }
  await expect(Array.fromAsync(readTar(input()))).rejects.toThrow("late");
});
