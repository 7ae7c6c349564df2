import { expect, test } from "bun:test";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "../../../plan/test/support/scratch.ts";

const BWRAP = Bun.which("bwrap");
export const CHROMIUM = Bun.which("chromium");

/**
 * A test that runs with its own processes and its own network, so that it can hold port 8080 and start a `steam`, and
 * can never reach a real one. It does so by running its file again, inside bubblewrap.
 */
export function isolated(file: string, name: string, body: () => Promise<void>, skip = false) {
  if (process.env.ISOLATED_TEST) return void (process.env.ISOLATED_TEST === name && test(name, body, 60_000));
  const outside = async () => {
    const walls = ["--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
    const env = { PATH: process.env.PATH, HOME: scratch(), TMPDIR: scratch(), ISOLATED_TEST: name };
    const child = Bun.spawn([BWRAP, ...walls, process.execPath, "test", file, "-t", `^${RegExp.escape(name)}$`], {
      env,
      stdout: "ignore",
      stderr: "pipe",
    });
    const report = await child.stderr.text();
    expect(report).toContain(" 1 pass");
    expect(await child.exited).toBe(0);
  };
  test.skipIf(skip || !BWRAP)(name, outside, 90_000);
}

export async function until(isDone: () => unknown) {
  for (const deadline = Date.now() + 40_000; !(await isDone()); await Bun.sleep(20)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${isDone}`);
  }
}

/** A process that has a name, arguments and an environment, and does nothing. */
export function startAs(name: string, { args = [] as string[], env = {}, folder = scratch() } = {}) {
  copyFileSync("/bin/sh", join(folder, name));
  return Bun.spawn([join(folder, name), "-c", "read line", ...args], { env, stdin: "pipe" });
}

/**
 * A running `steam`, and the `steam`, `flatpak` and `snap` commands in a folder for PATH. `-shutdown` runs `onExit`, as
 * Steam writes its files on the way out, and ends it. Each call is recorded with its environment.
 */
export function runningSteam({ onExit = "", ...how }: { onExit?: string; args?: string[]; env?: object } = {}) {
  const [child, bin] = [startAs("steam", how), scratch()];
  const log = join(bin, "calls");
  const script = `#!/bin/sh
env > "${bin}/environment"
echo "$(basename "$0") $*" >> "${log}"
case "$*" in *-shutdown) ${onExit || ":"}; kill ${child.pid};; esac\n`;
  for (const command of ["steam", "flatpak", "snap"]) put(join(bin, command), script, 0o755);
  return {
    child,
    PATH: `${bin}:/usr/bin:/bin`,
    calls: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split(/ *\n/) : []),
    environment: () => readFileSync(join(bin, "environment"), "utf8"),
  };
}

/** Synthetic: it follows the published typings, and like Steam it applies a change a moment after the call. */
const STEAM_CLIENT = `const apps = {};
const app = (id) => (apps[id] ??= { strLaunchOptions: "", strShortcutLaunchOptions: "", strCompatToolName: "proton_10",
  nCompatToolPriority: 75, eEnableThirdPartyControllerConfiguration: 1 });
const later = (id, change) => void setTimeout(() => { Object.assign(app(id), change); fetch("/state", { method: "POST", body: JSON.stringify(apps) }); }, 30);
window.SteamClient = { Apps: {
  RegisterForAppDetails(id, callback) { callback(app(id)); return { unregister() {} }; },
  SetAppLaunchOptions: (id, text) => later(id, { strLaunchOptions: text }),
  SetShortcutLaunchOptions: (id, text) => later(id, { strShortcutLaunchOptions: text }),
  SpecifyCompatTool: (id, name) => later(id, { strCompatToolName: name || "proton_10", nCompatToolPriority: name ? 250 : 75 }),
  SetThirdPartyControllerConfiguration: (id, mode) => later(id, { eEnableThirdPartyControllerConfiguration: mode }),
} };`;

/** Chromium on port 8080, showing a page with Steam's title and address. `script` can alter its `SteamClient`. */
export async function steamDebugger(script = "") {
  const folder = scratch();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test";
  Bun.spawnSync(["openssl", ...request.split(" ")], { cwd: folder });
  const state = { apps: {} };
  const page = `<script>${STEAM_CLIENT}${script}</script><title>SharedJSContext</title>`;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { key: Bun.file(join(folder, "key")), cert: Bun.file(join(folder, "cert")) },
    async fetch(incoming) {
      if (incoming.method === "POST") state.apps = await incoming.json();
      return new Response(page, { headers: { "content-type": "text/html" } });
    },
  });
  const flags =
    "--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking --ignore-certificate-errors --remote-debugging-port=8080";
  const hosts = `--host-resolver-rules=MAP steamloopback.host 127.0.0.1:${server.port}, MAP * ~NOTFOUND`;
  Bun.spawn(
    [CHROMIUM, ...flags.split(" "), hosts, `--user-data-dir=${folder}`, "https://steamloopback.host/routes/library"],
    { stdout: "ignore", stderr: "ignore" },
  ).unref();
  const pages = () =>
    fetch("http://127.0.0.1:8080/json").then(
      (response) => response.text(),
      () => "",
    );
  await until(async () => (await pages()).includes("SharedJSContext"));
  return state;
}
