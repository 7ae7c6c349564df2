import { describe, expect, test } from "bun:test";
import { validate } from "@funfa/plan/validate";
import { draftPlan, LOG_SIGNS } from "../src/draft.ts";
import { RULES } from "../src/rulebook.ts";
import { fixText, situation } from "./support/situation.ts";

for (const rule of RULES) {
  describe(rule.id, () => {
    for (const [index, example] of rule.examples.entries()) {
      test(`${index + 1}: ${example.problem ?? example.log?.[0] ?? example.options ?? "nothing reported"}`, () => {
        const dossier = situation(example);
        const plan = draftPlan(dossier);
        expect(fixText(plan)).toMatch(example.fix ?? /^$/);
        expect(validate(plan, dossier, { draft: null, author: "rules" }).refusals).toEqual([]);
        expect(plan.findings.filter(({ evidence }) => evidence.length === 0)).toEqual([]);
        expect(plan.findings.some(({ id }) => id === rule.id)).toBe(!example.silent);
      });
    }
  });
}

test("every rule has its own id, an example in which it speaks, and explains only rules that exist", () => {
  const ids = RULES.map(({ id }) => id);
  expect(new Set(ids).size).toBe(ids.length);
  expect(RULES.filter(({ examples }) => examples.every(({ silent }) => silent))).toEqual([]);
  expect(RULES.flatMap(({ explains = [] }) => explains).filter((id) => !ids.includes(id))).toEqual([]);
});

test("signs are long enough to scan for quickly, and absent from the lines that fill large logs", () => {
  expect(LOG_SIGNS.filter((sign) => sign.length < 7)).toEqual([]);
  const filler = [
    "1.2:0124:0128:trace:seh:dispatch_exception code=c0000005 flags=0 addr=00006FFFFF3B ip=6fffff3b",
    "1.2:0124:0128:warn:seh:dispatch_exception EXCEPTION_ACCESS_VIOLATION exception (code=c0000005) raised",
    "1.2:0124:0128:trace:unwind:RtlVirtualUnwind type 1 rip 6fffff3b rsp 11f6a0",
  ].join("\n");
  expect(LOG_SIGNS.filter((sign) => filler.includes(sign))).toEqual([]);
});
