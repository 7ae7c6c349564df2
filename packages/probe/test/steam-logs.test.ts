import { describe, expect, test } from "bun:test";
import { FOLDER, STEAM } from "../../plan/test/support/dossier.ts";
import { readOne, texts } from "./support/logs.ts";

const OURS = "4000000";
const OTHER = "620";
const OTHER_FOLDER = `${STEAM}/steamapps/common/Portal 2`;

const at = (time: string, ...lines: string[]) => lines.map((line) => `[2026-03-01 ${time}] ${line}\n`).join("");
const begins = (id: string, pid = 100, folder = id === OTHER ? OTHER_FOLDER : FOLDER) => [
  `chdir "${folder}"`,
  `Game Recording - would start recording game ${id}, but recording for this game is disabled`,
  `Adding process ${pid} for gameID ${id}`,
];
const ends = (id: string, pid = 100) => `Removing process ${pid} for gameID ${id}`;
const error = (name: string) => `${name}: Permission denied`;
const errorsIn = (log) => texts(log)?.map((text) => text.match(/\] (\w+)/)[1]);

describe("console-linux.txt", () => {
  test.each([
    [
      "only the last launch counts",
      at("10:00:00", ...begins(OURS), error("old"), ends(OURS)) +
        at("11:00:00", ...begins(OURS), error("new"), ends(OURS)),
      ["new"],
    ],
    [
      "a clean last launch clears an old error",
      at("10:00:00", ...begins(OURS), error("old"), ends(OURS), ...begins(OURS), ends(OURS)),
      [],
    ],
    [
      "lines before and after it are not the game's",
      at("10:00:00", error("before"), ...begins(OURS), error("ours"), ends(OURS), error("after")),
      ["ours"],
    ],
    [
      "another game's launches are left out",
      at("10:00:00", ...begins(OURS), error("ours"), ends(OURS), ...begins(OTHER), error("theirs"), ends(OTHER)),
      ["ours"],
    ],
    [
      "a game that starts and ends meanwhile keeps its lines",
      at("10:00:00", ...begins(OURS), ...begins(OTHER, 7), error("theirs"), ends(OTHER, 7), error("ours"), ends(OURS)),
      ["ours"],
    ],
    [
      "a line that names a game running beside it is left out",
      at(
        "10:00:00",
        ...begins(OTHER, 7),
        ...begins(OURS),
        `${error("theirs")} /steamapps/compatdata/${OTHER}/pfx`,
        `${error("theirs")} '${OTHER_FOLDER}/bin'`,
        `${error("ours")} '${STEAM}/steamapps/common/Proton 10.0/proton'`,
      ),
      ["ours"],
    ],
    [
      "an error before the first process counts",
      at("10:00:00", `chdir "${FOLDER}"`, error("ours"), `Adding process 1 for gameID ${OURS}`, ends(OURS, 1)),
      ["ours"],
    ],
    [
      "it lasts until its last process ends",
      at("10:00:00", ...begins(OURS), `Adding process 2 for gameID ${OURS}`, ends(OURS)) +
        at("12:00:00", error("ours"), ends(OURS, 2)),
      ["ours"],
    ],
    [
      "a launch that never had a process is known by its folder, and lasts minutes",
      at("10:00:00", `chdir "${FOLDER}/bin"`, error("ours")) + at("13:00:00", error("later")),
      ["ours"],
    ],
    [
      "the game's own talk of folders and versions ends nothing",
      at("10:00:00", ...begins(OURS), "sh: chdir /tmp failed", "Client version: 1.2", error("ours")),
      ["ours"],
    ],
    [
      "a restart of Steam ends a launch",
      at("10:00:00", ...begins(OURS), error("ours"), "Startup - updater built Jan 1 2026", error("steam")),
      ["ours"],
    ],
    [
      "a launch whose end went unlogged is replaced by the next",
      at("10:00:00", ...begins(OURS), error("old"), ...begins(OURS, 2), error("new"), ends(OURS, 2), error("after")),
      ["new"],
    ],
    [
      "without chdir lines, processes mark it",
      at("10:00:00", `Adding process 1 for gameID ${OURS}`, error("old"), ends(OURS, 1)) +
        at("10:01:00", `Adding process 2 for gameID ${OURS}`, error("new"), ends(OURS, 2)),
      ["new"],
    ],
    [
      "an id that only starts like the game's is another's",
      at("10:00:00", ...begins(`${OURS}1`, 1, `${FOLDER} 2`), error("x")),
    ],
    ["a game that shares the folder is another", at("10:00:00", ...begins(OTHER, 1, FOLDER), error("theirs"))],
  ])("%s", async (...[, content, wanted]) => {
    expect(errorsIn(await readOne("console", content))).toEqual(wanted);
    expect(errorsIn(await readOne("console", content.replaceAll("\n", "\r\n")))).toEqual(wanted);
  });

  test("a long launch is kept whole, amid much else", async () => {
    const noise = "some chatter\n".repeat(20_000);
    const launch = at("10:00:00", ...begins(OURS), error("early")) + noise;
    const later = at("10:00:00", `Adding process 2 for gameID ${OURS}`) + noise + at("10:00:00", error("late"));
    const content = at("09:00:00", ...begins(OURS), error("old"), ends(OURS)) + noise + launch + later;
    expect(errorsIn(await readOne("console", content))).toEqual(["early", "late"]);
  });

  test("is dated by the launch, not by the file", async () => {
    const content = at("10:00:00", ...begins(OURS)) + at("10:30:00", ends(OURS)) + at("18:00:00", ...begins(OTHER));
    expect((await readOne("console", content)).modified).toBe(new Date(2026, 2, 1, 10, 30, 0, 999).getTime());
  });

  test("knows a shortcut by its long id", async () => {
    const logId = "17697682656126304256";
    const content = at("10:00:00", ...begins(logId, 1, "/elsewhere"), error("ours"));
    expect(errorsIn(await readOne("console", content, { logId, game: { id: "4120562844" } }))).toEqual(["ours"]);
  });
});

describe("compat_log.txt", () => {
  const session = (id: string) => `StartSession: appID ${id} session 1a2b`;
  const release = (id: string) => `OnAppLifetimeNotification: release session(s) for appID ${id}`;

  test.each([
    ["the last session", at("10:00:00", session(OURS), error("old"), session(OURS), error("new")), ["new"]],
    ["up to its release", at("10:00:00", session(OURS), error("ours"), release(OURS), error("after")), ["ours"]],
    [
      "up to another game's",
      at("10:00:00", session(OURS), error("ours"), session(OTHER), error("theirs"), release(OTHER), error("after")),
      ["ours"],
    ],
    ["nothing for a game that is only mapped", at("10:00:00", `Mapping AppID ${OURS} to tool "x"`, error("steam"))],
  ])("gives %s", async (...[, content, wanted]) => {
    expect(errorsIn(await readOne("compat", content))).toEqual(wanted);
  });
});

test("the search through a large log shows progress", async () => {
  const events = [];
  const content = at("10:00:00", ...begins(OURS), error("ours"), ends(OURS)) + "other output\n".repeat(3_000_000);
  const log = await readOne("console", content, { emit: (event) => events.push(event) });
  expect(errorsIn(log)).toEqual(["ours"]);
  expect(events.at(-1)).toMatchObject({ type: "progress", text: "Searching some.log", doneBytes: content.length });
});
