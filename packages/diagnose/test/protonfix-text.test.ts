import { expect, test } from "bun:test";
import { readProtonfix } from "../src/protonfix-text.ts";

const fix = (body) => `"""Fix for\n a game"""\n\nfrom protonfixes import util\n\n\ndef main() -> None:\n${body}\n`;

test("reads docstrings and calls, however they are laid out", () => {
  const python = fix(`    """It isn't patient."""
    # util.protontricks('commented-out')
    util.append_argument('-a#b')  # why
    util.winedll_override(
        "dinput", util.OverrideOrder.NATIVE_BUILTIN,
    )
    util.disable_esync()`);
  const read = {
    notes: ["Fix for a game", "It isn't patient."],
    calls: [
      { name: "append_argument", args: ["-a#b"] },
      { name: "winedll_override", args: ["dinput", "util.OverrideOrder.NATIVE_BUILTIN"] },
      { name: "disable_esync", args: [] },
    ],
    plain: true,
  };
  expect(readProtonfix(python)).toEqual(read);
  expect(readProtonfix(python.replaceAll("\n", "\r\n"))).toEqual(read);
});

test.each([
  ["a condition", "    if old():\n        util.disable_esync()"],
  ["a condition on one line", "    if old(): util.disable_esync()"],
  ["an early return", "    return\n    util.disable_esync()"],
  ["a computed argument", "    util.append_argument('-w' + width)"],
  ["a formatted string", "    util.append_argument(f'-w{width}')"],
  ["an escape", "    util.append_argument('a\\'b')"],
  ["code of its own", "    util.disable_esync()\n    Path('x').touch()"],
  ["a helper", "    util.disable_esync()\ndef helper():\n    util.disable_fsync()"],
  ["an unclosed string", "    util.append_argument('-a"],
])("a fix with %s is not plain", (_, body) => {
  expect(readProtonfix(fix(body)).plain).toBe(false);
});
