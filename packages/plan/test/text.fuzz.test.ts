import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { decodeStep } from "../src/decode-plan.ts";
import { makeScrubber } from "../src/scrub.ts";
import { STEP_SCHEMAS } from "../src/step.ts";
import { validate } from "../src/validate.ts";
import { aDossier } from "./support/dossier.ts";
import { fuzz } from "./support/fuzz.ts";

const text = fc.oneof(fc.string(), fc.string({ unit: "binary" }));

test("no secret, home folder or account survives, whatever surrounds it", () => {
  const scrub = makeScrubber({ home: "/home/quux", accounts: ["quux"], secrets: ["0123(secret"] });
  const hidden = fc.constantFrom(
    "/home/quux/",
    "Z:\\\\home\\\\quux\\\\",
    " quux ",
    "0123(secret",
    " 76561198000000001 ",
  );
  fc.assert(
    fc.property(text, hidden, text, (before, secret, after) => {
      expect(scrub(before + secret + after)).not.toMatch(/quux|0123\(secret|76561198000000001/);
    }),
    fuzz(500),
  );
});

test("any step is decoded and judged, or refused in words, without a crash", () => {
  const field = ({ type, const: kind }) => {
    if (kind) return fc.constant(kind);
    return { array: fc.array(text), integer: fc.nat(4), boolean: fc.boolean() }[type] ?? text;
  };
  const steps = Object.values(STEP_SCHEMAS).map(({ properties, required }) =>
    fc.record(Object.fromEntries(Object.entries(properties).map(([name, schema]) => [name, field(schema)])), {
      requiredKeys: required,
    }),
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.jsonValue(), ...steps)), (values) => {
      const decoded = values.map(decodeStep).filter((step) => typeof step !== "string");
      const plan = { verdict: "fixable", summary: "", findings: [], steps: decoded };
      const checked = validate(plan, aDossier(), { draft: null, author: "file" });
      expect(checked.plan.steps.map(({ kind }) => kind)).toEqual(decoded.map(({ kind }) => kind));
      for (const { index } of checked.refusals) expect(decoded[index]).toBeDefined();
    }),
    fuzz(200),
  );
});
