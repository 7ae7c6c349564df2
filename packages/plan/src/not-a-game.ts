const LIBRARY = /\.(?:dll|so)(?:\.[^/]{0,40})?(?<!\.exe)$/i;
const UNINSTALLER = /(?:^|\/)unins|uninstall|cleanup/i;
const INTERPRETER =
  /(?:^|\/)(?:pythonw?|javaw?|node|lua|luajit|rubyw?|perl|php|mono|dotnet|(?:ba|da|z)?sh|busybox|cmd|powershell|pwsh|[wc]script|mshta|reg|regedit|rundll32|autohotkey\w{0,3}|autoit|7z[ar]?|curl|wget)\d{0,3}(?:\.[^/]{0,40})?$/i;

/** Why a program that came with a game must not be started in its place, where a plan chooses the arguments. */
export function whyNotAGame(path: string): string | null {
  if (LIBRARY.test(path)) return null;
  if (UNINSTALLER.test(path)) return "removes files";
  return INTERPRETER.test(path) ? "runs whatever it is told to" : null;
}
