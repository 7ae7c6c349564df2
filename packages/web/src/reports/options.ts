import { argumentGroups } from "@funfa/plan/launch-options/arguments";
import { checkFloor } from "@funfa/plan/launch-options/floor";
import { lintOptions } from "@funfa/plan/launch-options/lint";
import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import { asTyped, COMMAND, quoted } from "@funfa/plan/launch-options/words";
import { readWrappers } from "@funfa/plan/launch-options/wrappers";
import type { Machine } from "@funfa/plan/machine";

/** One variable, wrapper or argument. `alone` is the launch options that would hold nothing else. */
export interface Option {
  value: string;
  alone: string;
}

/** What players put on every game: overlays, logs, caches and tuning. Keen players' games work for other reasons. */
const HABIT =
  /^(?:(?:gamemoderun|mangohud|game-performance|obs-gamecapture|prime-run|primusrun|optirun|switcherooctl|dlss-swapper|strangle|~\/\S+|-novid|-nointro|-nosplash|-console|-high)(?: |$)|(?:MANGOHUD\w*|\w+_HUD|\w+_LOG\w*|\w+DEBUG|\w+_CACHE\w*|DXVK_ASYNC|OBS_VKCAPTURE|ENABLE_VKBASALT|DRI_PRIME|__NV_PRIME\w+|__GLX_VENDOR\w+|__VK_LAYER_NV\w+|__GL_THREADED\w+|mesa_glthread|PROTON_(?:ENABLE|FORCE)_NVAPI|\w+_UPGRADE|WINE_FULLSCREEN_FSR\w*)=)/;

/** A stranger's launch options, taken apart, without habits. Null when they hold shell code, whose effect is unknown. */
export function optionsIn(text: string): Option[] | null {
  const parsed = parseLaunchOptions(text);
  const { known, foreign } = readWrappers(parsed);
  if (parsed.unclosed !== null || parsed.lead.length + parsed.tail.length + foreign.length > 0) return null;
  const before = (value: string): Option => ({ value, alone: `${value} ${COMMAND}` });
  const options = [
    ...parsed.variables.map(({ name, value, word }) => before(word.expands ? word.raw : `${name}=${quoted(value)}`)),
    ...known.map(({ words }) => before(asTyped(words))),
    ...argumentGroups(parsed.args)
      .map(asTyped)
      .map((value) => ({ value, alone: `${COMMAND} ${value}` })),
  ];
  return options.filter(({ value }) => !HABIT.test(value));
}

/** Whether a plan could add these launch options, and they would do something on this machine. */
export const isUsable = (options: string, machine: Machine): boolean =>
  checkFloor(options, "", machine.programs).length === 0 &&
  lintOptions(options, { machine, tool: null, build: "windows", variablesRead: null }).every(({ caution }) => caution);
