import type { Gate } from "@funfa/gate/gate";
import type { AgentProfile } from "@funfa/plan/config";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { clip, untrusted } from "../prompt/untrusted.ts";
import { defineTool, ifPermitted, refuse, type Tool, type Work } from "./tool.ts";

const ANSWER_CHARACTERS = 4000;

export function taskTool(gate: Gate, agents: AgentProfile[], run: (agent: AgentProfile, prompt: string) => Work): Tool {
  const listed = agents.filter(({ name }) => gate.judge({ surface: "task", subject: name }).action !== "deny");
  return defineTool({
    name: "task",
    description: [
      "Hands a question to another agent, which knows only what you write and spends your budget.",
      ...listed.map(({ name, description }) => `${name}: ${description}`),
    ].join("\n"),
    parameters: Type.Object({ agent: Type.String(), prompt: Type.String({ minLength: 1 }) }),
    hidden: () => listed.length === 0,
    admit: ({ agent: name, prompt }) => {
      const agent = agents.find((each) => each.name === name);
      if (!agent) return refuse(`There is no such agent. There are: ${listed.map((each) => each.name).join(", ")}.`);
      // It has read strangers' pages, so its answer is no safer than they are.
      const answer = Effect.map(run(agent, prompt), (text) => untrusted("subagent", clip(text, ANSWER_CHARACTERS)));
      return ifPermitted(gate.permit({ surface: "task", subject: name }), answer);
    },
  });
}
