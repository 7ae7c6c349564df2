import type { Config } from "@funfa/plan/config";
import type { Places } from "@funfa/plan/places";
import type { Agent } from "./agent.ts";
import { chooseModel, nameOf } from "./model/choose.ts";
import { openRuntime } from "./model/runtime.ts";
import { loadPi } from "./pi.ts";
import { readSkills, readText } from "./prompt/skills.ts";
import { startSession } from "./session/start.ts";

export async function openAgent(places: Places, config: Config): Promise<Agent | null> {
  const pi = await loadPi();
  const runtime = await openRuntime(pi, places);
  const model = await chooseModel(pi, runtime, places, config);
  if (!model) return null;
  const skills = readSkills(places);
  const instructions = config.instructions.map(readText);
  const kit = { pi, runtime, model, places, config, skills, instructions };
  return { model: nameOf(model), start: (briefing) => startSession(kit, briefing) };
}
