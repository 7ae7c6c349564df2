import { existsSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../../../../packages/plan/test/support/scratch.ts";

export const repository = join(import.meta.dir, "../../../..");
export const binary = join(repository, "dist/funfa");
if (!existsSync(binary)) throw new Error("dist/funfa is missing: run scripts/build");

export interface Options {
  home: string;
  env?: Record<string, string | undefined>;
  /** An empty folder unless given. */
  cwd?: string;
  /** Replaces the isolation below, for a test that needs to see a process or mount of its own. */
  wrapper?: string[];
  /** Goes between the isolation and the binary, such as a shell that redirects it. */
  through?: string[];
}

/**
 * The repository, and with it node_modules, is hidden. So are other processes, such as a real Steam.
 * The binary itself is bound back in.
 */
export const isolation = (bwrapFlags: string[] = ["--unshare-pid", "--proc", "/proc"]) => [
  ...[Bun.which("bwrap") ?? "bwrap", "--dev-bind", "/", "/", "--die-with-parent", ...bwrapFlags],
  ...["--tmpfs", repository, "--ro-bind", binary, binary, "--"],
];

// Unless a test names its own proxy, requests go to a closed loopback port and never to a real host.
const environment = ({ home, env }: Options) => ({
  HOME: home,
  PATH: "/usr/bin:/bin:/usr/sbin:/sbin",
  FUNFA_FAKE_HARDWARE: "desktop-amd",
  HTTPS_PROXY: "http://127.0.0.1:1",
  NO_PROXY: "127.0.0.1,localhost",
  ...env,
});

const command = (args: string[], options: Options) => [
  ...(options.wrapper ?? isolation()),
  ...(options.through ?? []),
  binary,
  ...args,
];

/** Starts the binary with no terminal. Pass `wrapper: []` to signal it directly. */
export function start(args: string[], options: Options) {
  const child = Bun.spawn(command(args, options), {
    env: environment(options),
    cwd: options.cwd ?? scratch(),
    stdio: ["ignore", "pipe", "pipe"],
  });
  const done = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]).then(([code, stdout, stderr]) => ({
    code,
    stdout,
    stderr,
    json: args.includes("--json") && stdout.endsWith("}\n") ? JSON.parse(stdout) : undefined,
  }));
  return { child, done };
}

export const funfa = (args: string[], options: Options) => start(args, options).done;

export const KEYS = { up: "\x1b[A", down: "\x1b[B", enter: "\r", ctrlC: "\x03", ctrlD: "\x04" };

const ENV = "/usr/bin/env";

/** Starts the binary in a real 80 by 24 pty. */
export function inTerminal(args: string[], options: Options) {
  let raw = "";
  let seen = 0;
  const decoder = new TextDecoder();
  // Ctrl-C reaches the whole process group, and bubblewrap would die of it before funfa could finish.
  const wrapper = options.wrapper ?? [ENV, "--ignore-signal=INT", ...isolation(), ENV, "--default-signal=INT"];
  const child = Bun.spawn(command(args, { ...options, wrapper }), {
    env: { TERM: "xterm-256color", ...environment(options) },
    cwd: options.cwd ?? scratch(),
    terminal: {
      cols: 80,
      rows: 24,
      data: (_terminal, bytes) => {
        raw += decoder.decode(bytes, { stream: true });
      },
    },
  });
  const text = () => Bun.stripANSI(raw).replaceAll("\r", "");
  const type = (keys: string) => void child.terminal?.write(keys);

  /** Waits until `wanted` appears after whatever was last waited for. */
  async function see(wanted: string, patience = 30_000) {
    for (const deadline = Date.now() + patience; ; await Bun.sleep(15)) {
      const at = text().indexOf(wanted, seen);
      if (at >= 0) {
        seen = at + wanted.length;
        return;
      }
      if (Date.now() > deadline) throw new Error(`Never saw "${wanted}" in:\n${text()}`);
    }
  }

  /** Waits for the menu titled `question`, moves down to the option that starts with `label`, and presses Enter. */
  async function choose(question: string, label: string) {
    await see(question);
    await see("● ");
    for (let moves = 0; ; moves++) {
      await Bun.sleep(30);
      if (text().split("● ").at(-1)?.startsWith(label)) break;
      if (moves > 30) throw new Error(`No option "${label}" in:\n${text()}`);
      seen = text().length;
      type(KEYS.down);
      await see("● ");
    }
    seen = text().length;
    type(KEYS.enter);
    await see("◇");
  }

  async function finish() {
    const code = await child.exited;
    await Bun.sleep(50);
    child.terminal?.close();
    return { code, text: text(), raw };
  }
  return { child, text, type, see, choose, finish };
}
