import { expect, test } from "bun:test";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { put } from "../../../packages/plan/test/support/scratch.ts";
import { applying, USER_REG } from "./support/applying.ts";
import { repository } from "./support/funfa.ts";

// Players keep their journals across updates. Never regenerate this fixture: a new format gets one of its own.
test("a run recorded in version 1 of the journal is shown and undone", async () => {
  const it = applying({
    proton: "proton_9",
    launchOptions: "PROTON_LOG=1 %command%",
    files: { "game.ini": "[Video]\nFps=60\nLater=1\n", "mods/new.ini": "new" },
    prefix: { "user.reg": USER_REG.replace("win10", "win7").replace("00000003", "00000009") },
  });
  const folder = join(it.state, "runs/20270102-163543-3dce");
  cpSync(join(repository, "packages/apply/test/fixtures/journal-1"), folder, { recursive: true });
  const journal = join(folder, "journal.jsonl");
  put(journal, it.read(journal).replaceAll("/home/player", it.steam.home));

  expect((await it.history("20270102-163543-3dce")).statuses).toEqual(Array(6).fill("applied"));
  expect((await it.undo()).statuses).toEqual(Array(6).fill("undone"));
  expect([it.steam.protonOf(it.game.id), it.steam.launchOptionsOf(it.game.id)]).toEqual([undefined, undefined]);
  expect(it.read(it.inGame("game.ini"))).toBe("[Video]\nFps=30\nLater=1\n");
  expect(existsSync(it.inGame("mods"))).toBe(false);
  expect(it.read(it.inPrefix("user.reg"))).toBe(USER_REG.replace("00000003", "00000009"));
  expect(it.read(join(it.steam.home, "steam-48190.log"))).toBe("log");
});
