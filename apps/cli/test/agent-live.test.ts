import { expect, test } from "bun:test";
import { homedir } from "node:os";
import { join } from "node:path";
import { BROTHERHOOD, steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { placesFrom } from "../../../packages/plan/src/places.ts";
import { put } from "../../../packages/plan/test/support/scratch.ts";
import { funfa } from "./support/funfa.ts";

// It spends real money, with the sign-in or key of whoever runs it.
test.skipIf(process.env.FUNFA_PI_SMOKE !== "1")(
  "a real model keeps the fix for a missing Visual C++ runtime (FUNFA_PI_SMOKE=1)",
  async () => {
    const { home } = steamHome({ games: [BROTHERHOOD] });
    const line = 'err:module:import_dll Library MSVCP100.dll (which is needed by L"Z:\\\\ACBSP.exe") not found';
    put(join(home, `steam-${BROTHERHOOD.id}.log`), `${line}\n`);
    const own = Object.entries(process.env).filter(([name]) => /_API_KEY$|^FUNFA_PI_MODEL$/.test(name));
    const env = {
      ...Object.fromEntries(own),
      HTTPS_PROXY: process.env.HTTPS_PROXY,
      PI_CODING_AGENT_DIR: placesFrom(process.env, homedir()).pi,
    };
    const args = [BROTHERHOOD.name, "--problem", "closes at once", "--dry-run", "--offline", "--json"];
    const { code, json, stderr } = await funfa(args, { home, env });
    expect(stderr).not.toMatch(/from\s+(funfa's\s+)?rules/);
    expect([code, json.verdict]).toEqual([0, "fixable"]);
    expect(JSON.stringify(json.steps)).toContain("vcrun2010");
  },
  300_000,
);
