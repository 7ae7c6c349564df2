import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call, submit } from "../../../packages/agent/test/support/scripted-model.ts";
import { splitWords } from "../../../packages/plan/src/launch-options/words.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { noShared, shared } from "../../../packages/plan/test/support/shared.ts";
import { apart, applying } from "./support/applying.ts";
import { funfa, inTerminal, repository } from "./support/funfa.ts";
import { GAME, withModel } from "./support/with-model.ts";

function homeWith(config) {
  const home = scratch();
  put(join(home, ".config/funfa/config.jsonc"), config);
  return home;
}

test.skipIf(noShared)("the published rule cases give their answers", async () => {
  const cases = JSON.parse(readFileSync(shared("cases/rules.json"), "utf8"));
  const answers = [];
  for (const { rules, surface, subject, headless, why } of cases) {
    const flags = ["--no-defaults", "--game-dir", "~/game", "--json", ...(headless ? ["--headless"] : [])];
    const home = homeWith(JSON.stringify({ permission: rules }));
    const { code, json } = await funfa(["permissions", "check", surface, subject, ...flags], { home });
    answers.push([why, code, json.action ?? json.error.code]);
  }
  expect(answers).toEqual(cases.map(({ why, expect }) => (expect === "error" ? [why, 2, "config"] : [why, 0, expect])));
  expect(answers).not.toBeEmpty();
});

// Each jsonc block is a configuration, and the console blocks after it run under that configuration.
test.each(["configuration", "permissions", "security", "home-assistant"])(
  "the examples in docs/%s.md hold",
  async (page) => {
    const blocks = [
      ...readFileSync(join(repository, `docs/${page}.md`), "utf8").matchAll(/^```(jsonc|console)\n(.*?)^```/gms),
    ];
    expect(blocks).not.toBeEmpty();
    let home = "";
    for (const [index, [, language, text]] of blocks.entries()) {
      if (language === "jsonc") home = homeWith(text);
      const unused = blocks[index + 1]?.[1] === "console" ? "" : "$ funfa permissions check skill plan\nallow";
      for (const example of (language === "console" ? text : unused).split(/^\$ funfa /m).slice(1)) {
        const [line, first, ...more] = example.trim().split("\n");
        const words = splitWords(line).words.map((word) => word.value);
        const { code, stdout, stderr } = await funfa(words, { home });
        const printed = code === 0 ? stdout : stderr.replace(/\s+/g, " ");
        if (code === 0) expect([line, stdout.split("\n")[0]]).toEqual([line, first]);
        for (const wanted of [first, ...more]) expect(printed).toContain(wanted);
      }
    }
  },
);

describe("a run under the player's rules", () => {
  const steps = [
    { kind: "set_launch_options", options: "PROTON_LOG=1 %command%" },
    { kind: "set_proton", tool: "proton_9" },
    { kind: "edit", path: "game.ini", old: "Fps=30", new: "Fps=60" },
    { kind: "edit", path: "other.cfg", old: "", new: "a=1" },
  ];
  function configured(config) {
    const world = applying();
    const file = put(join(world.steam.places.config, "config.jsonc"), config);
    return { ...world, file, options: { home: world.steam.home, wrapper: apart() } };
  }

  test("with no terminal, default-deny applies exactly what is allowed, and can be undone", async () => {
    const permission = { "*": "deny", set_launch_options: "allow", edit: { "*.ini": "allow" } };
    const { steam, game, planFile, options, inGame, read, files, undo, history } = configured(
      JSON.stringify({ permission }),
    );
    const before = files();
    const { code, json } = await funfa(["apply", planFile(steps), "--offline", "--json"], options);
    expect([code, json.steps.map(({ status }) => status)]).toEqual([3, ["applied", "denied", "applied", "denied"]]);
    expect([steam.launchOptionsOf(game.id), steam.protonOf(game.id) ?? ""]).toEqual([steps[0].options, ""]);
    expect([read(inGame("game.ini")), existsSync(inGame("other.cfg"))]).toEqual(["[Video]\nFps=60\n", false]);
    expect((await history(json.run)).json.decisions.map(({ decision }) => decision)).toEqual([
      "allowed",
      "denied",
      "allowed",
      "denied",
    ]);
    expect((await undo()).code).toBe(0);
    expect(files()).toEqual(before);
  });

  test("a mistake in the configuration stops it before anything changes", async () => {
    const { apply, files, file } = configured('{\n"permission": {\n"edit": "denny"}}');
    const before = files();
    const { code, json } = await apply(steps);
    expect([code, json.error.code]).toEqual([2, "config"]);
    expect(json.error.message).toStartWith(`${file}:3: `);
    expect(files()).toEqual(before);
  });
});

test("a plan file's summary is shown only if it holds no command, even with no step to refuse", async () => {
  const { steam, game } = applying();
  async function shown(summary) {
    const file = put(
      join(scratch(), "plan.json"),
      JSON.stringify({ version: 1, game: { id: game.id }, summary, steps: [] }),
    );
    return (await funfa(["apply", file, "--offline"], { home: steam.home, wrapper: apart() })).stdout;
  }
  expect(await shown("Nothing needs fixing.")).toContain("Nothing needs fixing.");
  expect(await shown("Run sudo canary")).not.toContain("canary");
});

test("a rule saved at the terminal keeps the comments, and answers the next run", async () => {
  const look = (command) => [call("bash", { command }), submit([])];
  using scene = await withModel([...look("uname -s"), ...look("uname -o")]);
  const file = scene.inConfig("config.jsonc", '{ "permission": { "bash": {\n  "*": "ask" // Mine.\n} } }\n');
  const terminal = inTerminal([GAME, "--problem", "crashes", "--offline"], scene.options());
  await terminal.choose("read-only command?", "Always, and save");
  expect((await terminal.finish()).code).toBe(0);
  expect(scene.read(file)).toBe('{ "permission": { "bash": {\n  "*": "ask", // Mine.\n  "uname *": "allow"\n} } }\n');
  await scene.run([GAME, "--offline"]);
  expect(scene.results().join()).toContain("GNU/Linux");
});

test("an agent's file is read by the binary, and a check writes nothing", async () => {
  const home = homeWith("{}");
  const agent = put(join(home, ".config/funfa/agents/a.md"), "---\ndescription: A\npermission:\n  bash: no\n---\n");
  expect((await funfa(["permissions", "check", "bash", "ls", "--json"], { home })).json.error.message).toStartWith(
    `${agent}:4: `,
  );
  put(agent, "---\ndescription: A\npermission:\n  bash: deny\n---\n");
  expect((await funfa(["permissions", "check", "bash", "ls", "--json"], { home })).json.action).toBe("allow");
  expect(existsSync(join(home, ".local"))).toBe(false);
});
