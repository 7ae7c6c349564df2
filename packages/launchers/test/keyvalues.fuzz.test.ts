import { expect, setDefaultTimeout, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { scratch } from "../../plan/test/support/scratch.ts";
import { parseBinary } from "../src/keyvalues/binary.ts";
import { childrenOf, find, findAll, isBlock, textAt } from "../src/keyvalues/entry.ts";
import { parseText } from "../src/keyvalues/text.ts";
import { removeEntry, restore, setValue, snapshot } from "../src/keyvalues/text-edit.ts";
import { fieldsFrom, optionsFrom } from "../src/settings/launch-fields.ts";
import { openAppInfo } from "../src/steam/appinfo.ts";
import { appinfoVdf, binaryVdf } from "./support/vdf.ts";

const RUNS = { seed: 48190, numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
setDefaultTimeout(30_000 + 10 * RUNS.numRuns);

const blanks = fc.constantFrom("", " ", "\t\t", "\n", "\r\n\t", ' // a "comment" {\n', "\n//}\r\n");
const anyBytes = fc.uint8Array({ min: 1, maxLength: 8 }).map((bytes) => Buffer.from(bytes).toString("latin1"));
const keyName = fc.constantFrom("a", "A", "b", "c");
const token = (bare, quoted) =>
  fc.oneof(
    bare.map((text) => `${text} `),
    quoted.map((text) => `"${text.replace(/[\\"]/g, "\\$&")}"`),
  );
const condition = fc.constantFrom("", "", " [$WIN32]");
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
const { body } = fc.letrec((tie) => ({
  block: joined(fc.constant("{"), tie("body"), fc.constant("}")),
  entry: joined(
    blanks,
    token(keyName, keyName),
    blanks,
    fc.oneof({ maxDepth: 3 }, token(fc.constantFrom("1", "x/y"), anyBytes), tie("block")),
    condition,
  ),
  body: joined(
    fc.array(tie("entry"), { maxLength: 4 }).map((entries) => entries.join("")),
    blanks,
  ),
}));
const file = joined(fc.constantFrom("", "\xef\xbb\xbf"), body);
const path = fc.array(keyName, { minLength: 1, maxLength: 4 });
const value = fc
  .oneof(fc.string({ unit: "grapheme" }), fc.string({ unit: fc.constantFrom(...'\\"nt\n\t{}/[] ') }))
  .filter((text) => !text.includes("\0"));

const leaves = (entry, above = "") =>
  childrenOf(entry).flatMap((child) =>
    isBlock(child) ? leaves(child, `${above}${child.key}/`) : `${above}${child.key}=${child.value}`,
  );
const outside = (text, keys) => {
  const name = keys.join("/").toLowerCase();
  return leaves(parseText(text)).filter((leaf) => !leaf.startsWith(`${name}=`) && !leaf.startsWith(`${name}/`));
};

test("any value spliced into any file reads back equal and leaves every other byte alone", () => {
  const check = (text, keys, wanted) => {
    const changed = setValue(text, keys, wanted);
    expect(textAt(parseText(changed), ...keys)).toBe(wanted);
    expect(outside(changed, keys)).toEqual(outside(text, keys));
    const old = find(parseText(text), ...keys);
    let kept = 0;
    while (kept < text.length && text[kept] === changed[kept]) kept++;
    expect(changed.startsWith(text.slice(0, old?.valueStart ?? kept))).toBeTrue();
    expect(changed.endsWith(text.slice(old?.valueEnd ?? kept))).toBeTrue();
  };
  fc.assert(fc.property(file, path, value, check), RUNS);
});

test("a snapshot takes back a change to the byte", () => {
  const check = (text, keys, wanted) => {
    expect(restore(setValue(text, keys, wanted), keys, snapshot(text, keys))).toBe(text);
  };
  fc.assert(fc.property(file, path, value, check), RUNS);
});

test("a removal touches no other value, and a snapshot takes it back to the byte", () => {
  const check = (text, keys) => {
    const removed = removeEntry(text, keys);
    expect(outside(removed, keys)).toEqual(outside(text, keys));
    const isUnique = keys.every((_, index) => findAll(parseText(text), keys.slice(0, index + 1)).length === 1);
    if (isUnique) expect(restore(removed, keys, snapshot(text, keys))).toBe(text);
  };
  fc.assert(fc.property(file, path, check), RUNS);
});

const damaged = (whole) =>
  fc
    .tuple(whole, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }), fc.option(fc.nat(), { freq: 2 }))
    .map(([original, flips, cut]) => {
      const bytes = Buffer.from(original, "latin1");
      for (const [at, byte] of flips) bytes[at % bytes.length] = byte;
      return bytes.subarray(0, cut === null ? undefined : cut % (bytes.length + 1));
    });

function parsesOrSaysWhy(parse) {
  try {
    parse();
  } catch (cause) {
    expect(cause).toBeInstanceOf(SyntaxError);
  }
}

const { tree } = fc.letrec((tie) => ({
  tree: fc.dictionary(fc.constantFrom("a", "b", "name"), fc.oneof({ maxDepth: 3 }, value, fc.nat(), tie("tree")), {
    noNullPrototype: true,
  }),
}));
const plain = (entry) =>
  isBlock(entry) ? Object.fromEntries(entry.value.map((child) => [child.key, plain(child)])) : entry.value;

test("damaged text is read or refused with a reason", () => {
  fc.assert(
    fc.property(damaged(file), (bytes) => parsesOrSaysWhy(() => parseText(bytes.toString("latin1")))),
    RUNS,
  );
});

test("binary KeyValues read back as written, and damaged ones are read or refused with a reason", () => {
  const asText = (data) =>
    JSON.parse(JSON.stringify(data, (_, each) => (typeof each === "number" ? String(each) : each)));
  fc.assert(
    fc.property(tree, (data) => void expect(plain(parseBinary(binaryVdf(data)))).toEqual(asText(data))),
    RUNS,
  );
  fc.assert(
    fc.property(damaged(tree.map((data) => binaryVdf(data))), (bytes) => parsesOrSaysWhy(() => parseBinary(bytes))),
    RUNS,
  );
});

test("a damaged appinfo.vdf gives at most one warning", async () => {
  const path = join(scratch(), "appinfo.vdf");
  const whole = fc.tuple(tree, tree, fc.constantFrom(27, 28, 29)).map(([a, b, version]) =>
    appinfoVdf(
      new Map([
        ["10", a],
        ["20", b],
      ]),
      version,
    ),
  );

  const check = (bytes) => {
    writeFileSync(path, bytes);
    const warnings = [];
    const info = openAppInfo(path, (message) => warnings.push(message));
    info.app("20", true);
    info.forEachId((id) => info.text(id, ["appinfo", "a", "name"]));
    expect(warnings.length).toBeLessThan(2);
  };
  await fc.assert(
    fc.asyncProperty(damaged(whole), async (bytes) => void check(bytes)),
    RUNS,
  );
});

test("a launcher's fields survive being written as launch options", () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab-= \"'\\$;#~*é") });
  const fields = fc.record({
    env: fc.dictionary(fc.constantFrom("A", "B_1"), word).map((env) => new Map(Object.entries(env))),
    wrappers: fc.array(word).map((args) => ["mangohud", ...args]),
    args: fc.array(word),
  });
  fc.assert(
    fc.property(fields, (each) => void expect(fieldsFrom(optionsFrom(each), "/home/x")).toEqual({ ...each })),
    RUNS,
  );
});
