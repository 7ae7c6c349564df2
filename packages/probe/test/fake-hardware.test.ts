import { describe, expect, test } from "bun:test";
import { readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Value } from "@sinclair/typebox/value";
import { MachineSchema } from "../../plan/src/machine.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { PRESETS } from "../src/machine/presets.ts";
import { fakeSysFolder, programState } from "../src/machine.ts";
import { machineFolder } from "./support/machine-folder.ts";
import { machineOf, placesWith } from "./support/machines.ts";

const saved = (content: string | Uint8Array) => put(join(scratch(), "machine.json"), content);
const doctorOutput = (machine: unknown) => JSON.stringify({ version: 1, machine, findings: [], games: [] }, null, 2);

describe("a preset", () => {
  test.each([...PRESETS.keys()])("%s is a valid machine, and its /sys reads back as the same hardware", (name) => {
    const machine = machineOf(name, { folders: ["/tmp"] });
    expect(Value.Check(MachineSchema, machine)).toBe(true);
    expect(machine).toMatchObject({ faked: name, drives: [{ holds: ["/tmp"] }] });

    const root = scratch();
    renameSync(fakeSysFolder(placesWith(name)), join(root, "sys"));
    expect(machineOf(root)).toMatchObject({
      device: { kind: machine.device.kind },
      cpu: { threads: machine.cpu.threads },
      gpus: machine.gpus.map(({ name: _, driverVersion: __, ...gpu }) => gpu),
    });
  });

  test("1 is the Steam Deck", () => {
    expect(machineOf("1")).toEqual({ ...machineOf("steam-deck"), faked: "1" });
  });

  test("has its own programs and the player's scripts, and none of this system's", () => {
    const places = placesWith("steam-deck");
    put(join(places.home, "lsfg"), "", 0o755);
    const states = ["gamescope", "/usr/bin/gamescope", "~/lsfg", "ls", "toString"].map((word) =>
      programState(places, word),
    );
    expect(states).toEqual(["ok", "ok", "ok", null, null]);
  });
});

describe("a saved file", () => {
  const machine = machineOf(machineFolder({ gpus: ["8086:46A6", "10DE:2520"], openFiles: 4096 }), {
    folders: ["/tmp"],
  });

  test("gives the machine back, also with a byte-order mark and CRLF", () => {
    for (const text of [doctorOutput(machine), `\ufeff${doctorOutput(machine).replaceAll("\n", "\r\n")}`]) {
      const faked = saved(text);
      expect(machineOf(faked, { folders: ["/tmp"] })).toEqual({ ...machine, faked });
    }
  });

  test("cannot choose where its /sys is written", () => {
    const displays = [{ connector: "x/../../../../../../escaped", resolution: null, hdr: null }];
    const places = placesWith(saved(doctorOutput({ ...machine, displays })));
    fakeSysFolder(places);
    expect([...new Bun.Glob("**/status").scanSync({ cwd: places.home, dot: true })]).toEqual([]);
  });

  test.each([
    ["", "empty"],
    [Buffer.from(`\ufeff${doctorOutput(machine)}`, "utf16le"), "Save it as UTF-8"],
    ['{"machine": {', "not valid JSON (line 1, column 14"],
    ["null", 'no "machine"'],
    ['{"games": []}', 'no "machine"'],
    [doctorOutput({ ...machine, session: "couch" }), "machine.session is not valid. One of: gaming-mode"],
    [doctorOutput({ ...machine, gpus: [{}] }), "machine.gpus.0."],
  ])("that is broken names the file and the fault (%#)", (text, fault) => {
    const path = saved(text);
    const error = expect.objectContaining({ code: "config", message: expect.stringContaining(path) });
    expect(() => machineOf(path)).toThrow(error);
    expect(() => machineOf(path)).toThrow(fault);
  });
});

describe("a folder", () => {
  test("keeps absolute, relative and looping links inside itself", () => {
    const root = machineFolder({ files: { "usr/lib/os-release": "ID=fedora\n", "usr/lib/version": "6.1\n" } });
    const link = (path: string, target: string) => {
      rmSync(join(root, path));
      symlinkSync(target, join(root, path));
    };
    link("etc/os-release", "/usr/lib/os-release");
    link("proc/meminfo", `${"../".repeat(20)}proc/meminfo`);
    link("proc/sys/kernel/osrelease", join(root, "usr/lib/version"));
    link("usr/bin/mangohud", "/usr/bin/ls");
    expect(machineOf(root)).toMatchObject({ os: { id: "fedora", kernel: "6.1" }, memory: { totalMb: null } });
    expect(machineOf(root).programs.mangohud).toBeUndefined();
  });

  test("reads the same when its files were saved on Windows, and opens no FIFO", () => {
    const root = machineFolder({ os: "ubuntu" });
    const clean = machineOf(root);
    for (const file of new Bun.Glob("{sys/**,proc/**,etc/**,usr/share/**}").scanSync({ cwd: root, absolute: true })) {
      put(file, `\ufeff${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`);
    }
    Bun.spawnSync(["mkfifo", join(root, "sys/class/dmi/id/chassis_type")]);
    expect(machineOf(root)).toEqual(clean);
  });

  test("shows its own /sys, and never the real one", () => {
    const root = machineFolder();
    expect(fakeSysFolder(placesWith(root))).toBe(join(root, "sys"));
    rmSync(join(root, "sys"), { recursive: true });
    symlinkSync("/sys", join(root, "sys"));
    const places = placesWith(root);
    expect(fakeSysFolder(places)).toStartWith(places.cache);
    expect(fakeSysFolder(placesWith(""))).toBeNull();
  });
});

test.each(["steamdeck", "0", "constructor", "/dev/null", scratch()])(
  "anything else lists the presets (%#)",
  (value) => {
    const error = expect.objectContaining({ code: "config", next: expect.stringContaining("laptop-hybrid") });
    expect(() => machineOf(value)).toThrow(error);
  },
);
