import { expect, test } from "bun:test";
import { isTooWide } from "../src/game-folder.ts";
import { isKnownSite } from "../src/known-sites.ts";
import { resolveTool } from "../src/resolve-tool.ts";
import { conflictsOf, isProvided } from "../src/verbs.ts";
import { geProton, valveProton } from "./support/dossier.ts";

test.each([
  ["/", "/opt/game"],
  ["/home", "/home/a/Games/One"],
  ["/home/a/Downloads/", "/home/a/Downloads/One"],
  ["/home/a/Games/..", "/home/a/.local/share/One"],
  ["/sd", "/sd/One"],
  ["/sd/library/steamapps/common", "/sd/library/steamapps/common/One"],
  ["/usr/bin", "/usr/share/one"],
])("%s is too wide for a game, and %s is not", (wide, narrow) => {
  const places = { home: "/home/a", guarded: ["/sd/library"] };
  expect([isTooWide(wide, places), isTooWide(narrow, places)]).toEqual([true, false]);
});

test.each([
  ["https://notreddit.com/", "https://old.reddit.com/r/a"],
  ["https://wiki.archlinux.org:8443/", "https://wiki.archlinux.org/title/Steam"],
  ["https://github.com/ValveSoftwareX/a", "https://github.com/valvesoftware/Proton"],
  ["https://github.com/doitsujin/dxvk/%2e%2e/other", "https://github.com/doitsujin/dxvk"],
])("%s is no known site, and %s is", (strange, known) =>
  expect([isKnownSite(strange), isKnownSite(known)]).toEqual([false, true]),
);

test("a family means its newest build on disk", () => {
  const tools = [
    geProton(9, 27),
    geProton(10, 9),
    geProton(10, 25),
    { ...geProton(11, 1), folder: null },
    valveProton(9),
  ];
  const names = ["ge-proton", "proton_9", "proton-cachyos"].map((name) => resolveTool(name, tools)?.name);
  expect(names).toEqual(["GE-Proton10-25", "proton_9", undefined]);
});

test("a newer runtime provides an older one of its series, and conflicts with it", () => {
  expect([isProvided("vcrun2015", ["vcrun2022"]), isProvided("vcrun2022", ["vcrun2015"])]).toEqual([true, false]);
  expect(conflictsOf("vcrun2022", ["vcrun2013", "vcrun2015", "vcrun2022"])).toEqual(["vcrun2015"]);
});
