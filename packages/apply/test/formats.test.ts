import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { iniValues, restoreIniValues, setIniValue } from "../src/formats/ini.ts";
import { escaped, gameKeys, keyIn, parseRegistry, revertRegistry, writeRegistry } from "../src/formats/registry.ts";
import { readText } from "../src/formats/text-file.ts";

const bytes = (text) => Buffer.from(text, "latin1");
const text = (content) => Buffer.from(content).toString("latin1");

test("any bytes come back from being held as text", () => {
  const start = fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb, 0xbf], [65, 0, 66, 0], [0, 65, 0, 66]);
  fc.assert(
    fc.property(start, fc.uint8Array(), (mark, rest) => {
      const content = Buffer.from([...mark, ...rest]);
      const file = readText(content);
      expect(Buffer.from(file.encode(file.text))).toEqual(content);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

describe("setting [Video] Fps to 60", () => {
  test.each([
    ["a plain value", "[Video]\nFps=30\n", "[Video]\nFps=60\n"],
    ["other letter case and spacing", "[ video ]\r\n  FPS = 30  \r\n", "[ video ]\r\n  FPS = 60  \r\n"],
    ["a comment after it", "[Video]\nFps=30 ; cap\n", "[Video]\nFps=60 ; cap\n"],
    ["a quoted value with a semicolon", '[Video]\nFps="a ;b"\n', "[Video]\nFps=60\n"],
    ["an empty value", "[Video]\r\nFps=\r\nA=1\r\n", "[Video]\r\nFps=60\r\nA=1\r\n"],
    ["a commented-out key", "[Video]\n;Fps=30\n", "[Video]\nFps=60\n;Fps=30\n"],
    ["the key in another section", "[Video]\nA=1\n\n[B]\nFps=1\n", "[Video]\nA=1\nFps=60\n\n[B]\nFps=1\n"],
    ["no final newline", "[Video]\r\nA=1", "[Video]\r\nA=1\r\nFps=60"],
    ["no such section", "[A]\r\nB=1\r\n", "[A]\r\nB=1\r\n\r\n[Video]\r\nFps=60\r\n"],
    ["an empty file", "", "[Video]\nFps=60\n"],
    ["a section that comes twice", "[Video]\nFps=1\n[Video]\nFps=2\n", "[Video]\nFps=60\n[Video]\nFps=60\n"],
    ["a UTF-8 mark", "\xef\xbb\xbf[Video]\nFps=30\n", "\xef\xbb\xbf[Video]\nFps=60\n"],
    ["another code page", "[Video]\nName=\xe9\xa0\nFps=30\n", "[Video]\nName=\xe9\xa0\nFps=60\n"],
  ])("%s", (_name, before, after) => {
    expect(text(setIniValue(bytes(before), "Video", "Fps", "60"))).toBe(after);
  });

  test.each([
    ["with a mark", (value) => Buffer.from(`\ufeff${value}`, "utf16le")],
    ["without one", (value) => Buffer.from(value, "utf16le")],
    ["big-endian", (value) => Buffer.from(`\ufeff${value}`, "utf16le").swap16()],
  ])("UTF-16 %s", (_name, encode) => {
    const changed = setIniValue(encode("[Video]\r\nName=鬼谷\r\n"), "Video", "Fps", "60");
    expect(Buffer.from(changed)).toEqual(encode("[Video]\r\nName=鬼谷\r\nFps=60\r\n"));
  });

  test("a list is not flattened", () => {
    expect(() => setIniValue(bytes("[Video]\nFps=1\nFps=2\n"), "Video", "Fps", "60")).toThrow("it is a list");
  });

  test("each copy of a section gets its own value back", () => {
    const before = bytes("[Video]\nFps=1\n[Video]\nFps=\xe9\n");
    const changed = setIniValue(before, "Video", "Fps", "60");
    expect(text(restoreIniValues(changed, "Video", "Fps", iniValues(before, "Video", "Fps")))).toBe(text(before));
  });
});

describe("Wine's registry", () => {
  const USER = String.raw`WINE REGISTRY Version 2
;; All keys relative to \\User\\S-1-5-21-0-0-0-1000

#arch=win64

[Software\\Maker\\Game \[1\]] 1700000000
#time=1da17f0e0000000
@="default"
"Progress"=hex:01,02,\
  03,04
"say \"hi\""="x"

[Software\\Wine] 1700000000
"Version"="win10"
`;
  const parse = (content) => parseRegistry(bytes(content), "user.reg");

  test("any lines come back as they were", () => {
    const line = fc.oneof(fc.constantFrom(...USER.split("\n")), fc.stringMatching(/^[ "@#a=\\]{0,8}$/));
    fc.assert(
      fc.property(fc.array(line, { maxLength: 30 }), (lines) => {
        const content = `${["WINE REGISTRY Version 2", ...lines].join("\n")}\n`;
        expect(text(writeRegistry(parse(content)))).toBe(content);
      }),
      { seed: 2, numRuns: 500 },
    );
  });

  test("a file that is no registry is refused", () => {
    expect(() => parse("\0\0\0")).toThrow("user.reg is damaged");
    expect(() => parse("WINE REGISTRY Version 2\n[Softw")).toThrow("cut short");
  });

  test("text cannot leave its quotes", () => {
    expect(escaped('a"\n[b]\\é', '"')).toBe(String.raw`a\"\x000a[b]\\\x00e9`);
  });

  test("only the game's keys count as its saves", () => {
    expect(gameKeys(parse(USER)).map(({ name }) => name)).toEqual([String.raw`Software\\Maker\\Game \[1\]`]);
  });

  test("reverting takes back our values and keeps later ones", () => {
    const ours = parse(USER);
    keyIn(ours, String.raw`Software\\Wine`).values.set('"version"', '"Version"="win7"\n');
    keyIn(ours, String.raw`Software\\Wine\\New`).values.set('"a"', '"a"="1"\n');
    const played = (content) => content.replace("03,04", "09,09");
    const present = parse(played(text(writeRegistry(ours))));
    expect(revertRegistry(present, parse(USER), ours)).toBe(0);
    expect(text(writeRegistry(present)).trimEnd()).toBe(played(USER).trimEnd());

    const changed = parse(text(writeRegistry(ours)).replace("win7", "win81"));
    expect(revertRegistry(changed, parse(USER), ours)).toBe(1);
    expect(text(writeRegistry(changed))).toContain('"Version"="win81"');
  });
});
