/** What a plan may give a variable or a wrapper's flag. No type admits a path, a URL or a command. */
export interface ValueType {
  /** Completes "it takes ...". */
  takes: string;
  accepts: (value: string) => boolean;
}

export const matching = (takes: string, pattern: RegExp): ValueType => ({
  takes,
  accepts: (value) => pattern.test(value),
});

export function oneOf(choices: string): ValueType {
  const list = choices.split(/\s+/);
  return { takes: `one of ${list.join(", ")}`, accepts: (value) => list.includes(value) };
}

const listOf = (item: ValueType, separator: string | RegExp, takes: string): ValueType => ({
  takes,
  accepts: (value) => value.split(separator).every((part) => item.accepts(part.trim())),
});

export const either = (first: ValueType, second: ValueType): ValueType => ({
  takes: `${first.takes}, or ${second.takes}`,
  accepts: (value) => first.accepts(value) || second.accepts(value),
});

export const someOf = (choices: string): ValueType =>
  listOf(oneOf(choices), /[,;]/, `a list of ${choices.split(/\s+/).join(", ")}`);

export const SWITCH = matching("0 or 1", /^[01]$/);
export const BOOLEAN = oneOf("0 1 true false");
export const NUMBER = matching("a whole number", /^\d{1,12}$/);
export const SIZE = matching("a size such as 1280x800", /^\d{3,5}x\d{3,5}$/);
export const NAME = matching("one plain word", /^\w[\w-]{0,39}$/);
export const NAMES = listOf(NAME, ",", "a list of plain words");
export const PCI_ID = matching("a PCI id such as 1002:73bf", /^[\da-f]{4}:[\da-f]{4}!?$/i);
export const VERSION_OR_SWITCH = matching("0, 1 or a version", /^\d{1,3}(\.\d{1,3}){0,3}$/);
export const LOCALE = matching("a locale such as ja_JP.UTF-8", /^(C|POSIX|[a-z]{2,3}_[A-Z]{2})?(\.[\w-]{1,12})?$/);
export const CPU_TOPOLOGY = matching("a count and cores, as in 4:0,1,2,3", /^\d{1,3}s?(:\d{1,3}(,\d{1,3}){0,255})?$/);
export const DEVICE_NAME = matching("part of a graphics card's name", /^([\w ]|\([\w ]{1,30}\)|[.-]\b){0,80}$/);
export const USB_IDS = listOf(matching("", /^(0x[\da-f]{4}\/0x[\da-f]{4})?$/i), ",", "ids such as 0x054c/0x0ce6");
export const ONLY_EMPTY = matching("only an empty value from a plan, as anything else names a file or a program", /^$/);

const DLL = String.raw`\*?\w[\w-]{0,63}(\.[\w-]{1,32}){0,4}`;
export const DLL_OVERRIDES = listOf(
  matching(
    "",
    new RegExp(`^(${DLL}(, ?${DLL}){0,40}=((n|b|d|native|builtin|disabled)(, ?(n|b|native|builtin))?)?)?$`, "i"),
  ),
  ";",
  'DLL names with a load order, as in "dinput8=n,b;winhttp=n,b"',
);

export const DEBUG_CHANNELS = listOf(
  matching("", /^(err|warn|fixme|trace)?[+-][a-z\d_]{1,24}$/),
  ",",
  "channels such as -all or +loaddll",
);

export const DXVK_OPTIONS = listOf(
  matching("", /^((dxvk|dxgi|d3d8|d3d9|d3d10|d3d11)\.(?!\w*(path|file|dir)\b)\w{1,60} ?= ?-?\w{1,16}(\.\d{1,4})?)?$/i),
  ";",
  'options with plain values, as in "dxgi.maxFrameRate=60;d3d9.maxFrameRate=60"',
);

/** An allow-list of keys, since MangoHud's others run commands, open sockets, write files and upload logs. */
const displayList = (keys: string): ValueType =>
  listOf(
    matching("", new RegExp(`^(${keys.split(/\s+/).join("|")})(=[\\w+-]{1,24}(\\.\\d{1,3})?)?$`)),
    ",",
    `a list of ${keys.split(/\s+/).join(", ")}`,
  );

export const MANGOHUD_OPTIONS = displayList(`fps_limit fps_limit_method fps fps_only frametime frame_timing no_display
  preset position font_size full vsync gl_vsync cpu_stats cpu_temp cpu_power gpu_stats gpu_temp gpu_power gpu_name ram
  vram battery horizontal background_alpha cpu_mhz gpu_core_clock gpu_mem_clock core_load resolution wine gamemode
  battery_watt battery_time hud_compact`);

export const DXVK_HUD = displayList(`0 1 full fps devinfo frametimes submissions drawcalls pipelines descriptors memory
  allocations gpuload version api cs compiler samplers scale opacity`);
