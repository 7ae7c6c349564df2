import { describe, expect, test } from "bun:test";
import { lstatSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { placesFrom } from "../../plan/src/places.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { loadConfig } from "../src/config/load.ts";
import { saveRule } from "../src/config/save-rule.ts";
import { jsonSchema } from "../src/config/schema.ts";

/** `files` go in the configuration folder; `extra.jsonc` among them is FUNFA_CONFIG. */
function configured(files) {
  const home = scratch();
  const folder = join(home, ".config/funfa");
  for (const [name, text] of Object.entries(files)) put(join(folder, name), text);
  const places = placesFrom("extra.jsonc" in files ? { FUNFA_CONFIG: join(folder, "extra.jsonc") } : {}, home);
  return {
    places,
    file: join(folder, "config.jsonc"),
    load: (agent) => loadConfig(places, { agent }),
    error: (agent) =>
      loadConfig(places, { agent }).then(
        () => expect.unreachable(),
        (error) => error,
      ),
  };
}

const rules = ({ permission }) => permission.map(({ surface, pattern, action }) => `${surface} ${pattern} ${action}`);

describe("loading", () => {
  test("with nothing configured, no parser or schema is loaded", () => {
    const script = `import { loadConfig } from "./src/config/load.ts"; import "./src/config/save-rule.ts";
      const config = await loadConfig({ config: "${scratch()}/none", env: {} });
      console.log(config.sourcesSeconds, Object.keys(require.cache).filter((path) => /typebox|jsonc-parser|\\/yaml@/.test(path)).length,
        Object.keys(require.cache).some((path) => path.endsWith("defaults.ts")))`;
    const { stdout } = Bun.spawnSync([process.execPath, "-e", script], {
      cwd: join(import.meta.dir, ".."),
      env: { NO_COLOR: "1" },
    });
    expect(stdout.toString()).toBe("3 0 true\n");
  });

  test("keeps the written order, with a BOM, CRLF, comments and trailing commas", async () => {
    const text =
      '\uFEFF// mine\r\n{ "permission": { /* a */ "task": {"*": "deny", "10": "allow", "2": "ask", "__proto__": "ask",},\r\n}, }\r\n';
    expect(rules(await configured({ "config.jsonc": text }).load())).toEqual([
      "task * deny",
      "task 10 allow",
      "task 2 ask",
      "task __proto__ ask",
    ]);
  });

  test.each(["", "// nothing yet\n", "{}", '{"permission": {"read": "allow"}}'])(
    "%j changes nothing that matters",
    async (text) => expect((await configured({ "config.jsonc": text }).load()).sourcesSeconds).toBe(3),
  );

  test("a deny carries its reason, on a surface or on a pattern", async () => {
    const permission = { mcp: { action: "deny", reason: "One" }, bash: { "rm *": { action: "deny", reason: "Two" } } };
    const { load, file } = configured({ "config.jsonc": JSON.stringify({ permission }) });
    expect((await load()).permission).toEqual([
      { surface: "mcp", pattern: "*", action: "deny", reason: "One", source: file },
      { surface: "bash", pattern: "rm *", action: "deny", reason: "Two", source: file },
    ]);
  });

  test("later layers win, and lists add up", async () => {
    const { load, places } = configured({
      "config.jsonc":
        '{"model": "a/1", "budgets": {"turns": 5, "dollars": 9}, "instructions": ["notes.md"], "permission": "ask"}',
      "extra.jsonc":
        '{"model": "b/2", "budgets": {"turns": 7}, "instructions": ["~/more.md"], "permission": {"edit": "allow"}}',
      "agents/careful.md":
        '\uFEFF---\r\ndescription: Careful\r\nmodel: c/3\r\npermission:\r\n  task:\r\n    "*": deny\r\n    007: allow\r\n---\r\nGo slowly.\r\n',
      "agents/.careful.md.swp": "junk",
    });
    const plain = await load();
    expect(plain).toMatchObject({
      model: "b/2",
      budgets: { turns: 7, dollars: 9, seconds: 300 },
      agents: [{ name: "careful", prompt: "Go slowly." }],
    });
    expect(plain.instructions).toEqual([join(places.config, "notes.md"), join(places.home, "more.md")]);
    const careful = await load("careful");
    expect([careful.model, careful.agent.name]).toEqual(["c/3", "careful"]);
    expect(rules(careful)).toEqual(["* * ask", "edit * allow", "task * deny", "task 007 allow"]);
  });

  test("the built-in agent needs no file, and any other does", async () => {
    expect((await configured({}).load("researcher")).builtInAgent).toBe("researcher");
    expect(await configured({}).error("reseacher")).toMatchObject({
      code: "config",
      next: 'Did you mean "researcher"?',
    });
  });

  test("with a plugin, a surface may be its tool, but not a slip", async () => {
    const withSurface = (surface) =>
      configured({ "plugins/a.ts": "", "config.jsonc": `{"permission": {"${surface}": "deny"}}` });
    expect(rules(await withSurface("roll_dice").load())).toEqual(["roll_dice * deny"]);
    expect((await withSurface("winetrick").error()).next).toContain("winetricks");
  });

  test("the schema for editors is current", () => {
    const published = readFileSync(join(import.meta.dir, "../../../docs/config.schema.json"), "utf8");
    expect(JSON.parse(published)).toEqual(JSON.parse(jsonSchema()));
  });
});

describe("a mistake names its file, its line and what to do", () => {
  const phone = (fields) => `"homeAssistant": {"url": "http://ha.local:8123", "notify": "mobile_app_a"${fields}}`;

  test.each([
    ['"permissions": {}', 'Unknown key "permissions"', '"permission"'],
    ['"budgets": {"turn": 3}', 'Unknown key "budgets.turn"', '"turns"'],
    ['"budgets": {"turns": "3"}', "expected integer", "configuration.md"],
    ['"permission": {"edit": "alow"}', 'cannot be "alow"', '"allow"'],
    ['"permission": {"edit": {"a/b~": "Deny"}}', 'cannot be "Deny"', '"deny"'],
    ['"permission": {"edit": {"a": "ask", "b": true}}', "cannot be true", "allow, ask, deny"],
    ['"permission": {"edit": {"a": {"action": "deny", "reson": "b"}}}', "Unknown key", '"reason"'],
    ['"permission": ["deny"]', "cannot be", "allow, ask, deny"],
    ['"permission": {"bsah": "deny"}', 'Unknown surface "bsah"', '"bash"'],
    ['"permission": {"fetch_page": "deny"}', "Unknown surface", '"webfetch"'],
    ['"permission": {"read": {"*.env": "deny"}}', "would protect nothing", '"bash"'],
    ['"permission": {"bash": "allow", "*": "deny"}', "must come first", "top"],
    ['"permission": {"bash": "deny", "bash": "allow"}', "already stands on line 3", "Join"],
    ['"downloads": ["https://github.com/*"]', "must name the owner", "OWNER"],
    ['"model": "sonnet"', '"model" is not valid', "provider"],
    ['"mcp": {"wiki": {"comand": "a"}}', "Unknown key", '"command"'],
    [phone(""), "one place to find its token", "tokenFile"],
    [phone(', "token": "pasted.secret"'), "Unknown key", "tokenFile"],
    [phone(', "tokenVariable": "pasted.secret"'), "is not valid", "name of a variable"],
    ['"model": "a/b" "playsIn": "desktop"', "comma expected", "comma"],
    ["“model”: 1", "invalid symbol", "straight double quotes"],
    [`"a": ${"[".repeat(100_000)}`, "nest more than", "brackets"],
  ])("%#", async (line, message, next) => {
    const { error, file } = configured({ "config.jsonc": `// One\r\n{\r\n  ${line}\r\n}` });
    const found = await error();
    expect(found).toMatchObject({
      code: "config",
      message: expect.stringContaining(message),
      next: expect.stringContaining(next),
    });
    expect(found.message).toStartWith(`${file}:3: `);
    expect(found.message + found.next).not.toContain("pasted.secret");
  });

  test.each([
    ["No frontmatter", 1, "needs frontmatter"],
    ["---\nmodel: a/b\n---", 2, '"description" is missing'],
    ["---\ndescription: a\npermision: deny\n---", 3, "Unknown key"],
    ["---\ndescription: a\npermission:\n  *: deny\n---", 4, "YAML"],
    ["---\ndescription: a\npermission:\n  edit: deny\n  edit: allow\n---", 5, "already stands"],
  ])("in an agent's file: %j", async (text, line, message) => {
    const found = await configured({ "agents/a.md": text }).error();
    expect(found.message).toContain(`agents/a.md:${line}: `);
    expect(found.message).toContain(message);
  });

  test("a file that cannot be read is never skipped", async () => {
    expect((await configured({ "config.json": "{}" }).error()).next).toBe("Rename it to config.jsonc.");
    expect((await configured({ "config.jsonc": Buffer.from("\uFEFF{}", "utf16le") }).error()).next).toContain("UTF-8");
    const ansi = Buffer.from('{ "permission": { "edit": { "Spielstände/*": "deny" } } }', "latin1");
    expect((await configured({ "config.jsonc": ansi }).error()).message).toEndWith("config.jsonc is not UTF-8 text.");
    const { places, file, error } = configured({});
    const missing = { ...places, env: { FUNFA_CONFIG: `${file}.gone` } };
    await expect(loadConfig(missing)).rejects.toThrow("does not exist");
    mkdirSync(places.config, { recursive: true });
    symlinkSync("gone", file);
    expect(await error()).toMatchObject({ code: "config", message: expect.stringContaining(file) });
  });
});

describe("saving a rule", () => {
  const rule = { surface: "bash", pattern: "ls *", action: "allow", source: "saved" };
  async function saved(text) {
    const { places, file } = configured(text === null ? {} : { "config.jsonc": text });
    await saveRule(places, rule);
    return readFileSync(file, "utf8");
  }

  test.each([
    [null, '{\n  "permission": { "bash": { "ls *": "allow" } }\n}\n'],
    ["// later", '// later\n{\n  "permission": { "bash": { "ls *": "allow" } }\n}\n'],
    ['{"permission": "ask"}', '{"permission": { "*": "ask", "bash": { "ls *": "allow" } }}'],
    [
      '{"permission": {"bash": "ask" /* why */}}',
      '{"permission": {"bash": { "*": "ask", "ls *": "allow" } /* why */}}',
    ],
    ['{"permission": {"bash": {"ls *": "ask"}}}', '{"permission": {"bash": {"ls *": "allow"}}}'],
    [
      '\uFEFF{"permission": {"bash": {\r\n\t"*": "ask" // careful, now\r\n}}}',
      '\uFEFF{"permission": {"bash": {\r\n\t"*": "ask", // careful, now\r\n\t"ls *": "allow"\r\n}}}',
    ],
  ])("to %j", async (before, after) => expect(await saved(before)).toBe(after));

  test("whatever the layout, only adds text, and the rule comes last", async () => {
    const gap = fc.constantFrom("", " ", "\n", "\r\n  ", " /* a, } */ ", " // b, }\n");
    const layout = fc.tuple(
      fc.array(gap, { minLength: 8, maxLength: 8 }),
      fc.constantFrom("", ","),
      fc.constantFrom("bash", "mcp"),
    );
    const property = fc.asyncProperty(layout, async ([g, comma, surface]) => {
      const text = `${g[0]}{"permission":${g[1]}{"${surface}":{${g[2]}"*":"ask"${g[3]}${comma}${g[4]}}${g[5]}${comma}${g[6]}}}${g[7]}`;
      const { places, file, load } = configured({ "config.jsonc": text });
      await saveRule(places, rule);
      expect(rules(await load())).toEqual([`${surface} * ask`, "bash ls * allow"]);
      const comments = (source) => source.match(/\/\*.*?\*\/|\/\/.*/g);
      expect(comments(readFileSync(file, "utf8"))).toEqual(comments(text));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("a linked file stays a link", async () => {
    const { places, file } = configured({ "dotfiles.jsonc": "{}" });
    symlinkSync("dotfiles.jsonc", file);
    await saveRule(places, rule);
    expect(lstatSync(file).isSymbolicLink()).toBe(true);
    expect(readFileSync(join(places.config, "dotfiles.jsonc"), "utf8")).toContain('"ls *"');
  });

  test.each(["{ broken", "[]", '{"permission": {"bash": {"ls *": "deny"}}}', Buffer.from("// caf\xe9\n{}", "latin1")])(
    "leaves a file alone that it cannot read, or that denies the rule (%#)",
    async (text) => {
      const { places, file } = configured({ "config.jsonc": text });
      await expect(saveRule(places, rule)).rejects.toMatchObject({ code: "config" });
      expect(readFileSync(file)).toEqual(Buffer.from(text));
    },
  );
});
