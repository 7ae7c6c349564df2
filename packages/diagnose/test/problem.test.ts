import { expect, test } from "bun:test";
import { PROBLEM_MENU, problemFrom } from "../src/problem.ts";

test("each answer of the menu maps to its own kind alone", () => {
  expect(PROBLEM_MENU.map(({ label }) => problemFrom(label).kinds)).toEqual(PROBLEM_MENU.map(({ kind }) => [kind]));
});

test.each([
  ["Won’t launch", ["start"]],
  ["I press Play and nothing happens", ["start"]],
  ["black screen", ["start"]],
  ["silent exit", ["crash"]],
  ["goes back to the desktop", ["crash"]],
  ["returns to the library", ["start"]],
  ["out of video RAM", ["crash"]],
  ["no game starts", ["start"]],
  ["works fine, no crashes", []],
  ["no crash, just slow", ["slow"]],
  ["does not run smoothly", ["slow"]],
  ["I can't save", ["other"]],
  ["error 0xc000007b", ["start"]],
  ["CRASHES on startup", ["start", "crash"]],
  ["crashes when loading a save", ["crash"]],
  ["crashes after the intro video", ["crash", "picture"]],
  ["runs at 10fps", ["slow"]],
  ["very slow, with graphical glitches", ["slow", "picture"]],
  ["it uses the integrated graphics card", ["slow"]],
  ["audio stutters", ["sound"]],
  ["my DualSense doesn't work", ["controller"]],
  ["mods do not load", ["mods"]],
  ["the game won't start with mods", ["start", "mods"]],
  ["how do I get rid of the stupid launcher", ["launcher"]],
  ["the launcher does not open", ["start"]],
  ["lost my progress", ["saves"]],
  ["no sound and no controller", ["controller", "sound"]],
  ["das Spiel ist kaputt", ["other"]],
  ["It works now!", []],
  ["  ", []],
])("%p is %p", (text, kinds) => {
  expect(problemFrom(text)).toEqual({ text, kinds });
});
