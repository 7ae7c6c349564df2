import { type Facts, failure, usesSteam } from "../facts.ts";
import { manual, steamLink } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { lacking } from "../wording.ts";

const RUNTIMES = [
  { name: "EasyAntiCheat", appId: "1826330", words: /easy ?anti-? ?cheat|\beac\b/ },
  { name: "BattlEye", appId: "1161040", words: /battle? ?eye/ },
];

const ONLINE = /online|multi-?player|server|kick|match|anti-? ?cheat|battle? ?eye|\beac\b/;

/** Drivers of anti-cheats that have no Linux edition. */
const WINDOWS_ONLY = /\\(?:vgk|faceit|eaanticheat|navagio|atvi-\w{1,30})\b/i;
const WINES_OWN = /\\(?:wine\w{0,12}|mountmgr|ndis|nsiproxy|http|sharedgpuresources)\b/i;

const isAllowed = ({ community }: Facts): boolean =>
  ["Supported", "Running"].includes(community.antiCheat?.status ?? "");

/** Who says that the anti-cheat refuses Linux. AreWeAntiCheatYet follows changes faster than Valve's tests do. */
function bans(facts: Facts): string[] {
  const { community, setup } = facts;
  if (isAllowed(facts)) return [];
  const listed = community.antiCheat;
  const valve = [...community.ratings, ...(setup?.ratings ?? [])]
    .flatMap((rating) => rating.reasons)
    .find((reason) => reason.token.startsWith("UnsupportedAntiCheat"));
  return [
    ...(listed ? [`AreWeAntiCheatYet: ${listed.status} (${listed.antiCheats.join(", ")})`] : []),
    ...(valve ? [`Valve's test: ${valve.text}`] : []),
  ];
}

function banned(facts: Facts, evidence: string[]): Diagnosis {
  const { antiCheat, store, protonDb } = facts.community;
  const sources = antiCheat ? [antiCheat.url] : [];
  if (antiCheat?.offlinePlay || facts.game.build === "native") {
    const message = "Its anti-cheat does not allow online play on Linux. Playing offline is not affected.";
    const ends = ONLINE.test(facts.words) ? { ends: "blocked" as const } : {};
    return { certainty: "medium", message, evidence: [...evidence, ...(antiCheat?.notes ?? [])], sources, ...ends };
  }
  const message = [
    "Its anti-cheat does not allow Linux, and only its publisher can change that.",
    antiCheat?.status === "Planned" ? "The publisher has announced support." : "",
    store?.singlePlayer ? "Its single-player part may still start." : "",
    protonDb && protonDb.tier !== "borked" ? `ProtonDB's ${protonDb.tier} rating does not reflect this.` : "",
  ];
  return { certainty: "high", message: message.filter(Boolean).join(" "), evidence, sources, ends: "blocked" };
}

const driverFailed = (service: string): string =>
  `err:ntoskrnl:ZwLoadDriver failed to create driver L"\\\\Registry\\\\Machine\\\\Services\\\\${service}": c0000142`;

const denied = { status: "Denied" as const, antiCheats: ["BattlEye"], offlinePlay: false, notes: [], url: "" };

export const antiCheatDenied = rule({
  id: "anticheat-denied",
  cheap: true,
  uninstalled: true,
  signs: { drivers: ["ZwLoadDriver failed"] },
  check(facts, seen) {
    const drivers = seen.drivers.filter((line) => !WINES_OWN.test(line));
    const listed = bans(facts);
    if (listed.length > 0) return banned(facts, [...listed, ...drivers]);
    if (isAllowed(facts) || drivers.length === 0) return null;
    if (drivers.some((line) => WINDOWS_ONLY.test(line))) return banned(facts, drivers);
    const message = "The game tried to load a Windows driver, as anti-cheat and copy protection do. Proton runs none.";
    return facts.failing ? { certainty: "hint", message, evidence: drivers } : null;
  },
  examples: [
    { problem: "does not start", arrange: (d) => Object.assign(d.community, { antiCheat: denied }), fix: null },
    {
      problem: "does not start",
      arrange: (d) => Object.assign(d.community, { antiCheat: { ...denied, offlinePlay: true } }),
      fix: /PROTON_LOG=1/,
    },
    { log: [driverFailed("vgk")], problem: "does not start", fix: null },
    { log: [driverFailed("wineusb"), driverFailed("winebth")], fix: null, silent: true },
  ],
});

export const antiCheatRuntime = rule({
  id: "anticheat-runtime",
  build: "windows",
  signs: {
    complaints: [
      "Failed to load the anti-cheat",
      "BattlEye Service",
      "Easy Anti-Cheat is not installed",
      lacking("anti-? ?cheat|battle? ?eye"),
    ],
  },
  check(facts, seen) {
    if (!usesSteam(facts) || bans(facts).length > 0) return null;
    const complaints = seen.complaints.filter((line) => /fail|unable|not |n't|error|missing|require/i.test(line));
    const troubled = facts.failing || ONLINE.test(facts.words) || complaints.length > 0;
    return RUNTIMES.flatMap(({ name, appId, words }): Diagnosis[] => {
      const shipped = facts.folder?.antiCheat.find((found) => found.name === name);
      const named = words.test([facts.words, ...complaints].join("\n").toLowerCase());
      if ((!shipped && !named) || facts.setup?.runtimes.some((runtime) => runtime.appId === appId)) return [];
      const tool = `Proton ${name} Runtime`;
      const install = manual(
        `Install ${tool}`,
        "It is Valve's official helper for this anti-cheat, and free.",
        `Search your Steam library for ${tool}, and install it. Or run:`,
        steamLink(facts, "install", appId),
      );
      return [
        {
          certainty: !troubled ? "hint" : named || complaints.length > 0 ? "high" : "medium",
          message: `The game uses ${name}, and Steam's helper for it (${tool}) is not installed.`,
          evidence: [...(shipped ? [`The game ships ${shipped.path}.`] : []), ...complaints, ...failure(facts)],
          fixes: [[install]],
        },
      ];
    });
  },
  examples: [
    {
      problem: "kicked from every server",
      arrange: (d) => d.folder.antiCheat.push({ name: "BattlEye", path: "BattlEye" }),
      fix: /Proton BattlEye Runtime.*steam steam:\/\/install\/1161040$/,
    },
    { arrange: (d) => d.folder.antiCheat.push({ name: "EasyAntiCheat", path: "EasyAntiCheat" }), fix: null },
    { log: ["Could not initialize EasyAntiCheat"], logKind: "given", fix: /Proton EasyAntiCheat Runtime/ },
  ],
});
