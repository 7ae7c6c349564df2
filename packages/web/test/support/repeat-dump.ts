import { createWriteStream, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

// Usage: repeat-dump.ts FROM.tar.gz TO.tar.gz REPORTS
// Repeats a dump under new app ids, and prints its size. The busiest app keeps its id, so that it has as many reports
// as a popular game has today. One report in seven gets synthetic launch options, as old dumps have none.
const [from, to, wanted] = process.argv.slice(2);
const [member] = (await new Bun.Archive(await Bun.file(from).bytes()).files()).values();
const entries: { app: { steam: { appId: string | number } }; responses: object }[] = await member.json();
const [[busiest]] = [...Map.groupBy(entries, ({ app }) => Number(app.steam.appId))].sort(
  (a, b) => b[1].length - a[1].length,
);
const copyOf = (appId: number, copy: number) => String(appId === busiest ? appId : appId + 10_000_000 * copy);
const OPTIONS = [
  "gamemoderun %command%",
  "PROTON_USE_WINED3D=1 %command%",
  "mangohud gamemoderun %command% -novid -dx11",
  "gamescope -w 1280 -h 800 -f -- %command%",
  'WINEDLLOVERRIDES="dinput8=n,b" PROTON_NO_ESYNC=1 %command%',
];
const optionsAt = (at: number) => OPTIONS[at % OPTIONS.length] + (at % 2 === 0 ? "" : ` -seed${at}`);

function* text() {
  for (let at = 0; at < Number(wanted); at++) {
    const entry = entries[at % entries.length];
    const steam = { appId: copyOf(Number(entry.app.steam.appId), Math.floor(at / entries.length)) };
    const responses = at % 7 === 0 ? { ...entry.responses, launchOptions: optionsAt(at) } : entry.responses;
    const copy = { ...entry, app: { ...entry.app, steam }, responses };
    yield (at === 0 ? "[" : ",") + JSON.stringify([copy], null, 2).slice(1, -2);
  }
  yield "\n]";
}

const json = join(dirname(to), member.name);
await pipeline(text, createWriteStream(json, { highWaterMark: 1 << 20 }));
const tar = Bun.spawn(["tar", "-cf", "-", "-C", dirname(to), member.name]);
await pipeline(tar.stdout, createGzip({ level: 3 }), createWriteStream(to));
const unpackedBytes = statSync(json).size;
rmSync(json);

console.log(JSON.stringify({ unpackedBytes, busiest: String(busiest) }));
