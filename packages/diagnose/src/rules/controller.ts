import type { SteamInputMode } from "@funfa/plan/game";
import { removeVariable } from "@funfa/plan/launch-options/edit";
import type { Step } from "@funfa/plan/step";
import { type Facts, isHandheld, usesSteam } from "../facts.ts";
import { triedIn } from "../history.ts";
import { changeOptions, useTool, valveBuild } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { withoutOverrides } from "./mods.ts";

const WAYLAND = ["PROTON_ENABLE_WAYLAND", "PROTON_USE_WAYLAND"];

function steamInput(facts: Facts, mode: SteamInputMode, why: string): Step | null {
  if (!usesSteam(facts) || facts.setup?.steamInput === mode) return null;
  return { kind: "set_steam_input", mode, title: `Turn Steam Input ${mode} for this game`, why };
}

export const controller = rule({
  id: "controller",
  check(facts) {
    if (!facts.reported("controller")) return null;
    const { machine, options, setup, tool } = facts;
    const plain = WAYLAND.reduce(
      removeVariable,
      withoutOverrides(facts, (dll) => dll.startsWith("xinput")),
    );
    const handheld = isHandheld(machine);
    const on = steamInput(facts, "on", "Steam then shows the game a controller that every game knows.");
    // A handheld's own controls reach games only through Steam Input.
    const off = handheld ? null : steamInput(facts, "off", "The game then sees the controller itself.");
    const major = tool?.version?.[0] ?? 10;
    const older =
      major >= 10 && facts.game.build !== "native"
        ? useTool(facts, valveBuild(facts, 9), "Proton 10 changed how controllers are found.")
        : null;
    const offByPlayer =
      setup?.steamInput === "off" && !triedIn(facts, [{ kind: "set_steam_input", mode: "off", title: "" }]);
    const pads = machine.controllers.map(({ name }) => name).join(", ");
    const evidence = [
      ...facts.report,
      `Steam Input: ${setup?.steamInput ?? "not used"}. Controllers connected: ${pads || "none seen"}.`,
    ];
    const general: Diagnosis = {
      certainty: "medium",
      message: "The controller may get lost on its way through Steam Input and Proton.",
      evidence,
      fixes: [offByPlayer ? [on] : [off], older && [older, off], [on]],
    };
    const why = "Wayland mode and xinput overrides both hide the controller from Steam Input.";
    const culprit = changeOptions(facts, plain, "Remove what hides the controller", why);
    const message = "A launch option gets between the game and the controller.";
    return culprit ? [{ certainty: "high", message, evidence: [options], fixes: [[culprit]] }, general] : general;
  },
  examples: [
    { problem: "controller not detected", fix: /^set_steam_input off$/ },
    { problem: "gamepad does nothing", hardware: "deck", fix: /^set_proton proton_9$/ },
    {
      problem: "no controls",
      arrange: (d) => Object.assign(d.setup, { steamInput: "off" }),
      fix: /^set_steam_input on$/,
    },
    {
      problem: "The controller",
      options: 'WINEDLLOVERRIDES="xinput1_3=n,b" %command% -w',
      fix: /^set_launch_options %command% -w$/,
    },
  ],
});
