import type { Gate } from "@funfa/gate/gate";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { ALWAYS_LOADED, type Skill } from "../prompt/skills.ts";
import { defineTool, ifPermitted, refuse, type Tool } from "./tool.ts";

export function loadSkillTool(gate: Gate, skills: Skill[]): Tool {
  const listed = skills.filter(
    ({ name }) => !ALWAYS_LOADED.includes(name) && gate.judge({ surface: "skill", subject: name }).action !== "deny",
  );
  return defineTool({
    name: "load_skill",
    description: [
      "Gives funfa's notes on one subject. Load those that you need in one turn.",
      ...listed.map(({ name, description }) => `${name}: ${description}`),
    ].join("\n"),
    parameters: Type.Object({ name: Type.String() }),
    hidden: () => gate.whollyDenied("skill"),
    admit: ({ name }) => {
      const skill = skills.find((each) => each.name === name);
      if (!skill) return refuse(`There is no such skill. There are: ${listed.map((each) => each.name).join(", ")}.`);
      return ifPermitted(gate.permit({ surface: "skill", subject: name }), Effect.succeed(skill.body));
    },
  });
}
