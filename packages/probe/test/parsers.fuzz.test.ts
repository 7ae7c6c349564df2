import { expect, test } from "bun:test";
import { Effect } from "effect";
import * as fc from "fast-check";
import { lastLaunch } from "../src/logs/last-launch.ts";
import { bytesAt, joined } from "../src/logs/log-bytes.ts";
import { scanLog } from "../src/logs/scan.ts";
import { makeSignFinder } from "../src/logs/sign-finder.ts";
import { readProgramFile } from "../src/program-file.ts";
import { peFile } from "./support/pe-file.ts";

const runs = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };
const programs = fc.record({
  bits: fc.constantFrom(32, 64),
  imports: fc.uniqueArray(fc.stringMatching(/^[a-z\d_]{1,20}\.dll$/)),
});

const inMemory = (bytes: Buffer) => ({
  size: bytes.length,
  read: (buffer: Buffer, position: number) => buffer.subarray(0, bytes.copy(buffer, 0, position)),
});

function readBytes(file: Buffer) {
  let asked = 0;
  const facts = readProgramFile((position, length) => {
    asked += length;
    return file.subarray(position, position + length);
  });
  return { facts, asked };
}

test("any program's word size and imports are read back", () => {
  fc.assert(
    fc.property(programs, (program) => void expect(readBytes(peFile(program)).facts).toMatchObject(program)),
    runs,
  );
});

test("a damaged or cut program never throws, and little of it is read", () => {
  const damage = fc.array(fc.tuple(fc.oneof(fc.nat(420), fc.nat()), fc.oneof(fc.nat(255), fc.constant(255))), {
    maxLength: 40,
  });
  fc.assert(
    fc.property(programs, damage, fc.option(fc.nat(1500)), (program, changes, length) => {
      const file = peFile({ ...program, dotnet: "any-cpu" });
      for (const [at, byte] of changes) file[at % file.length] = byte;
      const { facts, asked } = readBytes(file.subarray(0, length ?? undefined));
      expect(asked).toBeLessThan(65_536);
      expect([32, 64, null]).toContain(facts.bits);
      expect(facts.imports.join("")).toMatch(/^[\w .+-]*$/);
    }),
    runs,
  );
});

test("the finder agrees with indexOf, with or without a sample", () => {
  const text = (minLength: number, maxLength: number) =>
    fc.string({ unit: fc.constantFrom("a", "b", "é"), minLength, maxLength });
  const signs = fc.integer({ min: 1, max: 18 }).chain((least) => fc.uniqueArray(text(least, 24), { minLength: 1 }));
  fc.assert(
    fc.property(signs, fc.array(fc.oneof(fc.nat(), text(0, 9))), fc.boolean(), (signs, parts, sampled) => {
      const words = parts.map((part) => (typeof part === "number" ? signs[part % signs.length] : part));
      const bytes = Buffer.from(`${words.join("")}\0\0\0`);
      const [found, wanted] = [[], []];
      makeSignFinder(signs, sampled ? bytes : null)(bytes, (at, sign) => found.push(`${at}:${sign}`));
      for (const [index, sign] of signs.entries()) {
        for (let at = bytes.indexOf(sign); at >= 0; at = bytes.indexOf(sign, at + 1)) wanted.push(`${at}:${index}`);
      }
      expect(found.sort()).toEqual(wanted.sort());
    }),
    runs,
  );
});

const WORDS = [
  ...[
    "\n",
    "\r\n",
    "\0",
    "======================\n",
    "__proto__: x\n",
    "[2026-03-01 10:00:00] ",
    "[9999-99-99 99:99:99] ",
  ],
  ...['chdir "/games/ours"', "chdir /", "Adding process 1 for gameID ", "Removing process 1 for gameID ", "7", "8"],
  ...["StartSession: appID ", "Client version: ", "1.5:0020:0024:", "trace:", "not found", "x".repeat(1500)],
];
const messyBytes = fc
  .array(
    fc.oneof(
      { arbitrary: fc.constantFrom(...WORDS).map((word) => Buffer.from(word)), weight: 5 },
      { arbitrary: fc.uint8Array(), weight: 1 },
    ),
    {
      maxLength: 80,
      size: "max",
    },
  )
  .map((parts) => Buffer.concat(parts));

test("a cause is found in any junk, and what is kept stays short and printable", () => {
  fc.assert(
    fc.property(messyBytes, messyBytes, (before, after) => {
      const bytes = Buffer.concat([before, Buffer.from("Wine Mono is not installed"), after]);
      const log = Effect.runSync(
        scanLog(inMemory(bytes), { name: "", signs: ["Mono is not", "not found"], emit() {} }),
      );
      const kept = log.lines.map((line) => line.text);
      expect(kept.join("\n")).toContain("Wine Mono is not installed");
      const all = [...kept, ...log.tail, ...Object.values(log.header)];
      expect(all.filter((line) => line.length > 1000 || /\p{Cc}/u.test(line))).toEqual([]);
    }),
    runs,
  );
});

test("whatever came before, a game's last launch is exactly its own lines", () => {
  const launch = 'chdir "/games/ours"\nAdding process 9 for gameID 7\nits error\nRemoving process 9 for gameID 7\n';
  fc.assert(
    fc.property(messyBytes, (before) => {
      const log = Buffer.concat([before, Buffer.from(`\n${launch}later\n`)]);
      const search = lastLaunch(inMemory(log), { ids: ["7"], folders: ["/games/ours"] });
      let step = search.next();
      while (!step.done) step = search.next();
      const found = step.value;
      expect(bytesAt(found.log, 0, log.length).toString()).toBe(launch);
    }),
    runs,
  );
});

test("joined stretches read as their bytes side by side", () => {
  const bytes = Buffer.from(Array.from({ length: 200 }, (_, byte) => byte));
  const stretch = fc.tuple(fc.nat(100), fc.nat(100)).map(([start, length]) => [start, start + length]);
  fc.assert(
    fc.property(fc.array(stretch), fc.nat(300), fc.nat(300), (stretches, position, length) => {
      const whole = Buffer.concat(stretches.map(([start, end]) => bytes.subarray(start, end)));
      expect(bytesAt(joined(inMemory(bytes), stretches), position, length)).toEqual(
        whole.subarray(position, position + length),
      );
    }),
    runs,
  );
});
