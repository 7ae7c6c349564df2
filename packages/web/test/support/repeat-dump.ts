import { createWriteStream, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

// Usage: repeat-dump.ts FROM.tar.gz TO.tar.gz REPORTS
// Repeats a dump under new app ids, and prints its size and the copies of the app with the most reports.
const [from, to, wanted] = process.argv.slice(2);
const [member] = (await new Bun.Archive(await Bun.file(from).bytes()).files()).values();
const entries: { app: { steam: { appId: string | number } } }[] = await member.json();
const copyOf = (appId: string | number, copy: number) => String(Number(appId) + 10_000_000 * copy);

function* text() {
  for (let at = 0; at < Number(wanted); at++) {
    const entry = entries[at % entries.length];
    const steam = { appId: copyOf(entry.app.steam.appId, Math.floor(at / entries.length)) };
    yield (at === 0 ? "[" : ",") + JSON.stringify([{ ...entry, app: { ...entry.app, steam } }], null, 2).slice(1, -2);
  }
  yield "\n]";
}

const json = join(dirname(to), member.name);
await pipeline(text, createWriteStream(json, { highWaterMark: 1 << 20 }));
const tar = Bun.spawn(["tar", "-cf", "-", "-C", dirname(to), member.name]);
await pipeline(tar.stdout, createGzip({ level: 3 }), createWriteStream(to));
const unpackedBytes = statSync(json).size;
rmSync(json);

const [[appId, { length }]] = [...Map.groupBy(entries, ({ app }) => Number(app.steam.appId))].sort(
  (a, b) => b[1].length - a[1].length,
);
const ids = Array.from({ length: Math.floor(Number(wanted) / entries.length) }, (_, copy) => copyOf(appId, copy));
console.log(JSON.stringify({ unpackedBytes, busiest: { ids, reports: length } }));
