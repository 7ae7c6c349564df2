import { applySaved } from "@funfa/run/apply-saved";
import type { Handler } from "../main.ts";
import { presentRun } from "./present-run.ts";

export const apply: Handler = (call) =>
  presentRun(call, (session, show) => applySaved(session, call.words[0] ?? "", show));
