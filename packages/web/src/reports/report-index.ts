import { Database } from "bun:sqlite";
import { titleKey } from "@funfa/plan/name-match";
import { DAY_MS } from "@funfa/plan/units";
import type { Subject } from "../sources/catalogue.ts";
import type { ReportIndexStatus } from "../web.ts";
import type { DumpedReport } from "./decode-report.ts";
import type { Report } from "./report.ts";

/** Raise it when a table changes, or what `decode-report.ts` or `titleKey` puts in one. An index of another format counts as none. */
const FORMAT = 2;
const STALE_AFTER_MS = 60 * DAY_MS;
const NEWEST_WEIGHED = 1000;

// `reports` is stored in the order of its key, so one game's rows lie side by side. The long text is kept apart.
const TABLES = `
  CREATE TABLE about (dump TEXT, reports INTEGER, dated INTEGER, newest INTEGER);
  CREATE TABLE games (app INTEGER PRIMARY KEY, title TEXT, key TEXT);
  CREATE TABLE notes (id INTEGER PRIMARY KEY, gpu TEXT, text TEXT);
  CREATE TABLE reports (
    app INTEGER, time INTEGER, id INTEGER, works INTEGER, worksUntouched INTEGER, faults INTEGER, vendor TEXT,
    generation TEXT, proton TEXT, options TEXT, customised INTEGER, hasNote INTEGER, PRIMARY KEY (app, time, id)
  ) WITHOUT ROWID;`;

/** Writes a new index and gives the number of reports in it. The file is of no use until this returns. */
export async function writeIndex(
  file: string,
  dump: { name: string; dated: number },
  batches: AsyncIterable<DumpedReport[]>,
): Promise<number> {
  using db = new Database(file, { create: true });
  db.run("PRAGMA journal_mode = OFF; PRAGMA cache_size = -24000; PRAGMA temp_store = MEMORY; BEGIN");
  db.run(TABLES);
  const addReport = db.query("INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const addNote = db.query("INSERT INTO notes VALUES (?, ?, ?)");
  const addGame = db.query("INSERT INTO games VALUES (?, ?, ?)");
  const titled = new Set<number>();
  let [count, newest] = [0, 0];
  for await (const batch of batches) {
    for (const report of batch) {
      const { app, time, works, worksUntouched, faults, vendor, generation, proton, options, note, title } = report;
      const setup = [proton, options.length > 0 ? JSON.stringify(options) : "", report.customised];
      addReport.run(app, time, ++count, works, worksUntouched, faults, vendor, generation, ...setup, note !== "");
      if (note) addNote.run(count, report.gpu, note);
      if (title && !titled.has(app)) {
        titled.add(app);
        addGame.run(app, title, titleKey(title));
      }
      newest = Math.max(newest, time);
    }
  }
  db.run("INSERT INTO about VALUES (?, ?, ?, ?)", [dump.name, count, dump.dated, Math.min(newest, Date.now())]);
  db.run("CREATE TABLE outcomes AS SELECT works, faults, count(*) AS reports FROM reports GROUP BY works, faults");
  db.run(`CREATE INDEX games_by_key ON games (key); PRAGMA user_version = ${FORMAT}; COMMIT`);
  return count;
}

export interface ReportIndex {
  status: ReportIndexStatus;
  /** The time of the dump's newest report. */
  newest: number;
  /** The share of all games' reports that work without these faults. */
  usualRate(faults: number): number;
  count(app: string): number;
  /** Newest first. */
  reports(app: string): Report[];
  note(report: Report): { gpu: string; text: string } | null;
  /** Knows games that the store no longer lists. */
  appsTitled(title: string): Subject[];
  titleOf(app: string): string | null;
}

type Flag = 0 | 1;
type Row = [number, number, Flag, Flag | null, number, Report["vendor"], string, string, string, Flag, Flag];

const reportOf = (row: Row): Report => ({
  time: row[0],
  id: row[1],
  works: row[2] === 1,
  worksUntouched: row[3] === null ? null : row[3] === 1,
  faults: row[4],
  vendor: row[5],
  generation: row[6],
  proton: row[7],
  options: row[8] ? JSON.parse(row[8]) : [],
  customised: row[9] === 1,
  hasNote: row[10] === 1,
});

const NEWEST_REPORTS = `
  SELECT time, id, works, worksUntouched, faults, vendor, generation, proton, options, customised, hasNote
  FROM reports WHERE app = ? ORDER BY time DESC LIMIT ${NEWEST_WEIGHED}`;

/** Null when there is no usable index. A damaged one counts as none, so that the next update replaces it. */
export function readIndex<T>(file: string, use: (index: ReportIndex) => T): T | null {
  try {
    using db = new Database(file, { readonly: true });
    const number = (sql: string, ...values: number[]): number => Number(db.query(sql).values(...values)[0]?.[0]);
    if (number("PRAGMA user_version") !== FORMAT) return null;
    const { newest, ...about } = db.query("SELECT * FROM about").get() as ReportIndexStatus & { newest: number };
    return use({
      status: { ...about, stale: Date.now() - about.dated > STALE_AFTER_MS },
      newest,
      usualRate: (faults) =>
        number("SELECT sum(reports) FROM outcomes WHERE works AND faults & ? = 0", faults) / about.reports,
      count: (app) => number("SELECT count(*) FROM reports WHERE app = ?", Number(app)),
      reports: (app) => (db.query(NEWEST_REPORTS).values(Number(app)) as Row[]).map(reportOf),
      note: ({ id }) =>
        db.query<{ gpu: string; text: string }, number>("SELECT gpu, text FROM notes WHERE id = ?").get(id),
      appsTitled: (title) =>
        db
          .query<Subject, string>("SELECT CAST(app AS TEXT) AS id, title AS name FROM games WHERE key = ?")
          .all(titleKey(title)),
      titleOf: (app) =>
        db.query<{ title: string }, number>("SELECT title FROM games WHERE app = ?").get(Number(app))?.title ?? null,
    });
  } catch (cause) {
    if (cause instanceof Error && ["SQLiteError", "SyntaxError"].includes(cause.name)) return null;
    throw cause;
  }
}

/** Reads every page, which a look-up does not. */
export function isIntact(file: string): boolean {
  try {
    using db = new Database(file, { readonly: true });
    return db.query("PRAGMA quick_check(1)").values()[0]?.[0] === "ok";
  } catch {
    return false;
  }
}
