import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodePlanFile } from "../src/decode-plan.ts";
import { STEP_SCHEMAS } from "../src/step.ts";
import { validate } from "../src/validate.ts";
import { aDossier } from "./support/dossier.ts";

const step = { kind: "set_proton", title: "Use Proton 9", tool: "proton_9" };
const file = (rest = {}) => JSON.stringify({ version: 1, game: { id: 10 }, steps: [step], ...rest }, null, 2);
const decode = (content) => decodePlanFile(Buffer.from(content), "p.json");
const withStep = (rest) => file({ steps: [step, { ...step, ...rest }] });

test("a plan needs only a version, a game and steps, however the file was saved", () => {
  const expected = { gameId: "10", plan: { verdict: "fixable", summary: "", findings: [], steps: [step] } };
  expect(decode(file())).toEqual(expected);
  expect(decode(`\ufeff${file().replaceAll("\n", "\r\n")}`)).toEqual(expected);
});

test("funfa's own output is a plan file, less any finding that would hand over a command", () => {
  const finding = { id: "a", severity: "hint", message: "It is slow.", evidence: [] };
  const findings = [finding, { ...finding, message: "Run sudo x" }];
  const steps = [{ ...step, why: null, status: "for_you", detail: "d", paste: "p", repaired: true }];
  const text = file({ run: "r", sources: [], game: { id: "heroic:a", name: "A" }, problem: "slow", findings, steps });
  expect(decode(text)).toEqual({
    gameId: "heroic:a",
    problem: "slow",
    plan: { verdict: "fixable", summary: "", findings: [finding], steps: [step] },
  });
});

test.each([
  ["It is empty", " "],
  ["line 3, column 3: comma expected", '{\n  "a": 1\n  "b": 2 }'],
  ["not valid JSON", "[".repeat(1e6)],
  ["must be an object", "[]"],
  ["not UTF-8", Buffer.from(withStep({ title: "Café" }), "latin1")],
  ["not UTF-8", Buffer.from(file(), "utf16le")],
  ["larger than 4 MB", " ".repeat(5e6)],
  ["of version 2", file({ version: 2, steps: 1 })],
  ['"version" is missing', file({ version: undefined })],
  ['"game.id" is not valid', file({ game: { id: null } })],
  ['"verdict" is not valid. One of: works', file({ verdict: "fine" })],
  ['Step 2: There is no kind "constructor"', withStep({ kind: "constructor" })],
  ['Step 2: In this set_proton step, "tool" is missing', withStep({ tool: undefined })],
  ['"tools" is not one of its fields', withStep({ tools: "a" })],
  ['"fix" is not valid', withStep({ fix: 4 })],
])("names the file and the fault: %s", (fault, text) => {
  const message = expect.stringMatching(new RegExp(`p\\.json.*${RegExp.escape(fault)}`));
  expect(() => decode(text)).toThrow(expect.objectContaining({ code: "usage", message }));
});

test("the manual's example is a valid plan, and its table has every kind", () => {
  const page = readFileSync(join(import.meta.dir, "../../../docs/plans.md"), "utf8");
  const { plan } = decode(/```json\n([^`]+)/.exec(page)[1]);
  expect(validate(plan, aDossier(), { draft: null, author: "file" }).refusals).toEqual([]);
  expect(Object.keys(STEP_SCHEMAS).filter((kind) => !page.includes(`| \`${kind}\` |`))).toEqual([]);
});
