import { describe, expect, test } from "bun:test";
import { chownSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { programChange, programKind } from "../src/program-code.ts";
import { removePartials, replaceFile } from "../src/replace-file.ts";

describe("replaceFile", () => {
  test("keeps the mode and a link, and leaves a hard link's other name alone", () => {
    const folder = scratch();
    const file = put(join(folder, "file"), "old", 0o640);
    symlinkSync("file", join(folder, "link"));
    linkSync(file, join(folder, "hard"));
    replaceFile(join(folder, "link"), "new");
    expect([readFileSync(file, "utf8"), readFileSync(join(folder, "hard"), "utf8")]).toEqual(["new", "old"]);
    expect([statSync(file).mode & 0o777, lstatSync(join(folder, "link")).isSymbolicLink()]).toEqual([0o640, true]);
    expect(readdirSync(folder).sort()).toEqual(["file", "hard", "link"]);
  });

  test.skipIf(process.getuid() !== 0)("keeps the owner", () => {
    const file = put(join(scratch(), "file"));
    chownSync(file, 1234, 1234);
    replaceFile(file, "new");
    expect(statSync(file).uid).toBe(1234);
  });

  test("creates a file with a given mode and the longest name", () => {
    const file = join(scratch(), "n".repeat(255));
    replaceFile(file, new Uint8Array([1]), { mode: 0o600 });
    expect([statSync(file).mode & 0o777, statSync(file).size]).toEqual([0o600, 1]);
  });

  test("refuses what is not a plain file, and names a missing folder", () => {
    const pipe = join(scratch(), "pipe");
    Bun.spawnSync(["mkfifo", pipe]);
    expect(() => replaceFile(pipe, "a")).toThrow("not a plain file");
    expect(() => replaceFile(join(scratch(), "no/file"), "a")).toThrow("does not exist");
  });

  test("on a full drive the old file stays, with nothing beside it", () => {
    const script = `const fs = require("fs"); fs.writeFileSync("/mnt/a", "old");
      try { require("${import.meta.dir}/../src/replace-file.ts").replaceFile("/mnt/a", Buffer.alloc(1e6)) } catch (e) { console.log(e.message) }
      console.log(fs.readdirSync("/mnt").join(), fs.readFileSync("/mnt/a", "utf8"))`;
    const { stdout } = Bun.spawnSync([
      "bwrap",
      "--dev-bind",
      "/",
      "/",
      "--size",
      "65536",
      "--tmpfs",
      "/mnt",
      process.execPath,
      "-e",
      script,
    ]);
    expect(stdout.toString()).toBe("Could not write /mnt/a: the drive is full.\na old\n");
  });

  test("what a killed write left can be removed", () => {
    const folder = scratch();
    for (const name of [".funfa-partial-1", "save"]) put(join(folder, name));
    removePartials(folder);
    expect(readdirSync(folder)).toEqual(["save"]);
  });
});

describe("program code", () => {
  const bytes = (text) => new TextEncoder().encode(text);
  const file = (text, mode = 0o644) => ({ head: bytes(text), mode });

  test.each(["MZ\x90", "\x7fELF", "#!/bin/sh", "\uFEFF#!/bin/sh"])("is known by starting with %j", (text) =>
    expect(programKind("notes.txt", bytes(text))).not.toBeNull(),
  );

  test.each([
    "a.EXE",
    "bin/d3d9.dll",
    "a.dll. ",
    "libx.so.1.2",
    "a.sh",
    "a.ſh",
    "a.bat",
    "a.ps1",
    "mod.lua",
    "InstallScript.vdf",
    ".py",
    "a.desktop",
  ])("is known by the name %j", (name) => expect(programKind(name, bytes("text"))).not.toBeNull());

  test.each(["a.ini", "dxvk.conf", "a.dll.txt", "sh", "a.exe/b.json", "a.so.cfg"])("%j is data", (name) =>
    expect(programKind(name, bytes("# a comment"))).toBeNull(),
  );

  test("an executable bit counts when it is new, or on a file that a shell would run", () => {
    expect(programChange("a.ini", file("a", 0o755), file("b", 0o755))).toBeNull();
    expect(programChange("a.ini", file("a"), file("a", 0o744))).toBe("an executable file");
    expect(programChange("a.ini", null, file("a", 0o755))).toBe("an executable file");
    expect(programChange("start", file("a", 0o755), file("b", 0o755))).toBe("an executable file");
  });

  test("a script stays one when its first line is taken away", () =>
    expect(programChange("start.x86", file("#!/bin/sh", 0o755), file("echo", 0o755))).toBe("a script"));
});
