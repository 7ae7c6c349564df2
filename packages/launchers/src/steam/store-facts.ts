import type { ValveRating } from "@funfa/plan/community";
import type { Setup } from "@funfa/plan/game";
import { valveRating } from "@funfa/plan/valve-rating";

import { type Entry, entriesAt, find, numberAt, textAt } from "../keyvalues/entry.ts";
import { type AppInfo, appPath, appShape } from "./appinfo.ts";

type Build = keyof Setup["builds"];

const OS = { windows: "windows", native: "linux" } as const;
const DECK = "steam_deck_compatibility";

const NAME = appPath("common", "name");
const TYPE = appPath("common", "type");
const SYSTEMS = appPath("common", "oslist");
const INSTALL_DIR = appPath("config", "installdir");
const DECK_RUNTIME = appPath("common", DECK, "configuration", "recommended_runtime");
const DETAILS = appShape({
  common: { [DECK]: true },
  config: { launch: true },
  depots: { "*": { config: true, dlcappid: true, maxsize: true, manifests: { public: { download: true } } } },
});

export const nameOf = (info: AppInfo, id: string): string => info.text(id, NAME) ?? "";
export const typeOf = (info: AppInfo, id: string): string => info.text(id, TYPE)?.toLowerCase() ?? "";
export const installDirOf = (info: AppInfo, id: string): string => info.text(id, INSTALL_DIR) ?? "";

/** Empty for an app that the cache does not know. One that names no system is for Windows. */
export function buildsOf(info: AppInfo, id: string): Build[] {
  const systems = info.text(id, SYSTEMS) || (nameOf(info, id) && OS.windows);
  return (["windows", "native"] as const).filter((build) => systems.includes(OS[build]));
}

/** What Valve runs it with on a Deck: "native", or a tool's name or alias. */
export const deckRuntimeOf = (info: AppInfo, id: string): string | undefined => info.text(id, DECK_RUNTIME);

const isFor = (entry: Entry, build: Build): boolean =>
  (textAt(entry, "config", "oslist") || OS[build]).includes(OS[build]);

/** The program of the entry that Play starts: not a beta's, an editor's or a server's, and 64-bit given the choice. */
function executableIn(app: Entry | undefined, build: Build): string | undefined {
  const demerits = (entry: Entry): number =>
    (find(entry, "config", "betakey") || find(entry, "config", "ownsdlc") ? 4 : 0) +
    (["default", "none"].includes(textAt(entry, "type") || "none") ? 0 : 2) +
    (textAt(entry, "config", "osarch") === "32" ? 1 : 0);
  return entriesAt(app, "config", "launch")
    .filter((entry) => isFor(entry, build))
    .sort((a, b) => demerits(a) - demerits(b))
    .map((entry) => textAt(entry, "executable"))
    .find(Boolean);
}

function downloadBytes(app: Entry | undefined, build: Build): number {
  return entriesAt(app, "depots")
    .filter((depot) => isFor(depot, build) && !find(depot, "dlcappid"))
    .filter((depot) => (textAt(depot, "config", "language") || "english") === "english")
    .reduce(
      (sum, depot) => sum + (numberAt(depot, "manifests", "public", "download") || numberAt(depot, "maxsize")),
      0,
    );
}

function ratingsIn(app: Entry | undefined): ValveRating[] {
  const block = find(app, "common", DECK);
  const rating = (device: ValveRating["device"], category: string, list: string): ValveRating[] => {
    const tests = entriesAt(block, list).map((test) => ({
      display: numberAt(test, "display"),
      token: textAt(test, "token") ?? "",
    }));
    return find(block, category) ? [valveRating(device, numberAt(block, category), tests)] : [];
  };
  return [...rating("deck", "category", "tests"), ...rating("steamos", "steamos_compatibility", "steamos_tests")];
}

export function detailsOf(info: AppInfo, id: string, build: Build): Pick<Setup, "executable" | "builds" | "ratings"> {
  const app = info.app(id, DETAILS);
  return {
    executable: executableIn(app, build) ?? null,
    builds: Object.fromEntries(buildsOf(info, id).map((each) => [each, downloadBytes(app, each)])),
    ratings: ratingsIn(app),
  };
}
