import type { GpuVendor } from "../machine.ts";
import type { Version } from "../resolve-tool.ts";
import * as is from "./value-types.ts";

/** The first version that reads a variable, and the first that no longer does. */
type Span = readonly [from: Version, until?: Version];

export interface KnownVariable {
  value: is.ValueType;
  /** It acts only on these vendors' cards. */
  vendors?: readonly GpuVendor[];
  /** Only Proton or Wine reads it, so a native build ignores it. */
  windowsOnly?: boolean;
  /** The builds that read it, where not all do. proton-cachyos counts as the newest GE-Proton unless it is named. */
  builds?: { valve?: Span; "GE-Proton"?: Span; "proton-cachyos"?: Span };
  /** Why no current build reads it, and the variable that does the same today. */
  obsolete?: { reason: string; replacement?: string };
  /** Items of its list that no longer do anything. */
  deadItems?: readonly string[];
  /** The value that holds anyway. */
  byDefault?: string;
  /** It switches HDR on, or has the game draw through Wayland. */
  display?: "hdr" | "wayland";
  /** Its value is loaded or run, so a repair never puts a stray one into effect. */
  runsCode?: boolean;
}

type Row = [name: string, facts: KnownVariable];

const rows = (prefix: string, names: string, value: is.ValueType, facts: Partial<KnownVariable> = {}): Row[] =>
  names.split(/\s+/).map((name) => [prefix + name, { value, ...facts }]);
const proton = (names: string, facts: Partial<KnownVariable> = {}, value = is.SWITCH): Row[] =>
  rows("PROTON_", names, value, { windowsOnly: true, ...facts });
const wine = (names: string, value: is.ValueType, facts: Partial<KnownVariable> = {}): Row[] =>
  rows("", names, value, { windowsOnly: true, ...facts });
const gone = (names: string, reason: string, replacement?: string): Row[] =>
  rows("", names, is.SWITCH, { obsolete: { reason, replacement } });

const since = (major: number): Partial<KnownVariable> => ({
  builds: { valve: [[major, 0]], "GE-Proton": [[major, 0]] },
});
const ge = (major: number, minor: number): Partial<KnownVariable> => ({ builds: { "GE-Proton": [[major, minor]] } });
const BEFORE_9: Span = [
  [0, 0],
  [9, 0],
];
const NVIDIA = { vendors: ["nvidia"] } as const;
const AMD = { vendors: ["amd"] } as const;
const MESA = { vendors: ["amd", "intel", "other"] } as const;

const PROTON: Row[] = [
  ...proton("LOG", {}, is.either(is.SWITCH, is.DEBUG_CHANNELS)),
  ...proton(`USE_WINED3D USE_WINED3D11 NO_D3D11 NO_D3D10 NO_ESYNC NO_FSYNC OLD_GL_STRING SET_GAME_DRIVE
    HEAP_DELAY_FREE NO_XIM HIDE_INTEL_GPU LIMIT_RESOLUTIONS USE_WOW64 DISABLE_HIDRAW LIMIT_ADDRESS_SPACE`),
  ...proton("FORCE_LARGE_ADDRESS_AWARE", { byDefault: "1" }),
  ...proton("HIDE_NVIDIA_GPU ENABLE_NGX_UPDATER", NVIDIA),
  ...proton("ENABLE_HIDRAW", {}, is.either(is.SWITCH, is.USB_IDS)),
  ...proton("SET_STEAM_DRIVE", since(7)),
  ...proton("HIDE_APU HIDE_VANGOGH_GPU HEAP_ZERO_MEMORY DXVK_D3D8 USE_XALIA", since(9)),
  ...proton("DISABLE_NVAPI FORCE_NVAPI", { ...since(9), ...NVIDIA }),
  ...proton("CPU_TOPOLOGY", since(9), is.CPU_TOPOLOGY),
  ...proton("ENABLE_NVAPI", { builds: { valve: BEFORE_9, "GE-Proton": BEFORE_9 }, ...NVIDIA }),
  ...proton("NO_WM_DECORATION", ge(9, 24)),
  ...proton("PREFER_SDL", ge(9, 24)),
  ...proton("ENABLE_WAYLAND", { ...ge(10, 1), display: "wayland" }),
  ...proton("USE_WAYLAND", { ...ge(10, 9), display: "wayland" }),
  ...proton("ENABLE_HDR", { ...ge(10, 1), display: "hdr" }),
  ...proton("USE_HDR", { ...ge(10, 21), display: "hdr" }),
  ...proton("NO_STEAMINPUT", ge(10, 7)),
  ...proton("NATIVE_AGS USE_SDL", ge(10, 9)),
  ...proton("FSR4_UPGRADE", { ...ge(10, 9), ...AMD }, is.VERSION_OR_SWITCH),
  ...proton("NO_NTSYNC", ge(10, 10)),
  ...proton("FSR4_RDNA3_UPGRADE", { ...ge(10, 18), ...AMD }, is.VERSION_OR_SWITCH),
  ...proton("USE_WRITECOPY", ge(10, 21)),
  ...proton("DLSS_UPGRADE DLSS_INDICATOR", { ...ge(10, 26), ...NVIDIA }, is.VERSION_OR_SWITCH),
  ...proton("FSR3_UPGRADE FSR4_INDICATOR XESS_UPGRADE", ge(10, 26), is.VERSION_OR_SWITCH),
  ...proton("MEDIACONV_NO_VIDEO", ge(10, 28)),
  ...proton("WAYLAND_MONITOR", ge(10, 34), is.NAME),
  ...proton("USE_D7VK USE_OPTISCALER EMULATE_STEAMINPUT", ge(11, 1)),
  ...proton("LOCAL_SHADER_CACHE MLFG_UPGRADE SPOOF_STEAMINPUT_VIDPID", ge(11, 2)),
  ...proton("NVIDIA_LIBS NVIDIA_LIBS_NO_32BIT NVIDIA_NVCUDA NVIDIA_NVENC NVIDIA_NVML NVIDIA_NVOPTIX", {
    ...ge(11, 2),
    ...NVIDIA,
  }),
  ...proton("ENABLE_MEDIACONV", ge(0, 0)),
  ...proton("FRAME_RATE", ge(0, 0), is.NUMBER),
  ...proton("DXVK_SAREK DXVK_LOWLATENCY VKD3D_LOWLATENCY D7VK_DDRAW", { builds: { "proton-cachyos": [[0, 0]] } }),
  ...wine("PROTONFIXES_DISABLE", is.SWITCH, ge(0, 0)),
];

const WINE: Row[] = [
  ...wine("WINEDLLOVERRIDES", is.DLL_OVERRIDES),
  ...wine("WINEDEBUG", is.DEBUG_CHANNELS),
  ...wine("WINE_CPU_TOPOLOGY", is.CPU_TOPOLOGY),
  ...wine("HOST_LC_ALL", is.LOCALE),
  ...wine(
    `WINE_FULLSCREEN_INTEGER_SCALING WINE_DO_NOT_CREATE_DXGI_DEVICE_MANAGER WINE_DISABLE_VULKAN_OPWR WINE_USE_KWIN_HACKS
    WINE_FULLSCREEN_FSR WINE_DISABLE_SFN WINE_HEAP_DELAY_FREE WINEESYNC WINEFSYNC`,
    is.SWITCH,
  ),
  ...wine("WINE_LARGE_ADDRESS_AWARE", is.SWITCH, { byDefault: "1" }),
  ...wine("WINE_FULLSCREEN_FSR_STRENGTH", is.oneOf("0 1 2 3 4 5"), ge(0, 0)),
  ...wine("WINE_FULLSCREEN_FSR_CUSTOM_MODE", is.SIZE, ge(0, 0)),
  ...wine("WAYLANDDRV_PRIMARY_MONITOR", is.NAME, ge(10, 1)),
  ...wine("WAYLANDDRV_RAWINPUT", is.VERSION_OR_SWITCH, ge(10, 1)),
];

// Some native builds carry DXVK, so its variables are not for Windows builds only.
const DIRECT3D: Row[] = [
  ...rows("DXVK_", "HUD", is.DXVK_HUD),
  ...rows("DXVK_", "CONFIG", is.DXVK_OPTIONS),
  ...rows("DXVK_", "LOG_LEVEL", is.oneOf("none error warn info debug")),
  ...rows("DXVK_", "FORCE_WINDOWED NO_VR SHADER_CACHE ENABLE_NVAPI NVAPI_ALLOW_OTHER_DRIVERS", is.SWITCH),
  ...rows("DXVK_", "HDR", is.SWITCH, { display: "hdr" }),
  ...rows("DXVK_", "FILTER_DEVICE_UUID", is.matching("32 hex digits", /^([\da-f]{32})?$/)),
  ...rows("DXVK_NVAPI_", "VKREFLEX DRIVER_VERSION GPU_ARCH LOG_LEVEL", is.NAME, NVIDIA),
  ...rows(
    "DXVK_NVAPI_",
    "DRS_SETTINGS SET_NGX_DEBUG_OPTIONS",
    is.matching("name=value pairs", /^[\w=,]{1,400}$/),
    NVIDIA,
  ),
  ...rows("", "DXVK_FRAME_RATE VKD3D_FRAME_RATE VKD3D_VULKAN_DEVICE VKD3D_SWAPCHAIN_LATENCY_FRAMES", is.NUMBER),
  ...rows("", "DXVK_FILTER_DEVICE_NAME VKD3D_FILTER_DEVICE_NAME", is.DEVICE_NAME),
  ...wine(
    "VKD3D_CONFIG",
    is.someOf(`dxr nodxr dxr12 single_queue no_upload_hvv force_static_cbv no_invariant_position
      skip_application_workarounds descriptor_heap`),
    { deadItems: ["dxr11"] },
  ),
  ...wine("VKD3D_FEATURE_LEVEL VKD3D_SHADER_MODEL", is.matching("a level such as 12_1", /^\d{1,2}_\d$/)),
  ...wine("VKD3D_DISABLE_EXTENSIONS", is.NAMES),
  ...wine("VKD3D_SWAPCHAIN_PRESENT_MODE", is.oneOf("IMMEDIATE MAILBOX FIFO FIFO_RELAXED")),
  ...wine("VKD3D_DEBUG", is.oneOf("none err info fixme warn trace")),
];

const DRIVERS: Row[] = [
  ...rows(
    "RADV_",
    "DEBUG",
    is.someOf(`nodcc nodisplaydcc nohiz nongg nonggc nogpl nocompute nofastclears nomeshshader nort noheap syncshaders
      zerovram nocache`),
    { ...AMD, deadItems: ["llvm"] },
  ),
  ...rows(
    "RADV_",
    "PERFTEST",
    is.someOf(`sam nosam nggc nircache nogttspill dccmsaa dmashaders localbos cswave32 gewave32 pswave32 rtwave64 rtcps
      emulate_rt video_decode`),
    { ...AMD, deadItems: ["aco", "gpl", "rt"] },
  ),
  ...rows(
    "RADV_",
    "EXPERIMENTAL",
    is.someOf("emulate_rt sparse transfer_queue video_decode video_encode hic bfloat16"),
    AMD,
  ),
  ...rows("RADV_", "TEX_ANISO", is.NUMBER, AMD),
  ...rows("RADV_", "FORCE_VRS", is.oneOf("1x1 1x2 2x1 2x2"), AMD),
  ...rows("", "radv_zero_vram", is.BOOLEAN, AMD),
  ...rows("", "AMD_VULKAN_ICD", is.oneOf("RADV AMDVLK"), AMD),
  ...rows("", "INTEL_DEBUG ANV_DEBUG", is.NAMES, { vendors: ["intel"] }),
  ...rows(
    "",
    "DRI_PRIME",
    is.matching("a number or a PCI id", /^(\d|pci-[\da-f_]{12}|[\da-f]{4}:[\da-f]{4})!?$/i),
    MESA,
  ),
  ...rows("", "mesa_glthread MESA_SHADER_CACHE_DISABLE ENABLE_LAYER_MESA_ANTI_LAG", is.BOOLEAN, MESA),
  ...rows("", "vblank_mode MESA_EXTENSION_MAX_YEAR MESA_GLSL_VERSION_OVERRIDE", is.NUMBER, MESA),
  ...rows("MESA_", "GL_VERSION_OVERRIDE", is.matching("a version such as 4.6", /^\d\.\d(FC|COMPAT)?$/), MESA),
  ...rows("MESA_", "SHADER_CACHE_MAX_SIZE", is.matching("a size such as 10G", /^\d{1,6}[KMG]?$/), MESA),
  ...rows("MESA_", "VK_WSI_PRESENT_MODE", is.oneOf("immediate mailbox fifo relaxed"), MESA),
  ...rows("MESA_", "LOADER_DRIVER_OVERRIDE", is.oneOf("zink radeonsi iris crocus")),
  ...rows("MESA_", "VK_DEVICE_SELECT", is.PCI_ID),
  ...rows("__", "NV_PRIME_RENDER_OFFLOAD GL_THREADED_OPTIMIZATIONS GL_SYNC_TO_VBLANK", is.SWITCH, NVIDIA),
  ...rows("__GL_", "SHADER_DISK_CACHE SHADER_DISK_CACHE_SKIP_CLEANUP", is.SWITCH, NVIDIA),
  ...rows("__GL_", "SHADER_DISK_CACHE_SIZE ExtensionStringVersion", is.NUMBER, NVIDIA),
  ...rows("__", "GLX_VENDOR_LIBRARY_NAME", is.oneOf("nvidia mesa"), NVIDIA),
  ...rows("__", "VK_LAYER_NV_optimus", is.oneOf("NVIDIA_only non_NVIDIA_only"), NVIDIA),
  ...rows("", "NVPRESENT_ENABLE_SMOOTH_MOTION", is.SWITCH, NVIDIA),
];

const GENERAL: Row[] = [
  ...rows("", "SteamDeck MANGOHUD ENABLE_VKBASALT DISABLE_VKBASALT OBS_VKCAPTURE STEAM_LINUX_RUNTIME_LOG", is.SWITCH),
  ...rows("", "ENABLE_GAMESCOPE_WSI SDL_JOYSTICK_HIDAPI SDL_VIDEO_MINIMIZE_ON_FOCUS_LOSS", is.SWITCH),
  ...rows("", "ENABLE_HDR_WSI", is.SWITCH, { display: "hdr" }),
  ...rows("", "MANGOHUD_CONFIG", is.MANGOHUD_OPTIONS),
  ...rows("", "PULSE_LATENCY_MSEC", is.NUMBER),
  ...rows("", "PIPEWIRE_LATENCY", is.matching("a quantum and rate, as in 1024/48000", /^\d{2,5}\/\d{4,6}$/)),
  ...rows("", "OPENSSL_ia32cap", is.matching('a mask in quotes, such as "~0x20000000"', /^(:?~0x[\da-f]{1,16}){1,2}$/)),
  ...rows("", "LANG LC_ALL", is.LOCALE),
  ...rows("", "FNA3D_FORCE_DRIVER", is.oneOf("D3D11 OpenGL Vulkan")),
  ...rows(
    "SDL_",
    "VIDEODRIVER VIDEO_DRIVER",
    is.matching("x11, wayland or windows", /^(x11|wayland|wayland,x11|windows)?$/),
  ),
  ...rows("SDL_", "AUDIODRIVER AUDIO_DRIVER", is.oneOf("pipewire pulseaudio pulse alsa directsound wasapi winmm")),
  ...rows("SDL_", "GAMECONTROLLER_IGNORE_DEVICES", is.USB_IDS),
  ...rows("SDL_", "GAMECONTROLLERCONFIG", is.matching("a controller mapping", /^([\da-f]{32},[\w ,:.+~-]{1,1000})?$/)),
];

const FILES: Row[] = [
  ...rows(
    "",
    `PROTON_LOG_DIR PROTON_CRASH_REPORT_DIR DXVK_LOG_PATH DXVK_CONFIG_FILE DXVK_SHADER_CACHE_PATH VKD3D_LOG_FILE
    VKD3D_SHADER_CACHE_PATH __GL_SHADER_DISK_CACHE_PATH STEAM_COMPAT_MOUNTS`,
    is.ONLY_EMPTY,
  ),
  ...rows(
    "",
    `LD_PRELOAD LD_LIBRARY_PATH LD_AUDIT VK_ICD_FILENAMES VK_DRIVER_FILES VK_LAYER_PATH DOTNET_ROOT MANGOHUD_CONFIGFILE
    PROTON_REMOTE_DEBUG_CMD GAMEMODERUNEXEC BASH_ENV PYTHONPATH PYTHONHOME`,
    is.ONLY_EMPTY,
    { runsCode: true },
  ),
];

const OBSOLETE: Row[] = [
  ...gone("PROTON_USE_D9VK", "Proton has done this unasked since 5.0"),
  ...gone("PROTON_USE_SECCOMP", "Proton has done this unasked since 5.13"),
  ...gone(
    "PROTON_DUMP_DEBUG_COMMANDS PROTON_DEBUG_DIR PROTON_ENABLE_AMD_AGS PROTON_NO_WRITE_WATCH",
    "Proton 9 dropped it",
  ),
  ...gone("PROTON_NO_D3D12 PROTON_NO_D3D9 PROTON_NO_D9VK PROTON_USE_WINED3D9", "GE-Proton 9 dropped it"),
  ...gone("PROTON_ENABLE_D8VK", "it was renamed", "PROTON_DXVK_D3D8"),
  ...gone("PROTON_USE_NTSYNC", "ntsync is used unasked wherever it is available"),
  ...gone("PROTON_VERSION", "no Proton has ever read it"),
  ...gone("DXVK_ASYNC", "it needs a patch that Valve never shipped and GE-Proton dropped in 2023"),
  ...gone("DXVK_STATE_CACHE DXVK_STATE_CACHE_PATH", "DXVK 2.7 dropped its state cache"),
];

/** Every variable that funfa knows: the only ones that a plan may add. */
export const VARIABLES: ReadonlyMap<string, KnownVariable> = new Map(
  [PROTON, WINE, DIRECT3D, DRIVERS, GENERAL, FILES, OBSOLETE].flat(),
);
