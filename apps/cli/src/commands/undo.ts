import { undo as takeBack } from "@funfa/run/undo";
import type { Handler } from "../main.ts";
import { renderUndo } from "../render/undo.ts";
import { answer } from "../terminal/answer.ts";
import { withSession } from "../with-session.ts";

export const undo: Handler = async (call) => {
  const result = await withSession(call, (session) => takeBack(session, call.words[0], { agreed: false }));
  answer(call, result, renderUndo);
  return result.steps.some(({ status }) => status === "failed") ? 1 : 0;
};
