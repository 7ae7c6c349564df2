import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Setup } from "@funfa/plan/game";
import type { Machine } from "@funfa/plan/machine";
import { isWithin, type Places } from "@funfa/plan/places";
import { resolveTool } from "@funfa/plan/resolve-tool";
import type { Workshop } from "../applier.ts";
import type { Done } from "../executor.ts";
import { findProgram, searchPath } from "../find-program.ts";
import { launcherTitle } from "../workbench.ts";
import type { Command } from "./run-unconfined.ts";

const PROTONTRICKS = "com.github.Matoking.protontricks";
const OTHER_LAUNCHERS = {
  heroic: { flatpak: "com.heroicgameslauncher.hgl", script: "tools/winetricks", page: "Settings" },
  lutris: { flatpak: "net.lutris.Lutris", script: "runtime/winetricks/winetricks", page: "Wine menu" },
};

const FROM_FLATHUB = `flatpak install flathub ${PROTONTRICKS}`;
const PACKAGES: Partial<Record<Machine["os"]["family"], string>> = {
  arch: "sudo pacman -S protontricks",
  debian: "sudo apt install protontricks",
  fedora: "sudo dnf install protontricks",
  suse: "sudo zypper install protontricks",
  nixos: "nix profile install nixpkgs#protontricks",
};

function hasFlatpak(places: Places, flatpak: string): boolean {
  const usual = ["/var/lib/flatpak", join(places.dataHome, "flatpak")];
  if (usual.some((installation) => existsSync(join(installation, "app", PROTONTRICKS)))) return true;
  const env = { HOME: places.home, PATH: searchPath(places) };
  return Bun.spawnSync([flatpak, "info", PROTONTRICKS], { env, timeout: 10_000 }).success;
}

function getProtontricks({ machine, run }: Workshop, { packaging }: Setup): Done {
  const paste = (packaging !== "flatpak" && PACKAGES[machine.os.family]) || FROM_FLATHUB;
  const store = machine.os.family === "steamos" ? "Discover, in Desktop Mode" : "your app store (as a Flatpak)";
  const how = `Install it from ${store}, or with the command below.`;
  return { status: "for_you", detail: `This needs Protontricks. ${how} Then run: funfa apply ${run}`, paste };
}

function throughProtontricks(workshop: Workshop, setup: Setup): Command | Done {
  const { places, game } = workshop;
  // A game can have prefixes in several libraries, and protontricks must take the one that was backed up.
  const compatData = dirname(game.prefix ?? "");
  const env = { STEAM_DIR: setup.root, STEAM_COMPAT_DATA_PATH: compatData };
  const [native, flatpak] = [findProgram(places, "protontricks"), findProgram(places, "flatpak")];
  if (flatpak && (!native || setup.packaging === "flatpak") && hasFlatpak(places, flatpak)) {
    // The Flatpak sees only Steam's usual folder, which is not the Snap's. These grants last for this one run.
    const libraries = workshop.gate.territory.libraries.filter((library) => !isWithin(library, setup.root));
    const grants = [setup.root, ...libraries]
      .filter(existsSync)
      .map((path) => `--filesystem=${path.replace(/[\\:]/g, "\\$&")}`);
    return { argv: [flatpak, "run", ...grants, PROTONTRICKS, game.id], env };
  }
  return native ? { argv: [native, game.id], env } : getProtontricks(workshop, setup);
}

/** Protontricks knows only Steam's games, so the others get winetricks itself, with the game's own Wine. */
function throughWinetricks(workshop: Workshop, setup: Setup, prefix: string, verbs: string[]): Command | Done {
  const { places, game } = workshop;
  const launcher = game.launcher === "heroic" ? OTHER_LAUNCHERS.heroic : OTHER_LAUNCHERS.lutris;
  const build = resolveTool(game.proton ?? "", setup.tools)?.folder;
  const inBuild = (...paths: string[]): string[] => (build ? paths.map((path) => join(build, path)) : []);
  const wine = inBuild("files/bin/wine", "dist/bin/wine", "bin/wine").find(existsSync);
  const flatpak = setup.packaging === "flatpak" ? findProgram(places, "flatpak") : null;
  const script =
    [join(setup.root, launcher.script), ...inBuild("protonfixes/winetricks")].find((path) => Bun.which(path)) ??
    (flatpak ? null : findProgram(places, "winetricks"));
  if (!wine || !script) {
    const where = `In ${launcherTitle(game)}, open Winetricks from this game's ${launcher.page}, and install:`;
    const detail = `funfa found no ${wine ? "winetricks" : "Wine"} for this game. ${where}`;
    return { status: "for_you", detail, paste: verbs.join(" ") };
  }
  const env = { WINEPREFIX: prefix, WINE: wine, WINESERVER: join(dirname(wine), "wineserver") };
  return { argv: flatpak ? [flatpak, "run", `--command=${script}`, launcher.flatpak] : [script], env };
}

/** The command to which winetricks' own arguments are added; or, without one, what the player must do. */
export function winetricksCommand(workshop: Workshop, prefix: string, verbs: string[]): Command | Done {
  const { game, launchers } = workshop;
  const setup = launchers.setup(game);
  return game.launcher === "steam" || game.launcher === "shortcut"
    ? throughProtontricks(workshop, setup)
    : throughWinetricks(workshop, setup, prefix, verbs);
}
