const DRIVE = "/prefix/drive_c";
const USER = `${DRIVE}/users/steamuser`;

/** The names of PCGamingWiki's `{{p|…}}` template, many of which are also Windows' `%VARIABLES%`. */
const PLACES = new Map([
  ["game", "/game"],
  ["userprofile", USER],
  ["appdata", `${USER}/AppData/Roaming`],
  ["localappdata", `${USER}/AppData/Local`],
  ["temp", `${USER}/AppData/Local/Temp`],
  ["public", `${DRIVE}/users/Public`],
  ["programdata", `${DRIVE}/ProgramData`],
  ["allusersprofile", `${DRIVE}/ProgramData`],
  ["programfiles", `${DRIVE}/Program Files`],
  ["windir", `${DRIVE}/windows`],
  ["syswow64", `${DRIVE}/windows/syswow64`],
  ["ubisoftconnect", `${DRIVE}/Program Files (x86)/Ubisoft/Ubisoft Game Launcher`],
  ["username", "steamuser"],
  ["uid", "<user-id>"],
  ["steam", "<Steam-folder>"],
  ["hkcu", "HKEY_CURRENT_USER"],
  ["hklm", "HKEY_LOCAL_MACHINE"],
  ["wow64", "Wow6432Node"],
  ["linuxhome", "~"],
  ["xdgdatahome", "~/.local/share"],
  ["xdgconfighome", "~/.config"],
]);

/** The wiki ignores the case of these names, and Linux does not. */
const FOLDERS = new Map(["Documents", "AppData", "LocalLow"].map((name) => [name.toLowerCase(), name]));

/** The text of `{{p|name}}`, where a name may go on into folders, as in `userprofile\Documents`. */
export function placeNamed(name: string): string {
  const [root = "", ...folders] = name.split("\\");
  const place = PLACES.get(root.toLowerCase()) ?? `<${root}>`;
  return [place, ...folders.map((folder) => FOLDERS.get(folder.toLowerCase()) ?? folder)].join("\\");
}

/** Moves Windows paths into the prefix and turns their backslashes. Registry keys keep theirs. */
export const translatePaths = (text: string): string =>
  text
    .replace(/%([a-z]{4,15})%(?=\\)/gi, (variable, name: string) => PLACES.get(name.toLowerCase()) ?? variable)
    .replace(/\bC:(?=\\)/g, DRIVE)
    .replace(/(?:\/game|\/prefix\/drive_c|<Steam-folder>)(?=[\\/])(?:(?!HKEY_)[^\n`])*/g, (path) =>
      path.replaceAll("\\", "/"),
    );
