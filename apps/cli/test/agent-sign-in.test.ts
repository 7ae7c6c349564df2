import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { submit } from "../../../packages/agent/test/support/scripted-model.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { inTerminal, KEYS } from "./support/funfa.ts";
import { GAME, type Scene, withModel } from "./support/with-model.ts";

const PLAN = [GAME, "--dry-run", "--offline"];
const GENERAL_PURPOSE = {
  HF_TOKEN: "hf_synthetic",
  GITHUB_TOKEN: "ghp_synthetic",
  AWS_PROFILE: "default",
  AWS_ACCESS_KEY_ID: "synthetic",
  AWS_SECRET_ACCESS_KEY: "synthetic",
  CLOUDFLARE_API_KEY: "synthetic",
  CLOUDFLARE_ACCOUNT_ID: "synthetic",
  GOOGLE_CLOUD_API_KEY: "synthetic",
};

/** Only the stand-in internet is there, and pi's folder is empty. */
function fresh() {
  const folder = join(scratch(), "pi");
  return { folder, auth: join(folder, "auth.json"), env: { PI_CODING_AGENT_DIR: folder, FUNFA_PI_MODEL: undefined } };
}

/** Has a real provider's host refuse every key, and gives the keys that it was sent. */
function refusing({ internet }: Scene, prefix: string) {
  internet.serve(prefix, () => Response.json({ error: { message: "Invalid key" } }, { status: 401 }));
  const sent = () => internet.requests.filter(({ url }) => url.startsWith(prefix));
  return () => sent().map(({ headers }) => headers["x-api-key"] ?? headers.authorization);
}

describe("choosing a model", () => {
  test("with none signed in, the rules plan and nothing of pi's is created", async () => {
    using scene = await withModel([]);
    const { folder, env } = fresh();
    const { code, stdout, stderr } = await scene.run(PLAN, { ...env, ...GENERAL_PURPOSE });
    expect([code, existsSync(folder)]).toEqual([0, false]);
    expect(stdout + stderr).toContain("funfa login");
  });

  test("general-purpose variables choose nothing, even once pi has loaded", async () => {
    using scene = await withModel([]);
    const { folder, env } = fresh();
    put(join(folder, "models.json"), '{"providers":{}}');
    put(join(folder, "auth.json"), '{"google-ai-ultra":{"type":"oauth","access":"a","refresh":"r","expires":9e15}}');
    const { code, stdout, stderr } = await scene.run(PLAN, { ...env, ...GENERAL_PURPOSE });
    expect([code, scene.internet.connects]).toEqual([0, []]);
    expect(stdout + stderr).toContain("No model is signed in");
  });

  test("a provider's own key chooses it, beside those variables", async () => {
    using scene = await withModel([]);
    const keys = refusing(scene, "https://api.anthropic.com/");
    const { stderr } = await scene.run(PLAN, {
      ...fresh().env,
      ...GENERAL_PURPOSE,
      ANTHROPIC_API_KEY: "synthetic-key",
    });
    expect(keys()).toEqual(["synthetic-key"]);
    expect(scene.internet.connects).toEqual(["api.anthropic.com:443"]);
    expect(stderr).toContain("did not accept the key");
  });

  test.each([
    ["what is set up in pi's folder", {}, {}, undefined, "main"],
    ["pi's default", { defaultProvider: "scripted", defaultModel: "small" }, {}, undefined, "small"],
    [
      "the configuration",
      { defaultProvider: "scripted", defaultModel: "main" },
      { model: "scripted/small" },
      undefined,
      "small",
    ],
    ["FUNFA_PI_MODEL", {}, { model: "scripted/main" }, "scripted/small", "small"],
  ])("%s comes before what follows it", async (_name, settings, config, FUNFA_PI_MODEL, expected) => {
    using scene = await withModel([submit([])]);
    put(join(scene.model.piFolder, "settings.json"), JSON.stringify(settings));
    scene.inConfig("config.jsonc", config);
    await scene.run(PLAN, { FUNFA_PI_MODEL, OPENAI_API_KEY: "synthetic", ...GENERAL_PURPOSE });
    expect(scene.model.requests.map(({ model }) => model)).toEqual([expected]);
  });

  test.each([
    ["scripted/mai", "no such"],
    ["main", "no such"],
    ["anthropic/claude-opus-5-5", "no sign-in"],
  ])("FUNFA_PI_MODEL=%s exits 2 and lists what there is", async (FUNFA_PI_MODEL, fault) => {
    using scene = await withModel([]);
    const { code, json } = await scene.run([...PLAN, "--json"], { FUNFA_PI_MODEL });
    expect([code, scene.model.requests.length]).toEqual([2, 0]);
    expect(json.error.message).toMatch(new RegExp(`${fault}.*scripted/main, scripted/small`));
  });

  test.each([
    ["auth.json", '{"anthropic": {"key": sk-unquoted'],
    ["auth.json", '{"anthropic": null}'],
    ["auth.json", "{ cut short"],
    ["models.json", '{"providers": '],
    ["models.json", '{"providers": {"x": {"models": 3}}}'],
  ])("a damaged %s is named and left as it is: %s", async (name, text) => {
    using scene = await withModel([]);
    const { folder, env } = fresh();
    const path = put(join(folder, name), text);
    const { code, json } = await scene.run([...PLAN, "--json"], env);
    expect([code, readFileSync(path, "utf8")]).toEqual([2, text]);
    expect(json.error.message).toContain(path);
    expect((await scene.run([...PLAN, "--no-agent"], env)).code).toBe(0);
  });
});

describe("funfa login", () => {
  test("stores an API key privately, which the next run uses and logout removes", async () => {
    using scene = await withModel([]);
    const keys = refusing(scene, "https://api.anthropic.com/");
    const { auth, env } = fresh();
    const terminal = inTerminal(["login"], scene.options(env));
    await terminal.choose("Whose model", "Anthropic");
    await terminal.choose("How do you sign in", "Paste an API key");
    await terminal.see("◆");
    terminal.type(` synthetic-key ${KEYS.enter}`);
    const { code, text } = await terminal.finish();
    expect([code, statSync(auth).mode & 0o777]).toEqual([0, 0o600]);
    expect(text).toContain("Signed in to Anthropic");
    expect(text).not.toContain("synthetic-key");

    await scene.run(PLAN, env);
    expect(keys()).toEqual(["synthetic-key"]);
    expect((await scene.run(["logout"], env)).stdout).toContain("Signed out of Anthropic");
    await scene.run(PLAN, env);
    expect(keys()).toHaveLength(1);
  });

  test("goes through OAuth in the compiled binary, and the next run uses the token", async () => {
    using scene = await withModel([]);
    scene.internet.serve("https://openrouter.ai/api/v1/auth/keys", { key: "synthetic-token" });
    const keys = refusing(scene, "https://openrouter.ai/api/v1/chat");
    const { env } = fresh();
    const terminal = inTerminal(["login", "openrouter"], scene.options(env));
    await terminal.choose("How do you sign in", "Sign in with a browser");
    await terminal.see("https://openrouter.ai/auth?");
    await terminal.see("◆");
    terminal.type(`synthetic-code${KEYS.enter}`);
    expect((await terminal.finish()).code).toBe(0);
    expect(JSON.parse(scene.internet.requests[0].body).code).toBe("synthetic-code");
    await scene.run(PLAN, env);
    expect(keys()).toEqual(["Bearer synthetic-token"]);
  });

  test.each([
    [
      "opens the browser on a desktop, and passes it no key",
      ":9",
      "Your browser is opening",
      /^https:\/\/openrouter.ai\/auth\?\S+ :9 $/,
    ],
    ["only prints the address without one", undefined, "Open this address", /^nothing$/],
  ])("%s", async (_name, DISPLAY, words, opened) => {
    using scene = await withModel([]);
    const PATH = scratch();
    const record = put(join(PATH, "opened"), "nothing");
    put(join(PATH, "xdg-open"), `#!/bin/sh\nprintf %s "$1 $DISPLAY $MY_KEY" > ${record}\n`, 0o755);
    const env = { ...fresh().env, PATH: `${PATH}:/usr/bin`, DISPLAY, MY_KEY: "synthetic" };
    const terminal = inTerminal(["login", "openrouter"], scene.options(env));
    await terminal.choose("How do you sign in", "Sign in with a browser");
    await terminal.see(words);
    await terminal.see("https://openrouter.ai/auth?");
    await terminal.see("◆");
    while (!opened.test(readFileSync(record, "utf8")) && !scene.read(record)?.includes("synthetic"))
      await Bun.sleep(20);
    terminal.type(KEYS.ctrlC);
    await terminal.finish();
    expect(scene.read(record)).toMatch(opened);
  });

  test("warns that a Claude subscription does not cover it, and stops on Ctrl-C", async () => {
    using scene = await withModel([]);
    const { auth, env } = fresh();
    const terminal = inTerminal(["login", "anthropic"], scene.options(env));
    await terminal.choose("How do you sign in", "Sign in with a browser");
    await terminal.see("per token");
    await terminal.see("◆");
    terminal.type(KEYS.ctrlC);
    expect((await terminal.finish()).code).toBe(130);
    expect(readFileSync(auth, "utf8")).toBe("{}");
  });

  test("does not offer the sign-in that is pi's alone", async () => {
    using scene = await withModel([]);
    const { code, text } = await inTerminal(["login", "google-ai-ultra"], scene.options(fresh().env)).finish();
    expect(code).toBe(2);
    expect(text).toContain("Name one of: anthropic, openai");
  });

  test("logout with several sign-ins and no terminal wants a name", async () => {
    using scene = await withModel([]);
    const { auth, env } = fresh();
    const key = { type: "api_key", key: "synthetic" };
    put(auth, JSON.stringify({ anthropic: key, groq: key }));
    expect((await scene.run(["logout"], env)).code).toBe(2);
    expect((await scene.run(["logout", "groq"], env)).code).toBe(0);
    expect(JSON.parse(readFileSync(auth, "utf8"))).toEqual({ anthropic: key });
  });
});
