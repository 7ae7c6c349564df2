import { formatBytes } from "@funfa/plan/units";
import { loadConfig } from "@funfa/run/config/load";
import { listRuns, pastRun } from "@funfa/run/history";
import type { Handler } from "../main.ts";
import { places } from "../places.ts";
import { renderRun, renderRuns } from "../render/history.ts";
import { answer } from "../terminal/answer.ts";
import { tell } from "../terminal/page.ts";

const pruneBackups: Handler = async (call) => {
  const [{ withSession }, { prune }] = await Promise.all([import("../with-session.ts"), import("@funfa/run/prune")]);
  const freedBytes = await withSession(call, (session) => prune(session, call.words[0]));
  answer(call, { freedBytes }, (page) =>
    page.say(freedBytes > 0 ? `Freed ${formatBytes(freedBytes)}.` : "There are no backups to delete."),
  );
  return 0;
};

export const history: Handler = async (call) => {
  await loadConfig(places);
  const [run] = call.words;
  if (call.flags.prune) return pruneBackups(call);
  if (run) answer(call, pastRun(places, run), renderRun);
  else answer(call, { runs: listRuns(places, ({ message }) => tell(message)) }, renderRuns);
  return 0;
};
