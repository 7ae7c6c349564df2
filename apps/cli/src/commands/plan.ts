import { planGame } from "@funfa/run/plan-game";
import type { Handler } from "../main.ts";
import { presentRun } from "./present-run.ts";

export const plan: Handler = (call) => {
  const { problem, log, "no-agent": rulesOnly } = call.flags;
  const request = { query: call.words.join(" ").trim(), problem, log, useAgent: !rulesOnly };
  return presentRun(call, (session, show) => planGame(session, request, show));
};
