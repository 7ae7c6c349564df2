import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { parseBinary } from "../src/keyvalues/binary.ts";
import { childrenOf, isBlock, textAt } from "../src/keyvalues/entry.ts";
import { parseText } from "../src/keyvalues/text.ts";
import { restore, setValue, snapshot } from "../src/keyvalues/text-edit.ts";
import { openAppInfo } from "../src/steam/appinfo.ts";
import { parseShortcuts } from "../src/steam/shortcuts.ts";
import { detailsOf, nameOf, typeOf } from "../src/steam/store-facts.ts";
import { readSteamPlay } from "../src/steam/tools.ts";

test.each([
  ['"a"\n{\n\t"b"\t"c"\n', "it is cut short at line 4"],
  ['"a"\n{\n\t"b"\t"c', "it is cut short in a quote at line 3"],
  ['"a"\n{\n}\n}', "a brace is out of place at line 4"],
  ['"a"\n{\n}\n\0\0\0', "it has a zero byte at line 4"],
  ["a{".repeat(100_000), "it nests more than 64 levels deep"],
  ["a b ".repeat(1_000_001), "it has more than 1000000 keys"],
])("bad text %# is refused with its cause", (text, message) => {
  expect(() => parseText(text)).toThrow(message);
});

test("binary nesting is limited", () => {
  expect(() => parseBinary(Buffer.alloc(100_000))).toThrow("it nests more than 64 levels deep");
});

test("a new key is laid out as Steam lays it out, with the file's line ends", () => {
  expect(setValue('"A"\r\n{\r\n}\r\n', ["a", "b", "c"], 'x="1"')).toBe(
    '"A"\r\n{\r\n\t"b"\r\n\t{\r\n\t\t"c"\t\t"x=\\"1\\""\r\n\t}\r\n}\r\n',
  );
});

describe.skipIf(noShared)("real files", () => {
  const data = (...path) => shared("data/steam", ...path);
  const filesIn = (folder) => (noShared ? [] : readdirSync(data(folder)).map((name) => `${folder}/${name}`));
  const texts = ["acf", "config", "libraryfolders", "tools", "syntax"]
    .flatMap(filesIn)
    .filter((path) => !path.includes("partial"));
  const python = (script, path) => Bun.spawnSync(["/usr/bin/python3", "-c", `import vdf,json,sys;${script}`, path]);
  const hasPeer = !noShared && Bun.which("/usr/bin/python3") && python("", "").success;

  test.each(texts)("%s takes a change and gives it back", (path) => {
    const text = readFileSync(data(path), "latin1");
    const keys = [childrenOf(parseText(text))[0]?.key ?? "root", "funfa", "value"];
    const changed = setValue(text, keys, 'é "\\');
    expect(textAt(parseText(changed), ...keys)).toBe('é "\\');
    expect(restore(changed, keys, snapshot(text, keys))).toBe(text);
  });

  const merged = (entry, into = {}) => {
    for (const child of childrenOf(entry))
      into[child.spelling] = isBlock(child) ? merged(child, into[child.spelling]) : child.value;
    return into;
  };
  // python-vdf ends a bare word at a backslash, and reads the \r of ..\resource as a line end.
  test.skipIf(!hasPeer).each(texts.filter((path) => !/unquoted|440/.test(path)))(
    "%s reads as python-vdf reads it",
    (path) => {
      const peer = python("print(json.dumps(vdf.load(open(sys.argv[1],encoding='utf-8-sig'))))", data(path));
      expect(merged(parseText(readFileSync(data(path), "latin1")))).toEqual(JSON.parse(peer.stdout.toString()));
    },
  );

  test.each(filesIn("shortcuts"))("%s gives named shortcuts", (path) => {
    const shortcuts = parseShortcuts(readFileSync(data(path)));
    expect(shortcuts.length).toBeGreaterThan(0);
    for (const { id, name, executable } of shortcuts)
      expect([Number(id) >= 2 ** 31, name !== "", executable[0] !== '"']).toEqual([true, true, true]);
  });

  const open = (name) => openAppInfo(data("appinfo", name), (message) => expect.unreachable(message));

  test("appinfo 27 and 28 give the same apps", () => {
    const [older, newer] = ["v27-small.vdf", "v28-derived.vdf"].map(open).map((info) => {
      const apps = [];
      info.forEachId((id) => apps.push({ id, name: nameOf(info, id) }));
      return apps;
    });
    expect(older).toHaveLength(10);
    expect(older.some(({ name }) => name)).toBeTrue();
    expect(newer).toEqual(older);
  });

  test("appinfo 29 gives Half-Life's programs and ratings", () => {
    const info = open("v29-cut.vdf");
    expect([nameOf(info, "70"), typeOf(info, "70")]).toEqual(["Half-Life", "game"]);
    expect(detailsOf(info, "70", "windows")).toMatchObject({
      executable: "hl.exe",
      ratings: [{ rating: "verified" }, { rating: "compatible" }],
    });
    expect(detailsOf(info, "70", "native").executable).toBe("hl.sh");
  });

  test("Valve's list of tools resolves an alias", () => {
    const play = readSteamPlay(open("v27-steamplay.vdf"));
    expect(play.tools.map(({ key }) => key)).toContain("proton_513");
    expect(play.unalias("proton_316_beta")).toBe("proton_316");
  });
});
