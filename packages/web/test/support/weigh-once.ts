import { aMachine } from "../../../plan/test/support/dossier.ts";
import { digestReports } from "../../src/reports/digest.ts";
import { readIndex } from "../../src/reports/report-index.ts";

// Usage: weigh-once.ts INDEX APP_ID
// A run of funfa weighs one game, so the call to time is a process's first.
const [file, id] = process.argv.slice(2);
const query = { machine: aMachine(), problem: null };
const started = performance.now();
const total = readIndex(file, (index) => digestReports(index, { id, name: "" }, query))?.value?.total ?? 0;
console.log(JSON.stringify({ ms: performance.now() - started, total }));
