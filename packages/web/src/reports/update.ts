import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { explain, FunfaError, messageOf } from "@funfa/plan/error";
import type { Emit } from "@funfa/plan/event";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { AnyList, askJson, itemsOf, notUnderstood } from "../decode.ts";
import type { Ask } from "../http/ask.ts";
import type { Http } from "../http/client.ts";
import { download } from "../http/download.ts";
import { readDump } from "./read-dump.ts";
import { isIntact, readIndex, writeIndex } from "./report-index.ts";

const REPOSITORY = "bdefore/protondb-data";
const LISTING = `https://api.github.com/repos/${REPOSITORY}/contents/reports`;
const FILES = `https://raw.githubusercontent.com/${REPOSITORY}/`;
const PLACES_OF_FILES = [
  FILES,
  `https://github.com/${REPOSITORY}/`,
  `https://media.githubusercontent.com/media/${REPOSITORY}/`,
];
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const STAGING = "staging-";
const ABANDONED_AFTER_MS = 3_600_000;

const File = Type.Object({ name: Type.String(), size: Type.Integer(), download_url: Type.Optional(Type.Unknown()) });

/** Names such as `reports_jun1_2020.tar.gz` do not sort. */
function dateOf(name: string): number | null {
  const [, month = "", day, year] = /^reports_([a-z]{3})[a-z]{0,6}(\d{1,2})_(\d{4})\.tar\.gz$/.exec(name) ?? [];
  return MONTHS.includes(month) ? Date.UTC(Number(year), MONTHS.indexOf(month), Number(day)) : null;
}

export const newestDump = Effect.fnUntraced(function* (ask: Ask) {
  const files = yield* itemsOf(LISTING, yield* askJson(ask, LISTING, AnyList), File);
  const dumps = files.flatMap(({ name, size, download_url: listed }) => {
    const dated = dateOf(name);
    const isOwn = typeof listed === "string" && PLACES_OF_FILES.some((place) => listed.startsWith(place));
    return dated === null ? [] : { name, bytes: size, dated, url: isOwn ? listed : `${FILES}master/reports/${name}` };
  });
  return dumps.sort((a, b) => b.dated - a.dated)[0] ?? (yield* Effect.fail(notUnderstood(LISTING)));
});

/** A folder beside the index, so that the swap is a rename. What a killed update left there is cleared first. */
function stagingFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder).filter((entry) => entry.startsWith(STAGING))) {
    const touched = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - touched > ABANDONED_AFTER_MS) rmSync(join(folder, name), { recursive: true, force: true });
  }
  return mkdtempSync(join(folder, STAGING));
}

function whyNotIndexed(cause: unknown, name: string): FunfaError {
  if (cause instanceof FunfaError) return cause;
  const code = String((cause as NodeJS.ErrnoException).code);
  if (!(cause instanceof SyntaxError || code.startsWith("Z_"))) {
    return explain(code === "SQLITE_FULL" ? { code: "ENOSPC" } : cause, "write the index of reports");
  }
  return new FunfaError("failed", `${name} is damaged (${messageOf(cause).slice(0, 100)}).`, {
    next: "Try again later.",
  });
}

/** The old index stays in use until the new one is whole. */
export const updateReports = Effect.fnUntraced(function* (tools: { http: Http; ask: Ask; file: string; emit: Emit }) {
  const { http, ask, file, emit } = tools;
  const dump = yield* newestDump(ask);
  const current = readIndex(file, ({ status }) => status);
  if (current && current.dated >= dump.dated && isIntact(file)) return { ...current, changed: false };

  const staging = yield* Effect.acquireRelease(
    Effect.try({
      try: () => stagingFolder(dirname(file)),
      catch: (cause) => explain(cause, `write in ${dirname(file)}`),
    }),
    (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true })),
  );
  const { body, totalBytes } = yield* download(http, { url: dump.url, purpose: "source", confinedTo: PLACES_OF_FILES });
  async function* withProgress(): AsyncGenerator<Uint8Array> {
    let doneBytes = 0;
    for await (const chunk of body) {
      doneBytes += chunk.length;
      emit({ type: "progress", text: "Indexing ProtonDB's reports", doneBytes, totalBytes: totalBytes ?? dump.bytes });
      yield chunk;
    }
  }
  const build = async () => {
    const staged = join(staging, "index");
    const count = await writeIndex(staged, dump, readDump(withProgress()));
    const status = count > 0 ? readIndex(staged, (index) => index.status) : null;
    if (!status) throw new FunfaError("failed", `${dump.name} holds no report that funfa can read.`);
    renameSync(staged, file);
    return { ...status, changed: true };
  };
  return yield* Effect.tryPromise({ try: build, catch: (cause) => whyNotIndexed(cause, dump.name) });
}, Effect.scoped);
