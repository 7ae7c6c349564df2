import { forumReport } from "@funfa/run/forum-report";
import type { Handler } from "../main.ts";
import { answer } from "../terminal/answer.ts";
import { withSession } from "../with-session.ts";

export const report: Handler = async (call) => {
  const { problem, log } = call.flags;
  const markdown = await withSession(call, (session) =>
    forumReport(session, { query: call.words.join(" "), problem, log }),
  );
  answer(call, { markdown }, (page) => page.verbatim(markdown));
  return 0;
};
