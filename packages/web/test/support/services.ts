import type { Handler, Internet } from "./internet.ts";

// Every reply in this file is synthetic: written for tests in the shape that each service documents or sends.

export const ADDRESSES = {
  search: "https://store.steampowered.com/api/storesearch/",
  details: "https://store.steampowered.com/api/appdetails",
  rating: "https://store.steampowered.com/saleaction/ajaxgetdeckappcompatibilityreport",
  protonDb: "https://www.protondb.com/api/v1/reports/summaries/",
  antiCheat: "https://raw.githubusercontent.com/AreWeAntiCheatYet/AreWeAntiCheatYet/master/games.json",
  wiki: "https://www.pcgamingwiki.com/w/api.php",
  threads: "https://api.github.com/search/issues?q=repo:ValveSoftware/Proton",
  comments: "https://api.github.com/repos/ValveSoftware/Proton/issues/",
  deckSettings: "https://api.github.com/search/issues?q=repo:DeckSettings/game-reports-steamos",
  protonfixes: "https://raw.githubusercontent.com/Open-Wine-Components/umu-protonfixes/master/gamefixes-steam/",
};

export const article = (id: string) => String.raw`{{Infobox game
|engines = {{Infobox game/row/engine|Unreal Engine 4}}
|steam appid  = ${id}
|steam appid side = 11,12
}}
==Availability==
{{Availability|
{{Availability/row| GOG.com | example | DRM-free | | | Windows }}
{{Availability/row| Steam | ${id} | Steam | {{DRM|Denuvo}} | | Windows }}
}}
==Game data==
{{Game data|
{{Game data/config|Windows|{{p|localappdata}}\Example\Saved\Config\}}
{{Game data/saves|Windows|{{p|userprofile\documents}}\My Games\Example\}}
}}
==Issues fixed==
===Freezes in menus===
{{Fixbox|description=Edit the settings<ref>{{Refcheck|user=a|comment=x | y}}</ref>|fix=
# Open {{file|{{p|game}}\Config\Engine.ini}}.
# Set <code>bSmooth=False</code>.
}}
==Other information==
{{API
|direct3d versions      = 11, 12
|vulkan versions        =
|windows 32-bit exe     = false
}}
{{Middleware
|cutscenes = [[Bink Video|Bink 2]]
|anticheat = Easy Anti-Cheat
}}`;

export const deckReport = (number: number, fields: Record<string, string>, changes: object = {}) => ({
  number,
  title: `name="Example" appid="${fields["App ID"]}"`,
  state: "open",
  updated_at: "2026-01-01T00:00:00Z",
  labels: [],
  body: Object.entries(fields)
    .map(([label, value]) => `### ${label}\r\n\r\n${value}\r\n`)
    .join("\r\n"),
  ...changes,
});

export const storeDetails =
  (types: Record<string, string> = {}, name = "Example Game"): Handler =>
  (_request, url) => {
    const id = url.searchParams.get("appids") ?? "";
    const data = {
      type: types[id] ?? "game",
      name,
      platforms: { windows: true, linux: false },
      categories: [{ id: 2 }],
    };
    return Response.json({
      [id]: { success: true, data: { ...data, drm_notice: "Denuvo Anti-tamper<br>5 PCs a day" } },
    });
  };

export const storeItems = (...apps: [id: number, name: string][]) => ({
  total: apps.length,
  items: apps.map(([id, name]) => ({ type: "app", id, name })),
});

interface Options {
  antiCheat?: string;
  /** Wraps every handler, to delay or replace it. */
  through?(handler: Handler): Handler;
}

/** Has every source answer for one game. */
export function serveGame(net: Internet, game = { id: "4000000", name: "Example Game" }, options: Options = {}) {
  const { id, name } = game;
  const comments = Array.from({ length: 102 }, (_, at) => ({
    body: `> quoted\nComment ${at + 1}`,
    created_at: "2026-05-01T10:00:00Z",
    html_url: `https://github.com/ValveSoftware/Proton/issues/77#issuecomment-${at + 1}`,
  }));
  const card = { "App ID": id, Device: "Valve Steam Deck LCD (64GB)", "Frame Limit": "40", "TDP Limit": "13" };
  const replies: Record<keyof typeof ADDRESSES, Handler | object> = {
    search: storeItems([Number(id), name], [Number(id) + 1, `${name} Soundtrack`]),
    details: storeDetails({ [Number(id) + 1]: "music" }, name),
    rating: {
      success: 1,
      results: {
        resolved_category: 2,
        resolved_items: [{ display_type: 3, loc_token: "#SteamDeckVerified_TestResult_InterfaceTextIsNotLegible" }],
      },
    },
    protonDb: { tier: "gold", trendingTier: "platinum", confidence: "strong", total: 120 },
    antiCheat: [
      {
        name,
        slug: "example",
        status: options.antiCheat ?? "Supported",
        anticheats: ["BattlEye"],
        notes: [],
        storeIds: { steam: id },
      },
    ],
    wiki: (_request, url) => {
      const action = url.searchParams.get("action");
      if (action === "query") return Response.json({ batchcomplete: true });
      const idlookup = [{ title: { Page: name } }];
      return Response.json(action === "idlookup" ? { idlookup } : { parse: { title: name, wikitext: article(id) } });
    },
    threads: {
      items: [
        { number: 75, title: `Another game (${id}0)`, state: "open", comments: 900 },
        { number: 76, title: `${name} (${id})`, state: "closed", comments: 300 },
        { number: 77, title: `${name} (${id})`, state: "open", comments: comments.length },
      ],
    },
    comments: (_request, url) => {
      const page = Number(url.searchParams.get("page"));
      return Response.json(comments.slice((page - 1) * 100, page * 100));
    },
    deckSettings: { items: [deckReport(152, { ...card, "Game Display Settings": "- **Crowd density:** Low" })] },
    protonfixes: () =>
      new Response(
        '"""Skips the launcher."""\nfrom protonfixes import util\n\ndef main():\n    util.append_argument("-skip")\n',
      ),
  };
  for (const [service, reply] of Object.entries(replies)) {
    const handler = typeof reply === "function" ? (reply as Handler) : () => Response.json(reply);
    net.serve(ADDRESSES[service as keyof typeof ADDRESSES], options.through?.(handler) ?? handler);
  }
}

export const DUMP_LISTING = "https://api.github.com/repos/bdefore/protondb-data/contents/reports";
export const DUMP_FOLDER = "https://raw.githubusercontent.com/bdefore/protondb-data/master/reports/";

/** Lists a dump between two older ones whose names sort before and after it. */
export function publishDump(net: Internet, name: string, archive: Uint8Array | Blob) {
  const size = archive instanceof Blob ? archive.size : archive.length;
  const names = ["README.md", "reports_apr1_2019.tar.gz", name, "reports_sep1_2019.tar.gz"];
  net.serve(
    DUMP_LISTING,
    names.map((each) => ({ name: each, size, download_url: DUMP_FOLDER + each })),
  );
  net.serve(DUMP_FOLDER + name, () => new Response(archive));
}

/** The name of a dump that was published today. */
export function todaysDump() {
  const now = new Date();
  return `reports_${now.toUTCString().slice(8, 11).toLowerCase()}${now.getUTCDate()}_${now.getUTCFullYear()}.tar.gz`;
}

export interface Reports {
  works?: number;
  fails?: number;
  gpu?: string;
  daysAgo?: number;
  app?: string;
  title?: string;
  responses?: object;
}

/** Entries of a dump: `works` that say yes and `fails` that say no, alike in all else. */
export const reports = ({ works = 0, fails = 0, daysAgo = 30, ...kind }: Reports) =>
  Array.from({ length: works + fails }, (_, at) => ({
    app: { steam: { appId: kind.app ?? "4000000" }, title: kind.title ?? "Example Game" },
    // Spread so that neither verdict is the newer.
    timestamp:
      Math.floor(Date.now() / 1000) -
      daysAgo * 86_400 -
      Math.round(3600 * (at < works ? (at + 0.5) / works : (at - works + 0.5) / fails)),
    systemInfo: { gpu: kind.gpu ?? "AMD Radeon RX 6700 XT (navi22, LLVM 17.0.6)" },
    responses: { verdict: at < works ? "yes" : "no", protonVersion: "Default", ...kind.responses },
  }));

export const ON_GE = { variant: "ge", customProtonVersion: "GE-Proton10-25" };

export const dumpOf = async (entries: unknown[] | string) => {
  const json = typeof entries === "string" ? entries : JSON.stringify(entries, null, 2);
  return Bun.gzipSync(await new Bun.Archive({ "reports_piiremoved.json": json }).bytes());
};
