import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { expandHome, isWithin } from "@funfa/plan/places";
import { foldCase } from "../fold-case.ts";
import type { GateOptions } from "../gate.ts";
import { realPathOrSame } from "../real-path.ts";

export interface Protected {
  /** Real and case-folded. */
  path: string;
  what: string;
}

const under = (folder: string, names: string): string[] => names.split(/\s+/).map((name) => join(folder, name));

/** A link's own name counts as well as its target: in other letter case, it may not be seen to be a link. */
const bothEnds = (path: string): string[] => [
  ...new Set([join(realPathOrSame(dirname(path)), basename(path)), realPathOrSame(path)]),
];

const group = (what: string, paths: (string | undefined)[]): Protected[] =>
  paths.flatMap((path) => (path ? bothEnds(resolve(path)) : [])).map((path) => ({ path: foldCase(path), what }));

const SHELL_FILES = `.profile .bashrc .bashrc.d .bash_profile .bash_login .bash_logout .bash_aliases .bash_completion
  .zshrc .zshenv .zprofile .zlogin .zlogout .oh-my-zsh .cshrc .tcshrc .kshrc .login .inputrc .pam_environment`;

/** Closed to every plan, even where a game's folder holds one. Each is followed, as dotfiles are often links. */
export function neverWritable({ places, config }: Pick<GateOptions, "places" | "config">): Protected[] {
  const { home, env, configHome, dataHome } = places;
  const inConfig = (names: string): string[] => [...under(configHome, names), ...under(join(home, ".config"), names)];
  return [
    ...group("funfa's own files", [
      ...[places.config, places.state, places.cache, process.execPath],
      ...under(places.config, "config.jsonc agents skills plugins"),
      ...[env.FUNFA_CONFIG && expandHome(env.FUNFA_CONFIG, home), config.homeAssistant?.tokenFile],
      ...(config.instructions ?? []),
    ]),
    ...group("pi's files", [places.pi, join(home, ".pi"), ...under(places.pi, "auth.json models.json")]),
    ...group("your keys", [...under(home, ".ssh .gnupg .pki"), ...under(dataHome, "keyrings kwalletd")]),
    ...group("the shell's start-up files", [
      ...under(home, SHELL_FILES),
      ...(env.ZDOTDIR ? under(env.ZDOTDIR, SHELL_FILES) : []),
      ...inConfig("fish zsh nushell environment.d"),
    ]),
    ...group("what starts by itself", [
      ...under(home, ".xprofile .xinitrc .xsession .xsessionrc .gitconfig .local/bin homebrew/plugins"),
      ...inConfig("autostart autostart-scripts systemd plasma-workspace hypr sway i3 git user-dirs.dirs"),
      ...under(dataHome, "applications systemd dbus-1 flatpak vulkan"),
    ]),
  ];
}

/** Closed, apart from the game's own folder and prefix, which often lie inside one of them. */
export function launcherPlaces({ places, territory }: Pick<GateOptions, "places" | "territory">): Protected[] {
  const steam = `.steam .local/share/Steam .var/app/com.valvesoftware.Steam/.local/share/Steam
    .var/app/com.valvesoftware.Steam/data/Steam snap/steam/common/.local/share/Steam`;
  return group("Steam's or another launcher's own files", [
    ...territory.launcherRoots,
    ...territory.libraries.map((library) => join(library, "steamapps")),
    ...under(places.home, `${steam} .steam/steam .steam/root`),
    ...under(places.dataHome, "Steam lutris umu"),
    ...under(places.configHome, "heroic lutris protonfixes"),
  ]);
}

const SYSTEM = under("/", "bin boot dev etc lib lib32 lib64 proc sbin sys usr");

export const isSystemPath = (folded: string): boolean => SYSTEM.some((folder) => isWithin(folded, folder));

const PREFIX_FILES = `system.reg user.reg userdef.reg dosdevices .update-timestamp winetricks.log creation_sync_guard
  version tracked_files config_info pfx.lock drive_c/windows/win.ini drive_c/windows/wininit.ini`;
const BOOKKEEPING = "the Windows registry and Proton's bookkeeping";

/** Not followed: a link in `dosdevices` is itself what is protected. */
export function prefixPlaces(prefix: string): Protected[] {
  const steam = ["Program Files", "Program Files (x86)"].map((folder) => join(prefix, "drive_c", folder, "Steam"));
  return [
    ...under(prefix, PREFIX_FILES).map((path) => ({ path: foldCase(path), what: BOOKKEEPING })),
    ...steam.map((path) => ({ path: foldCase(path), what: "Steam's own files" })),
  ];
}

/** What is closed by its name alone, in whichever prefix or library it lies. */
export function protectedByName(real: string): string | null {
  const folded = `${foldCase(real)}/`;
  if (folded.includes("/dosdevices/")) return BOOKKEEPING;
  if (foldCase(basename(real)).endsWith(".reg") && existsSync(join(dirname(real), "drive_c"))) return BOOKKEEPING;
  if (folded.includes("/start menu/programs/startup/") || folded.includes("/.git/")) return "what starts by itself";
  // A run's backups on another drive.
  if (/\/\.funfa-\d{8}-/.test(folded)) return "funfa's own files";
  if (folded.includes("/.ssh/")) return "your keys";
  return folded.includes("/compatibilitytools.d/") ? "Proton's own files" : null;
}
