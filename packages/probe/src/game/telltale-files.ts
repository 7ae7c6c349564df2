import type { GameFolder } from "@funfa/plan/evidence";

// Each pattern is matched against the lower-case name of a file or folder.

export const ENGINES: [string, RegExp][] = [
  ["Unity", /^(unityplayer\.(dll|so)|globalgamemanagers|unityengine\.dll)$/],
  ["Unreal Engine", /-(win64|win32|linux)-shipping(\.exe)?$|^(cookedpc(console)?|ue4prereqsetup_x64\.exe)$/],
  ["Source 2", /^(engine2\.dll|libengine2\.so|gameinfo\.gi)$/],
  ["Source", /^(gameinfo\.txt|tier0\.dll|libtier0\.so)$/],
  ["RE Engine", /^re_chunk_000\.pak$/],
  ["Creation Engine", /\.esm$/],
  ["CryEngine", /^crysystem\.dll$/],
  ["Frostbite", /^engine\.buildinfo.{0,32}\.dll$/],
  ["GameMaker", /^(data\.win|game\.unx)$/],
  ["Ren'Py", /^renpy$/],
  ["RPG Maker", /^(rgss\d{3}[ej]?\.dll|rpg_core\.js|rmmz_core\.js)$|\.rgss(ad|2a|3a)$/],
  ["FNA", /^fna\.dll$/],
  ["MonoGame", /^monogame\.framework\.dll$/],
  ["Electron", /^app\.asar$/],
  ["NW.js", /^nw\.dll$/],
  ["Godot", /^(godotsharp\.dll|libgodot.{0,64})$/],
];

export const ANTI_CHEATS: [GameFolder["antiCheat"][number]["name"], RegExp][] = [
  ["EasyAntiCheat", /^easyanticheat(_eos|_x64|_x86|_setup|_eos_setup)?(\.dll|\.so|\.exe|\.sys)?$/],
  ["BattlEye", /^(battleye|be(client|service)(_x64)?\.(dll|exe|so))$/],
  [
    "other",
    /^(eaanticheat\..{1,64}|anticheatexpert|xigncode|x3\.xem|gameguard|equ8|pbcl\.dll|randgrid\.sys|mhyprot\d?\.sys|denuvo-anti-cheat.{0,32})$/,
  ],
];

export const MOD_LOADERS: [string, RegExp][] = [
  ["BepInEx", /^bepinex$/],
  ["MelonLoader", /^melonloader$/],
  ["Unity Doorstop", /^doorstop_config\.ini$/],
  ["UE4SS", /^ue4ss(\.dll|-settings\.ini)?$/],
  ["REFramework", /^reframework$/],
  ["Cyber Engine Tweaks", /^cyber_engine_tweaks(\.asi)?$/],
  ["RED4ext", /^red4ext$/],
  ["Script Hook", /^scripthook(v|rdr2)?\.dll$/],
  ["ASI loader", /\.asi$/],
  ["Mod Engine", /^modengine(\.ini|2_launcher\.exe)$/],
  ["SKSE", /^skse(64|vr)?_loader\.exe$/],
  ["F4SE", /^f4se(vr)?_loader\.exe$/],
  ["SFSE", /^sfse_loader\.exe$/],
  ["NVSE", /^nvse_loader\.exe$/],
  ["FOSE", /^fose_loader\.exe$/],
  ["OBSE", /^obse(64)?_loader\.exe$/],
  ["Script Extender", /^scriptextendersettings\.json$/],
  ["SMAPI", /^stardewmoddingapi(\.exe)?$/],
  ["ReShade", /^reshade(\.ini|-shaders)$/],
  ["ENB", /^enbseries\.ini$/],
  ["OptiScaler", /^optiscaler\.ini$/],
];

/** Windows' own libraries, whose names mods take so that the game loads them. */
export const PROXY_DLL =
  /^(winhttp|wininet|winmm|version|dinput8?|dsound|ddraw|dwrite|dwmapi|d3d(8|9|10|10core|11|12)|dxgi|opengl32|msacm32|wsock32|xinput1_[1-4]|xinput9_1_0)\.dll$/;

/** `dbdata.dll` fetches the Denuvo token of Ubisoft's games. */
export const DENUVO_FILE = /^(dbdata\.dll|denuvo(?!.{0,2}anti.?cheat).{0,64}\.(dll|exe))$/;
/** Denuvo renames a program's sections. Any one of these names can be chance. */
export const DENUVO_SECTIONS = [".arch", ".srdata", ".xcode", ".xpdata", ".xtext", ".xtls", ".ecode", ".sbss"];

/** The codecs of Miles Sound System, which many old games ship, are `.asi` files like mods. */
export const SOUND_CODEC = /^(mss|bink).*\.asi$/;

/** One test that passes over most of a game's thousands of files. */
export const ANY_TELLTALE = new RegExp(
  [...ENGINES, ...ANTI_CHEATS, ...MOD_LOADERS]
    .map(([, pattern]) => pattern.source)
    .concat(DENUVO_FILE.source)
    .join("|"),
);
