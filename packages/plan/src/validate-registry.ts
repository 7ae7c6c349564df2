import type { StepOf } from "./step.ts";

const HIVE = /^(?:(HKCU|HKEY_CURRENT_USER)|HKLM|HKEY_LOCAL_MACHINE)$/i;
const PLAIN_NAME = /^[\p{L}\p{N}_*][\p{L}\p{N}_ .,:!&'()+™®-]{0,127}$/u;
const NUMBER_OR_SWITCH = /^(?:true|false|yes|no|on|off|dword:[\da-f]{8}|-?\d{1,12}(?:[.:x]\d{1,12}){0,3})$/i;
const PLAIN_TEXT = /^[\p{L}\p{N}_ ,()+-]{0,128}$/u;

const WINDOWS_VERSION = /^(?:win(?:11|10|81|8|7|2008r2|2008|2003|xp64|xp|2k|me|98|95)|vista|nt40)$/;
const DLL = /^\*?\w[\w-]{0,63}(?:\.(?:dll|drv))?$/i;
const LOAD_ORDER = /^(?:(?:native|builtin|n|b)(?:, ?(?:native|builtin|n|b))?|disabled|)$/;

/** Keys under Software that belong to Windows, Wine, drivers, runtimes and stores, all of which load what they name. */
const NOT_A_GAME =
  /^(?:microsoft|classes|wine|policies|clients|registeredapplications|wow6432node|khronos|valve|odbc|mono|javasoft|python|nvidia.*|amd|ati.*|intel|oculus.*|openal|ageia.*|google|mozilla.*|chromium|dotnet|origin|easyanticheat.*|battleye)$/;
const STARTS_PROGRAMS =
  /^(?:run(?:once|services)?(?:ex)?|shell(?:ex)?|command|services?|environment|aedebug|debugger|app paths|(?:inproc|local)server(?:32)?|launcher|ea desktop|battle\.net|uninstall)$|\.exe$/;
const NAMES_PROGRAM =
  /exe|cmd|command|program|path|dir$|folder|(?<!pro)file$|dll|debugger|shell|launch|plugin|script|url|server|host|handler|autorun/i;
const PROGRAM =
  /\b(?:cmd|powershell|pwsh|rundll32|regsvr32|mshta|[wc]script|msiexec|regedit|explorer|notepad|calc|winebrowser|bash|sh)\b/i;

const LIMITS =
  "set_registry may set Version under HKCU\\Software\\Wine, a DLL under its DllOverrides (both also under " +
  "AppDefaults\\<game>.exe), or a plain value under the game's own Software key.";

function checkWine(path: string[], name: string, value: string): string[] {
  const rest = path[0] === "appdefaults" && path[1]?.endsWith(".exe") ? path.slice(2) : path;
  if (rest.length === 0 && name.toLowerCase() === "version")
    return WINDOWS_VERSION.test(value) ? [] : ["Version takes a Windows version, such as win10, win7 or winxp."];
  if (rest.join("\\") !== "dlloverrides") return [LIMITS];
  return DLL.test(name) && LOAD_ORDER.test(value)
    ? []
    : ['A DLL override takes a DLL\'s plain name and a load order, such as "native,builtin".'];
}

function checkGameValue(path: string[], name: string, value: string): string[] {
  const own = path[0] === "wow6432node" ? path.slice(1) : path;
  const [maker] = own[0] === "microsoft" && own[1] === "microsoft games" ? own.slice(2) : own;
  if (!maker || NOT_A_GAME.test(maker) || own.some((part) => STARTS_PROGRAMS.test(part)))
    return [`That key is not the game's own, or can start programs. ${LIMITS}`];
  if (NUMBER_OR_SWITCH.test(value) || (PLAIN_TEXT.test(value) && !PROGRAM.test(value) && !NAMES_PROGRAM.test(name)))
    return [];
  return ["The value may name no program, file or address. Give a number, dword:0000001e, or plain words."];
}

export function checkRegistry({ key, name, value }: StepOf<"set_registry">): string[] {
  const [hive = "", ...parts] = key.split("\\");
  const isPlain = (part: string): boolean => PLAIN_NAME.test(part) && part === part.trim();
  if (![...parts, name].every(isPlain))
    return ["Give the key as plain names between single backslashes, and the value a plain name."];
  const [software, ...path] = parts.map((part) => part.toLowerCase());
  const root = HIVE.exec(hive);
  if (!root || software !== "software") return [LIMITS];
  return root[1] && path[0] === "wine" ? checkWine(path.slice(1), name, value) : checkGameValue(path, name, value);
}
