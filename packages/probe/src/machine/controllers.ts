import type { Machine } from "@funfa/plan/machine";
import type { SystemFiles } from "./system-files.ts";

const BTN_JOYSTICK = 0x120;
const BTN_GAMEPAD = 0x130;
/** Steam Input's own output, which mirrors a real controller. */
const STEAM_VIRTUAL_PAD = "28de:11ff";

/** `words` is the kernel's bitmap of keys: 64-bit words in hexadecimal, the highest first. */
const hasKey = (words: string[], key: number): boolean =>
  ((BigInt(`0x0${words.at(-1 - (key >> 6)) ?? ""}`) >> BigInt(key & 63)) & 1n) === 1n;

export function readControllers(files: SystemFiles): Machine["controllers"] {
  return (files.text("/proc/bus/input/devices", 262_144) ?? "").split("\n\n").flatMap((device) => {
    const [, vendor, product] = device.match(/Vendor=(\w{4}) Product=(\w{4})/) ?? [];
    const usbId = `${vendor}:${product}`.toLowerCase();
    const keys = device.match(/^B: KEY=([\da-f ]{1,256})$/m)?.[1]?.split(" ");
    // Some keyboards, lighting controllers and motion sensors get a joystick device too, but have no such buttons.
    const plays = keys
      ? hasKey(keys, BTN_GAMEPAD) || hasKey(keys, BTN_JOYSTICK)
      : /^H: .*\bjs\d/m.test(device) && !/^B: /m.test(device);
    if (!vendor || !plays || usbId === STEAM_VIRTUAL_PAD) return [];
    return [{ name: device.match(/^N: Name="(.{1,128})"$/m)?.[1] ?? "Controller", usbId }];
  });
}
