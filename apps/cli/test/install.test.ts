import { describe, expect, test } from "bun:test";
import { appendFileSync, cpSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { BROTHERHOOD, steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { binary, funfa, repository } from "./support/funfa.ts";

const SLOW = 600_000;

/** Plans, applies and undoes with an installed funfa, from an empty folder. */
async function doesTheMainJob(program: string, env = {}) {
  const steam = steamHome({ games: [BROTHERHOOD] });
  // Its own process namespace keeps a real Steam out of sight.
  const run = (...args: string[]) =>
    $`bwrap --dev-bind / / --unshare-pid --proc /proc --tmpfs ${repository} ${program} ${args} --offline --bypass-confirms --json`
      .env({ PATH: process.env.PATH, HOME: steam.home, FUNFA_FAKE_HARDWARE: "steam-deck", ...env })
      .cwd(scratch())
      .json();
  const plan = await run(BROTHERHOOD.name, "--problem", "does not start");
  expect(plan.steps[0]).toMatchObject({ kind: "set_launch_options", status: "applied" });
  expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBe("PROTON_LOG=1 %command%");
  await run("undo");
  expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBeUndefined();
}

async function installGlobally(source: string) {
  const prefix = scratch();
  cpSync(process.execPath, join(prefix, "bin/bun"));
  const cache = (await $`${process.execPath} pm cache`.cwd(repository).text()).trim();
  const env = {
    ...process.env,
    BUN_INSTALL: prefix,
    BUN_INSTALL_CACHE_DIR: cache,
    PATH: `${prefix}/bin:/usr/bin:/bin`,
  };
  await $`${process.execPath} install -g ${source}`.env(env).cwd(scratch()).quiet();
  const program = join(prefix, "bin/funfa");
  // The first run builds the binary.
  await $`${program} --version`.env(env).cwd(scratch()).quiet();
  return () => doesTheMainJob(program, { PATH: env.PATH });
}

describe("outside the checkout", () => {
  test("the binary alone does the main job", async () => {
    const program = join(scratch(), "funfa");
    cpSync(binary, program);
    await doesTheMainJob(program);
  });

  test(
    "a package from bun pm pack does",
    async () => {
      const tarball = join(scratch(), "funfa.tgz");
      await $`${process.execPath} pm pack --filename ${tarball}`.cwd(repository).quiet();
      await (await installGlobally(tarball))();
    },
    SLOW,
  );

  test.skipIf(!existsSync(join(repository, ".git")))(
    "bun install -g from a git URL does",
    async () => {
      await (await installGlobally(`git+file://${repository}`))();
    },
    SLOW,
  );

  test(
    "a release, put in place by its install script, does",
    async () => {
      const [release, home] = [scratch(), join(scratch(), "a home")];
      const name = `linux-${process.arch}`;
      await $`${repository}/scripts/release ${name}`.env({ ...process.env, FUNFA_RELEASE_DIR: release }).quiet();
      const archive = join(release, `funfa-${name}.gz`);
      expect(statSync(archive).size).toBeLessThan(70e6);

      const install = () => $`sh ${release}/install.sh`.env({ HOME: home, PATH: "/usr/bin:/bin" }).nothrow().quiet();
      expect((await install()).exitCode).toBe(0);
      expect(readFileSync(join(home, ".local/share/applications/funfa.desktop"), "utf8")).toContain("Terminal=true");

      appendFileSync(archive, "damage");
      expect((await install()).stderr.toString()).toContain("does not match its checksum");
      await doesTheMainJob(join(home, ".local/bin/funfa"));
    },
    SLOW,
  );
});

const cannotEmulate = process.arch !== "x64" || !Bun.which("qemu-x86_64");

test.skipIf(cannotEmulate)("the x64 binary plans on an emulated processor of 2008, with no AVX", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const wrapper = [Bun.which("qemu-x86_64"), "-cpu", "Nehalem"];
  const { json } = await funfa(["brotherhood", "--problem", "crashes", "--offline", "--dry-run", "--json"], {
    ...steam,
    wrapper,
  });
  expect(json.steps[0].options).toBe("PROTON_LOG=1 %command%");
});

test("nothing is loaded from the current folder", async () => {
  const cwd = scratch();
  put(join(cwd, ".env"), "FUNFA_CONFIG=/nowhere.jsonc\n");
  put(join(cwd, "bunfig.toml"), 'preload = ["./marker.ts"]\n');
  put(join(cwd, "marker.ts"), 'require("node:fs").writeFileSync("ran", "");');
  const { code } = await funfa(["doctor", "--offline"], { home: scratch(), cwd });
  expect({ code, ran: existsSync(join(cwd, "ran")) }).toEqual({ code: 0, ran: false });
});

describe("the import check", () => {
  const check = (file: string, source: string, lock = "{}") => {
    const root = scratch();
    put(join(root, "bun.lock"), lock);
    put(join(root, file), source);
    return $`${process.execPath} ${repository}/scripts/check-imports.ts ${root}`.nothrow().quiet();
  };

  test.each([
    ["packages/web/src/a.ts", 'import { a } from "@funfa/gate/gate";', 0],
    ["packages/web/src/a.ts", 'import type { A } from "@funfa/apply/applier";', 1],
    ["apps/cli/src/a.ts", 'await import("@funfa/agent/login");', 1],
    ["packages/web/src/a.ts", 'import { a } from "../../probe/src/machine.ts";', 1],
    ["packages/plan/src/a.ts", 'import { a } from "node:fs";', 1],
  ])("%s: %s exits %i", async (file, source, code) => expect((await check(file, source)).exitCode).toBe(code));

  test("refuses a URL in the lock file", async () => {
    expect((await check("packages/plan/src/a.ts", "", '"https://example.org/a.tgz"')).exitCode).toBe(1);
  });
});
