import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { removeVariable, setVariable } from "../src/launch-options/edit.ts";
import { checkFloor } from "../src/launch-options/floor.ts";
import { lintContext, lintOptions, repairOptions } from "../src/launch-options/lint.ts";
import { parseLaunchOptions, variableValue } from "../src/launch-options/parse.ts";
import { splitWords } from "../src/launch-options/words.ts";
import { aDossier } from "./support/dossier.ts";
import { fuzz } from "./support/fuzz.ts";
import { launch, SHELLS } from "./support/shell.ts";

const programs = { gamemoderun: "ok", mangohud: "ok", gamescope: "ok", own: "ok", "~/lsfg": "ok" } as const;
const context = lintContext(aDossier({ machine: { programs } }));
const shell = fc.constantFrom(...SHELLS);
const joined = (pieces: string[], maxLength: number, glue = "") =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(glue));

const SYNTAX = [..."\"'`\\;&|<>()#\n\t =$*~{}“”", "$(", "${", "$'", "canary", "%command%"];
const VARIABLES = [
  "PROTON_LOG=1",
  'WINEDLLOVERRIDES="a=n;canary=b"',
  "DXVK_FILTER_DEVICE_NAME='AMD canary'",
  "LD_PRELOAD=",
];
const WRAPPERS = [
  "gamemoderun",
  "mangohud --dlsym",
  "gamescope -W 800 -O canary --",
  "env",
  "env SteamDeck=0",
  "~/lsfg",
];
const ARGUMENTS = ["-novid", "canary", "+fps_max 60", "'-x'", "/nolauncher"];
const OWN_VARIABLES = ['A="x canary"', "B='$(canary)'", "C='1;canary'", "D=$A"];
const OWN_WRAPPERS = ["own", "own env E=canary", `bash -c 'exec "$@"' canary`];
const OWN_ARGUMENTS = ['-name "a;canary"', "'`canary`'", "# ; canary", "|| canary", "\\; canary"];

const line = (variables: string[], wrappers: string[], args: string[]) =>
  fc
    .tuple(joined(variables, 3, " "), joined(wrappers, 2, " "), joined(args, 3, " "))
    .map(([a, b, c]) => `${a} ${b} %command% ${c}`.trim());
const clean = line(VARIABLES, WRAPPERS, ARGUMENTS);
const players = fc.oneof(
  line([...VARIABLES, ...OWN_VARIABLES], [...WRAPPERS, ...OWN_WRAPPERS], [...ARGUMENTS, ...OWN_ARGUMENTS]),
  fc.constantFrom(
    'L="%command%"; eval "$L"',
    'eval "%command%;"',
    "true || canary; %command% -x",
    "2>&1 own %command%",
  ),
);

type Change = [how: number, at: number, to: number, piece: string];
const changes = fc.array(
  fc.tuple(fc.nat(4), fc.nat(200), fc.nat(200), fc.constantFrom(...SYNTAX, ...VARIABLES, ...WRAPPERS, ...ARGUMENTS)),
  { maxLength: 3 },
);

/** Inserts syntax, and moves, drops and unquotes words. */
function changed(text: string, [how, at, to, piece]: Change): string {
  if (how === 0) return text.slice(0, at % (text.length + 1)) + piece + text.slice(at % (text.length + 1));
  const words = splitWords(text).words;
  const raws = words.map(({ raw }) => raw);
  const index = at % (raws.length || 1);
  if (how === 1) raws.splice(to % (raws.length || 1), 0, ...raws.splice(index, 1));
  else if (how === 2) raws.splice(index, 1);
  else if (how === 3) raws[index] = words[index]?.value ?? "";
  else raws.splice(index, 0, piece);
  return raws.join(" ");
}

const acceptedChange = (start: fc.Arbitrary<string>, own: boolean) =>
  fc
    .tuple(start, changes)
    .map(([text, steps]) => ({ had: own ? text : "", options: steps.reduce(changed, text) }))
    .filter(({ had, options }) => options !== had && checkFloor(options, had, programs).length === 0);

test("what the floor accepts from nothing runs no other program and writes no file", () => {
  fc.assert(
    fc.property(acceptedChange(clean, false), shell, ({ options }, sh) => {
      const { ran, files, argv, stderr } = launch(options, sh);
      expect({ ran, files, stderr, first: argv[0] }).toEqual({
        ran: [],
        files: [],
        stderr: "",
        first: "waitforexitandrun",
      });
    }),
    fuzz(150),
  );
});

test("no accepted re-arranging or re-quoting of the player's words runs anything new", () => {
  fc.assert(
    fc.property(acceptedChange(players, true), shell, ({ had, options }, sh) => {
      const [before, after] = [launch(had, sh), launch(options, sh)];
      fc.pre(before.stderr === "");
      expect(after.ran.filter((name) => !before.ran.includes(name))).toEqual([]);
      expect(after.files).toEqual([]);
    }),
    fuzz(150),
  );
});

test("words are split and unquoted as a real shell does it", () => {
  const still = joined([..."ab \"'\\=é#\t", "\\\n", "$", "`"], 14).filter((text) => {
    const { words, unclosed } = splitWords(text);
    return unclosed === null && !text.endsWith("\\") && words.every((word) => word.type === "word" && !word.expands);
  });
  fc.assert(
    fc.property(still, shell, (text, sh) => {
      expect(launch(text, sh).argv.slice(2)).toEqual(splitWords(text).words.map(({ value }) => value));
    }),
    fuzz(150),
  );
});

const junk = fc.oneof(
  joined([...SYNTAX, ...VARIABLES, ...WRAPPERS, ...OWN_VARIABLES, " ", " ", "%comand%"], 14),
  fc.string({ unit: "binary" }),
  fc.tuple(players, changes).map(([text, steps]) => steps.reduce(changed, text)),
);

test("any text parses into words that tile it, and any repair passes the floor", () => {
  fc.assert(
    fc.property(junk, (text) => {
      let end = 0;
      for (const word of parseLaunchOptions(text).words) {
        expect(text.slice(end, word.start)).toMatch(/^(?:[ \t]|\\\n)*$/);
        expect(text.slice(word.start, word.end)).toBe(word.raw);
        end = word.end;
      }
      for (const repaired of [
        repairOptions(text, context),
        ...lintOptions(text, context).map((issue) => issue.repaired),
      ])
        expect(checkFloor(repaired ?? text, text, programs)).toEqual([]);
    }),
    fuzz(500),
  );
});

test("a variable reads back as it was set, and removing it restores the text", () => {
  const value = fc.string().filter((text) => !text.includes("%command%"));
  fc.assert(
    fc.property(players, value, (text, wanted) => {
      const edited = setVariable(text, "NEW", wanted);
      expect(variableValue(edited, "NEW")).toBe(wanted);
      expect(removeVariable(edited, "NEW")).toBe(text === "%command%" ? "" : text);
    }),
    fuzz(300),
  );
});
