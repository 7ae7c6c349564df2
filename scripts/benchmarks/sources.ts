import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { steamHome } from "../../packages/launchers/test/support/steam-home.ts";
import { type Handler, hang, startInternet } from "../../packages/web/test/support/internet.ts";
import { serveGame } from "../../packages/web/test/support/services.ts";
import { binary, compare, goal, type Sample, timed, workFolder } from "./measure.ts";

const GAME = { id: "4000000", name: "Example Game" };
const DELAY_MS = 300;
const DEADLINE_MS = 3000;

const folder = workFolder();
const steam = steamHome({ games: [GAME] });
const newCache = (): string => mkdtempSync(join(folder, "cache-"));
using net = await startInternet();

const plan = (cache: string, ...flags: string[]): Promise<Sample> =>
  timed([binary, GAME.name, "--dry-run", "--no-agent", "--json", ...flags], {
    ...steam.env,
    ...net.env,
    FUNFA_FAKE_HARDWARE: "steam-deck",
    XDG_CACHE_HOME: cache,
  });

const delayed =
  (handler: Handler): Handler =>
  (request, url) =>
    Bun.sleep(DELAY_MS).then(() => handler(request, url));

serveGame(net, GAME, { through: delayed });
const warm = newCache();
await plan(warm);
const requests = net.requests.length;
if (requests < 10) throw new Error(`only ${requests} requests were made`);
const { cached, offline } = await compare(
  { cached: () => plan(warm), offline: () => plan(newCache(), "--offline") },
  15,
);
const repeated = net.requests.length - requests;
const { cold } = await compare({ cold: () => plan(newCache()) }, 5);
serveGame(net, GAME, { through: () => hang });
const hanging = await plan(newCache());

const ms = (sample: Sample): string => `${sample.ms.toFixed(0)} ms`;
console.log(`A whole plan on a Deck takes ${ms(offline)} offline with no cache, and ${ms(cached)} with a warm one`);
goal(`a plan from ${requests} requests that each take ${DELAY_MS} ms`, ms(cold), "under 1 s", cold.ms < 1000);
goal("requests of a cached run", String(repeated), "none", repeated === 0);
goal(
  "a plan with every source hanging",
  ms(hanging),
  "within 300 ms of the 3 s deadline",
  hanging.ms < DEADLINE_MS + 300,
);
