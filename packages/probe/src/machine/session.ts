import { isAbsolute } from "node:path";
import type { Config } from "@funfa/plan/config";
import type { Machine } from "@funfa/plan/machine";
import type { Environment } from "@funfa/plan/places";
import type { SystemFiles } from "./system-files.ts";

type Session = Machine["session"];

/** Variables whose value is a list of files or folders. */
const PATH_VARIABLES = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES", "LD_PRELOAD", "DOTNET_ROOT"];
/** Named one by one: a pattern such as PROTON_* would also take in the secrets of Proton Pass and Proton VPN. */
const PLAIN_VARIABLES = [
  ...["VK_INSTANCE_LAYERS", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE", "AMD_VULKAN_ICD"],
  ...["DRI_PRIME", "MESA_VK_DEVICE_SELECT", "MESA_LOADER_DRIVER_OVERRIDE", "LIBGL_ALWAYS_SOFTWARE"],
  ...["__NV_PRIME_RENDER_OFFLOAD", "__VK_LAYER_NV_optimus", "__GLX_VENDOR_LIBRARY_NAME"],
  ...["DXVK_FILTER_DEVICE_NAME", "VKD3D_FILTER_DEVICE_NAME", "SDL_VIDEODRIVER", "SDL_VIDEO_DRIVER"],
  ...["WINEDLLOVERRIDES", "WINEDEBUG", "PROTON_LOG", "PROTON_USE_WINED3D", "PROTON_ENABLE_WAYLAND"],
  ...["PROTON_NO_ESYNC", "PROTON_NO_FSYNC", "PROTONFIXES_DISABLE", "MANGOHUD", "ENABLE_VKBASALT"],
];

/** `isMissing` judges one absolute path. */
export function readEnvironment(env: Environment, isMissing: (path: string) => boolean): Machine["environment"] {
  return [...PATH_VARIABLES, ...PLAIN_VARIABLES].flatMap((name) => {
    const value = env[name];
    if (!value) return [];
    const paths = PATH_VARIABLES.includes(name) ? value.split(name === "LD_PRELOAD" ? /[: ]/ : ":") : [];
    const namesMissingFile = paths.some((path) => isAbsolute(path) && !path.includes("$") && isMissing(path));
    return [{ name, value, namesMissingFile }];
  });
}

function desktopSession(env: Environment): Session {
  if (env.XDG_SESSION_TYPE === "wayland" || env.WAYLAND_DISPLAY) return "wayland";
  return env.XDG_SESSION_TYPE === "x11" || env.DISPLAY ? "x11" : "unknown";
}

/** A handheld with Gaming Mode installed is played in it, whatever its distribution. */
export function usualSession(
  files: SystemFiles,
  env: Environment,
  { bootsIntoSteam, device }: { bootsIntoSteam: boolean; device: Machine["device"] },
): Session {
  const isHandheld = device.kind === "steam-deck" || device.kind === "handheld";
  const hasGamingMode = isHandheld && files.list("/usr/share/wayland-sessions").some((name) => /gamescope/.test(name));
  return bootsIntoSteam || hasGamingMode || env.XDG_CURRENT_DESKTOP === "gamescope"
    ? "gaming-mode"
    : desktopSession(env);
}

/** The player's own word on where they play outranks the guess. */
export function chosenSession(usual: Session, playsIn: Config["playsIn"], env: Environment): Session {
  if (playsIn === "gaming-mode") return playsIn;
  return playsIn === "desktop" && usual === "gaming-mode" ? desktopSession(env) : usual;
}
