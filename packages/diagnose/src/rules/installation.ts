import { failure } from "../facts.ts";
import { currentProton, useTool, verifyGame } from "../remedies/steps.ts";
import { rule } from "../rule.ts";

export const unmounted = rule({
  id: "drive-not-mounted",
  cheap: true,
  check: ({ setup }) =>
    setup?.unmountedLibrary
      ? {
          certainty: "high",
          message:
            "The drive or card that holds the game is not connected. Plug it in, or open it in your file manager.",
          evidence: [`${setup.unmountedLibrary} is not there.`],
          ends: "unknown",
        }
      : null,
  examples: [
    {
      problem: "does not start",
      arrange: (d) => Object.assign(d.setup, { unmountedLibrary: "/run/media/card" }),
      fix: null,
    },
  ],
});

export const unreadable = rule({
  id: "files-unreadable",
  cheap: true,
  check: ({ setup }) =>
    setup?.unreadable.length
      ? {
          certainty: "high",
          message:
            "Files that the game needs cannot be read, so its launcher cannot read them either. Mend that first.",
          evidence: setup.unreadable,
          ends: "unknown",
        }
      : null,
  examples: [
    {
      arrange(d) {
        Object.assign(d.game, { proton: "GE-Proton8-25", forcedProton: "GE-Proton8-25" });
        d.setup.unreadable = ["Could not read /steam/compatibilitytools.d: permission was denied."];
      },
      fix: null,
    },
  ],
});

export const gameFiles = rule({
  id: "game-files",
  cheap: true,
  check(facts) {
    const { setup, folder } = facts;
    const state = setup?.state ?? [];
    const evidence = [
      ...(folder?.executableMissing ? [`${setup?.executable} is not there.`] : []),
      ...(state.includes("files-missing") ? ["The launcher lists it as installed, but files are missing."] : []),
      ...(state.includes("corrupt") ? ["The launcher marks its files as damaged."] : []),
    ];
    if (evidence.length > 0) {
      return {
        // A game that starts through its publisher's link may be kept wherever that launcher likes.
        certainty: setup?.executable?.includes("://") ? "hint" : "high",
        message: "Some of the game's files are missing or damaged.",
        evidence,
        fixes: [[verifyGame(facts)]],
      };
    }
    const message = "An update of the game is waiting. Let it finish before you change anything.";
    return state.includes("update-needed") && facts.problem
      ? { certainty: "hint", message, evidence: ["The launcher marks it as out of date."] }
      : null;
  },
  examples: [{ arrange: (d) => Object.assign(d.folder, { executableMissing: true }), fix: /Verify integrity/ }],
});

export const nativeBuild = rule({
  id: "native-build",
  build: "native",
  signs: { libraries: ["error while loading shared libraries", "version `GLIBC", "symbol lookup error"] },
  check(facts, { libraries }) {
    const overridden = facts.variable("WINEDLLOVERRIDES") !== null || Boolean(facts.folder?.proxyDlls.length);
    const forMods = facts.reported("mods");
    if (!forMods && !facts.failing && libraries.length === 0) return null;
    const why = forMods
      ? "Steam then downloads the Windows edition, which the mods are made for."
      : "The Windows edition is often better kept.";
    const windows = facts.setup?.builds.windows === undefined ? null : [useTool(facts, currentProton(facts), why)];
    const sure = libraries.length > 0 || (forMods && overridden);
    const unsure = windows ? "low" : "hint";
    return {
      certainty: sure ? "high" : forMods ? "medium" : unsure,
      message: forMods
        ? "The game runs as its Linux edition, where mods made for Windows and DLL overrides do nothing."
        : `The game runs as its Linux edition, ${libraries.length > 0 ? "which needs libraries that your system lacks" : "so Proton's settings and log do not apply"}.`,
      evidence: [
        `The launcher starts ${facts.setup?.executable ?? "a Linux program"}.`,
        ...libraries,
        ...failure(facts),
      ],
      fixes: [windows],
    };
  },
  examples: [
    {
      problem: "mods do not load",
      arrange(d) {
        Object.assign(d.game, { build: "native", proton: null });
        d.setup.builds.native = 1;
      },
      fix: /^set_proton proton_10$/,
    },
    { arrange: (d) => Object.assign(d.game, { build: "native", proton: null }), fix: null, silent: true },
  ],
});
