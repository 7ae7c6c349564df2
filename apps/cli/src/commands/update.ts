import { formatDate } from "@funfa/plan/units";
import type { Handler } from "../main.ts";
import { answer } from "../terminal/answer.ts";
import { withSession } from "../with-session.ts";

export const update: Handler = async (call) => {
  const index = await withSession(call, (session) => session.web.updateReports());
  const held = `${index.reports.toLocaleString("en")} reports from ProtonDB, published ${formatDate(index.dated)}`;
  answer(call, index, (page) =>
    page
      .say(index.changed ? `Indexed ${held}.` : `Already up to date: ${held}.`)
      .say("They are the work of ProtonDB's contributors (ODbL). https://www.protondb.com", { tone: "faint" }),
  );
  return 0;
};
