import { expect } from "bun:test";
import { isolated, runningSteam } from "../../../packages/launchers/test/support/running.ts";
import { applying, until } from "./support/applying.ts";

isolated(import.meta.path, "Steam is restarted once for a whole run", async () => {
  const it = applying({ allowed: { restart_steam: "allow" } });
  const steam = runningSteam();
  const steps = [
    { kind: "set_proton", tool: "proton_9" },
    { kind: "reset_prefix" },
    { kind: "set_steam_input", mode: "off" },
  ];
  const { statuses } = await it.apply(steps, { wrapper: [], env: { PATH: steam.PATH } });
  expect(statuses).toEqual(["applied", "applied", "applied"]);
  await until(() => steam.calls().length > 1);
  expect(steam.calls().map((call) => call.includes("-shutdown"))).toEqual([true, false]);
});
