import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { FunfaError } from "../../plan/src/error.ts";
import { jsonItems } from "../src/reports/json-items.ts";
import { LONGEST_FIX, MOST_FIXES, readArticle } from "../src/sources/wiki-article.ts";
import { expandWikitext } from "../src/sources/wikitext.ts";
import { readTar } from "../src/tar-reader.ts";
import { chunksOf } from "./support/chunks.ts";
import { article } from "./support/services.ts";

const settings = { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

const PIECES =
  String.raw`{{ }} [[ ]] | = == === <!-- --> <ref> </ref> <ref <nowiki> </nowiki> <pre> <code> ''' [https://a ] \ %APPDATA%\ C:\ /game/ &amp; {{p| {{Fixbox|fix= {{API| {{key| {{Availability/row|Steam|1| __proto__ . ( HKEY_`
    .split(" ")
    .concat(" ", "\n", "\r\n", "\n==Issues fixed==\n", "\n===A===\n", "\n==Availability==\n", "\ud800");
const piece = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...PIECES) },
  fc.string({ unit: "binary", maxLength: 6 }),
);
const soup = fc.array(piece, { maxLength: 200, size: "max" }).map((pieces) => pieces.join(""));

function expectBounded(wikitext: string) {
  try {
    const { fixes, facts } = readArticle(wikitext);
    expect(fixes.length).toBeLessThanOrEqual(MOST_FIXES);
    for (const text of [...fixes.flatMap(Object.values), ...Object.values(facts)]) {
      expect(text.length <= LONGEST_FIX && text.isWellFormed()).toBe(true);
    }
  } catch (error) {
    if (!(error instanceof FunfaError)) throw error;
    expect(error.message).toContain("nested too deeply");
  }
}

test("any wikitext gives a bounded article or a stated refusal", () => {
  const whole = article("1");
  const spliced = fc
    .tuple(fc.nat(whole.length), fc.nat(40), soup)
    .map(([at, cut, text]) => whole.slice(0, at) + text + whole.slice(at + cut));
  fc.assert(fc.property(fc.oneof(soup, spliced), expectBounded), settings);
});

test("wikitext with no closing bracket comes back as it was", () => {
  const open = fc.array(fc.constantFrom("{{", "[[", "|", "=", "a", "\n", "<ref>", "<!--"), {
    maxLength: 39,
    size: "max",
  });
  const property = fc.property(open, (pieces) => {
    const text = pieces.join("");
    expect(expandWikitext(text, () => "")).toBe(text.replaceAll("<ref>", "").replaceAll("<!--", ""));
  });
  fc.assert(property, settings);
});

// Work that grows with the square of the length would not end within the test's time limit.
test.each(PIECES.map((each) => JSON.stringify(each)))("a long run of %s is read", (quoted) => {
  const repeated = JSON.parse(quoted);
  const run = repeated.repeat(300_000 / repeated.length);
  expectBounded(`==Issues fixed==\n${run}x\n==Availability==\nAll versions require ${run}x`);
});

test("a JSON list gives the same items wherever the chunks break", async () => {
  const list = fc.array(
    fc.dictionary(fc.string({ unit: fc.constantFrom(...'"\\{}[],é😀a') }), fc.jsonValue({ maxDepth: 2 })),
  );
  const property = fc.asyncProperty(list, fc.integer({ min: 1, max: 60 }), fc.nat(2), async (items, size, indent) => {
    const json = JSON.stringify(items, null, indent);
    expect((await Array.fromAsync(jsonItems(chunksOf(Buffer.from(`\ufeff${json}\n`), size)))).flat()).toEqual(
      JSON.parse(json),
    );
  });
  await fc.assert(property, settings);
});

test("an altered tar archive is read or called damaged", async () => {
  const original = await new Bun.Archive({ [`${"long/".repeat(70)}name`]: "a".repeat(600), b: "b" }).bytes();
  const edits = fc.array(fc.tuple(fc.nat(3500), fc.constantFrom(0, 32, 45, 48, 55, 57, 61, 76, 120, 128, 255)), {
    minLength: 1,
  });
  const property = fc.asyncProperty(edits, async (changes) => {
    const bytes = Buffer.from(original);
    for (const [at, byte] of changes) bytes[at] = byte;
    // With the checksums put right, the edits reach the fields behind them.
    for (let at = 0; at < bytes.length; at += 512) {
      if (bytes.toString("latin1", at + 257, at + 262) !== "ustar") continue;
      const sum = bytes
        .fill(32, at + 148, at + 156)
        .subarray(at, at + 512)
        .reduce((total, byte) => total + byte, 0);
      bytes.write(`${sum.toString(8).padStart(6, "0")}\0`, at + 148);
    }
    const outcome = await Array.fromAsync(readTar(chunksOf(bytes, 700))).catch((error) => error);
    expect(Array.isArray(outcome) || outcome instanceof FunfaError).toBe(true);
  });
  await fc.assert(property, settings);
});
