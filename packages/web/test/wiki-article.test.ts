import { expect, test } from "bun:test";
import { readArticle } from "../src/sources/wiki-article.ts";
import { DEEPEST_NESTING, LONGEST_WIKITEXT } from "../src/sources/wikitext.ts";
import { article } from "./support/services.ts";

const USER = "/prefix/drive_c/users/steamuser";

test.each(["\n", "\r\n"])("an article gives its facts and fixes (%j)", (lineEnd) => {
  expect(readArticle(article("7").replaceAll("\n", lineEnd))).toEqual({
    steamIds: ["7", "11", "12"],
    facts: {
      engine: "Unreal Engine 4",
      settings: `${USER}/AppData/Local/Example/Saved/Config/`,
      saves: `${USER}/Documents/My Games/Example/`,
      direct3d: "11, 12",
      "32-bit": "false",
      anticheat: "Easy Anti-Cheat",
      cutscenes: "Bink 2",
      drm: "Steam. Denuvo",
    },
    fixes: [
      {
        heading: "Freezes in menus",
        text: "Fix: Edit the settings\n# Open `/game/Config/Engine.ini`.\n# Set `bSmooth=False`.",
      },
    ],
  });
});

test.each([
  [String.raw`Delete %LOCALAPPDATA%\Game\a.cfg`, `Delete ${USER}/AppData/Local/Game/a.cfg`],
  [String.raw`{{folder|C:\ProgramData\Game}}`, "`/prefix/drive_c/ProgramData/Game`"],
  [String.raw`{{P|game}}\bin and {{p|hkcu}}\Software\Game`, String.raw`/game/bin and HKEY_CURRENT_USER\Software\Game`],
  ["Add <nowiki>{{a|b}}</nowiki> <!-- hidden -->here<ref name=a/>", "Add {{a|b}} here"],
  [
    "Press {{key|Alt|Enter}} and see '''[https://example.com this]'''",
    "Press Alt+Enter and see this (https://example.com)",
  ],
  ["[[File:a.png|thumb|A [[link]]]]Use %command% {{never|closed=1", "Use %command% {{never|closed=1"],
])("%s reads as %s", (wikitext, text) => {
  expect(readArticle(`==Issues fixed==\n${wikitext}`).fixes[0].text).toBe(text);
});

test.each([
  ["{{ii}} All versions require {{DRM|Denuvo}}.", true],
  ["{{++}} Denuvo was removed from all versions in 2021.", false],
  ["{{Availability/row|Steam|1|Steam|{{DRM|Denuvo}} was removed in 2021.}}", false],
  ["{{Availability/row|Epic Games Store|1|Epic|{{DRM|Denuvo}}}}", false],
])("after %s, Denuvo is %p", (line, denuvo) => {
  expect(/Denuvo/.test(readArticle(`==Availability==\n${line}`).facts.drm ?? "")).toBe(denuvo);
});

test("past its limits a page is refused", () => {
  const nested = (depth: number) => `${"{{code|".repeat(depth)}a${"}}".repeat(depth)}`;
  expect(readArticle(nested(DEEPEST_NESTING)).fixes).toEqual([]);
  expect(() => readArticle(nested(DEEPEST_NESTING + 1))).toThrow("nested too deeply");
  expect(() => readArticle("a".repeat(LONGEST_WIKITEXT + 1))).toThrow("too long");
});
