import type { Prefix } from "@funfa/plan/evidence";
import { type Facts, failure, hasProtonLog } from "../facts.ts";
import { experimental, installVerbs, manual, useTool } from "../remedies/steps.ts";
import { type Diagnosis, type Fix, rule } from "../rule.ts";
import { lacking } from "../wording.ts";

interface Publisher {
  key: Prefix["publisherLaunchers"][number];
  name: string;
  /** Matches the game's start command or one of its DLLs. */
  used: RegExp;
  /** Matches the player's words. */
  named: RegExp;
  repair(facts: Facts): Fix[];
}

const reinstall = (name: string, installer: string, facts: Facts): Fix => [
  manual(
    `Install ${name} again`,
    "A half-finished update leaves it unable to start games.",
    ...(facts.machine.session === "gaming-mode"
      ? ["Stay in Desktop Mode: installers can be invisible in Gaming Mode."]
      : []),
    `Get ${name}'s installer (${installer}) from its maker's own site.`,
    "Open it with Protontricks Launcher, and pick this game, so that it goes into the game's own Windows folder.",
  ),
];

function launcherTrouble(facts: Facts, errors: string[], publisher: Publisher): Diagnosis | null {
  const { key, name, used, named } = publisher;
  const commands = [facts.setup?.executable ?? "", ...facts.freshLogs.map((log) => log.header.Command ?? "")];
  const uses = [...commands, ...(facts.folder?.dlls ?? [])].find((text) => used.test(text));
  const blamed = errors.length > 0 || (named.test(facts.words) && !facts.reported("launcher"));
  const absent = !facts.prefix?.publisherLaunchers.includes(key);
  const meant = facts.words.includes("launcher") && !facts.reported("launcher");
  if (!blamed && !(uses && (facts.reported("start") || meant || (absent && facts.failing)))) return null;
  // Merely having a launcher proves little, so a log comes first.
  if (!blamed && !meant && !absent && !hasProtonLog(facts)) return null;
  const latest = [useTool(facts, experimental(facts), `Valve's fixes for new versions of ${name} land there first.`)];
  const repairs = publisher.repair(facts);
  return {
    certainty: errors.length > 0 ? "high" : blamed || (absent && facts.prefix) ? "medium" : "low",
    message: `The game starts through ${name}, which ${absent ? "is not in its Windows folder" : "does not get it going"}.`,
    evidence: [...errors, ...(uses ? [`The game uses ${uses}`] : []), ...failure(facts)],
    fixes: absent || key === "ea" ? [...repairs, latest] : [latest, ...repairs],
  };
}

export const eaApp = rule({
  id: "ea-app",
  build: "windows",
  signs: {
    links: [
      'execute L"link2ea:',
      'execute L"steam2ea:',
      'execute L"origin',
      "EA app encountered an error",
      lacking("(?:link|steam)2ea:|\\bEA ?(?:app|desktop)\\b|\\bOrigin (?:client|is not)"),
    ],
  },
  check: (facts, { links }) =>
    launcherTrouble(facts, links, {
      key: "ea",
      name: "the EA app",
      used: /(?:link2ea|steam2ea|origin2?):\/\//,
      named: /\bea ?(?:app|desktop|launcher|play)|\borigin\b|link2ea/,
      repair: () => [reinstall("the EA app", "EAappInstaller.exe", facts)],
    }),
  examples: [
    { log: ['err:steam:run_process Failed to execute L"link2ea://launchgame/1"'], fix: /^manual .*EA app/ },
    {
      problem: "nothing happens",
      hardware: "deck",
      arrange: (d) => Object.assign(d.setup, { executable: "link2ea://launchgame/1" }),
      fix: /^manual Stay in Desktop Mode.*EA app/,
    },
    {
      problem: "the launcher is blank",
      arrange: (d) => Object.assign(d.setup, { executable: "link2ea://launchgame/1" }),
      fix: /^manual .*EA app/,
    },
    { arrange: (d) => Object.assign(d.setup, { executable: "link2ea://launchgame/1" }), fix: null, silent: true },
    { log: ["The EA app is not installed, and is required to play"], logKind: "given", fix: /^manual .*EA app/ },
  ],
});

export const ubisoftConnect = rule({
  id: "ubisoft-connect",
  build: "windows",
  signs: { mentions: ["Ubisoft Game Launcher", "Ubisoft Connect", "UbisoftConnect", "uplay://", "Uplay installation"] },
  check(facts, { mentions }) {
    const failed =
      /Failed to execute|not (?:be )?(?:found|installed)|(?:n't|not|unable to) (?:find|locate)|has detected/i;
    const errors = mentions.filter((line) => failed.test(line) && !/import_dll|fixme:|trace:/.test(line));
    return launcherTrouble(facts, errors, {
      key: "ubisoft",
      name: "Ubisoft Connect",
      used: /uplay:\/\/|^(?:uplay|upc)_r[12]/,
      named: /ubisoft|uplay/,
      repair: () => [
        [installVerbs(facts, ["ubisoftconnect"], "Ubisoft Connect")],
        reinstall("Ubisoft Connect", "UbisoftConnectInstaller.exe", facts),
      ],
    });
  },
  examples: [
    { problem: "Can't find Uplay installation", fix: /^winetricks ubisoftconnect$/ },
    {
      problem: "Ubisoft Connect hangs since its update",
      arrange: (d) => d.prefixes[0]?.publisherLaunchers.push("ubisoft"),
      fix: /^set_proton proton_experimental$/,
    },
  ],
});

export const rockstarLauncher = rule({
  id: "rockstar-launcher",
  build: "windows",
  signs: { mentions: ["Social club UI in fail state", "Rockstar Games Launcher", "Social Club failed"] },
  check: (facts, { mentions }) =>
    launcherTrouble(
      facts,
      mentions.filter((line) => /fail|unable to|unexpectedly/i.test(line) && !/fixme:|trace:/.test(line)),
      {
        key: "rockstar",
        name: "the Rockstar Games Launcher",
        used: /Play(?:GTA|RDR|MaxPayne|LAN)\w{0,12}\.exe|^socialclub/i,
        named: /rockstar|social ?club/,
        repair: () => [reinstall("the Rockstar Games Launcher", "Rockstar-Games-Launcher.exe", facts)],
      },
    ),
  examples: [
    {
      log: ["[DISPLAY] [Main ] [launcher] Social club UI in fail state... requesting shutdown."],
      logKind: "given",
      arrange: (d) => d.prefixes[0]?.publisherLaunchers.push("rockstar"),
      fix: /^set_proton proton_experimental$/,
    },
    { problem: "unable to find Rockstar Games Launcher", fix: /^manual .*Rockstar-Games-Launcher\.exe/ },
  ],
});
