import type { CompatTool, Game, SettingName } from "@funfa/plan/game";
import type { Source } from "../source.ts";

const FORCE = '"Force the use of a specific Steam Play compatibility tool"';
const INPUT_CHOICES = new Map([
  ["off", "Disable Steam Input"],
  ["on", "Enable Steam Input"],
]);

export function inSteamByHand(
  game: Game,
  name: SettingName,
  value: string,
  tools: readonly CompatTool[],
): ReturnType<Source["byHand"]> {
  const open = `In Steam's library, select ${game.name}, press the gear and open Properties >`;
  if (name === "steamInput") {
    return { instructions: `${open} Controller. Choose "${INPUT_CHOICES.get(value) ?? "Use default settings"}".` };
  }
  if (name === "launchOptions") {
    const page = `${open} ${game.launcher === "shortcut" ? "Shortcut" : "General"}.`;
    if (!value) return { instructions: `${page} Empty the Launch Options box.` };
    return { instructions: `${page} Replace what is in the Launch Options box with this:`, paste: value };
  }
  if (!value) return { instructions: `${open} Compatibility. Untick ${FORCE}.` };
  const tool = tools.find((each) => each.name === value);
  const restart = tool?.family === "valve" ? "" : " If it is not in the list, restart Steam first.";
  return { instructions: `${open} Compatibility. Tick ${FORCE} and choose ${tool?.displayName ?? value}.${restart}` };
}
