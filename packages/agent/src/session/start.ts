import type { Gate } from "@funfa/gate/gate";
import type { AgentProfile } from "@funfa/plan/config";
import { explain, FunfaError } from "@funfa/plan/error";
import { fixOf, type Plan } from "@funfa/plan/plan";
import { Effect, type Scope } from "effect";
import type { AgentSession, Briefing } from "../agent.ts";
import type { Kit } from "../kit.ts";
import { namedModel, nameOf } from "../model/choose.ts";
import { pluginBus } from "../plugins.ts";
import { asWritten } from "../prompt/as-written.ts";
import { firstMessage, webOnlyMessage } from "../prompt/first-message.ts";
import { plannerPrompt, subagentPrompt } from "../prompt/system-prompt.ts";
import { clip, untrusted } from "../prompt/untrusted.ts";
import { makeVeil } from "../prompt/veil.ts";
import { applyCommandTool, describeOutcome, type Repair } from "../tools/apply-command.ts";
import { openBash } from "../tools/bash.ts";
import { fetchPageTool } from "../tools/fetch-page.ts";
import { loadSkillTool } from "../tools/load-skill.ts";
import { submitPlanTool } from "../tools/submit-plan.ts";
import { taskTool } from "../tools/task.ts";
import type { Tool } from "../tools/tool.ts";
import { webSearchTool } from "../tools/web-search.ts";
import { type Sight, watchSteps } from "../view/blindfold.ts";
import { makeBudget } from "./budget.ts";
import { openConversation } from "./conversation.ts";
import { RESEARCHER } from "./researcher.ts";

const QUOTED_CHARACTERS = 4000;
const REMINDER = "The player sees nothing but a plan. Call submit_plan now.";
const GIVING_UP = "NOT REPAIRED";
const REPAIR =
  "The player accepted your plan, but this step failed and was rolled back. Use apply_command to repair it, and bash " +
  "to check the result. Do nothing beyond that step's purpose. " +
  `End with one sentence on what you did, or with the words ${GIVING_UP} if commands cannot help.`;
const DO_ITS_WORK = "The step will not run again, so your commands must do its work.";
const CLEAR_ITS_WAY = "No command can do this step's work. Remove what stopped it, and funfa will try it once more.";

/** The tools that a subagent may have too, as seen through its gate. */
const researchTools = Effect.fnUntraced(function* (kit: Kit, briefing: Briefing, sight: Sight) {
  const bash = yield* openBash(kit.places, briefing, sight);
  const wantsMcp = Object.keys(kit.config.mcp).length > 0 && !briefing.gate.whollyDenied("mcp");
  const mcp = wantsMcp ? yield* Effect.promise(() => import("../tools/mcp.ts")) : null;
  const mcpTools = mcp && (yield* mcp.connectMcp(kit.config.mcp, kit.places, briefing.events.emit, sight.show));
  return (gate: Gate): Tool[] => {
    const web = briefing.webThrough(gate);
    return [
      loadSkillTool(gate, kit.skills),
      fetchPageTool(gate, web),
      webSearchTool(gate, web, kit.places),
      bash(gate),
      ...(mcpTools?.(gate) ?? []),
    ];
  };
});

export const startSession = Effect.fnUntraced(function* (
  kit: Kit,
  briefing: Briefing,
): Effect.fn.Return<AgentSession, FunfaError, Scope.Scope> {
  const { dossier, draft, events } = briefing;
  const webOnly = kit.config.builtInAgent === RESEARCHER.name;
  const gate = webOnly ? briefing.gate.narrowed(RESEARCHER.permission) : briefing.gate;
  const veil = { ...makeVeil(dossier, draft, briefing.scrub), isBlindfolded: yield* watchSteps(briefing) };
  const budget = makeBudget(kit.config.budgets);
  const stopFollowing = events.follow(budget.follow);
  yield* Effect.addFinalizer(() => Effect.sync(stopFollowing));
  // Exiting while a refreshed OAuth token is being saved would sign the player out.
  yield* Effect.addFinalizer(() => Effect.promise(() => kit.runtime.settleCredentialWrites()));
  const toolsThrough = yield* researchTools(kit, briefing, veil);
  const shared = { budget, show: veil.show, emit: events.emit };

  const runSubagent = Effect.fnUntraced(function* (agent: AgentProfile, prompt: string) {
    const narrowed = gate.narrowed(agent.permission);
    const model = yield* Effect.try({
      try: () => (agent.model ? namedModel(kit.runtime, agent.model, `The agent ${agent.name}`) : kit.model),
      catch: (cause) => explain(cause, `start the agent ${agent.name}`, "config"),
    }).pipe(Effect.tapError(({ message }) => Effect.sync(() => events.emit({ type: "notice", text: message }))));
    const systemPrompt = subagentPrompt(kit, agent, veil.show);
    // One request is kept back, so that the parent can still hand in a plan.
    const own = { model, systemPrompt, tools: toolsThrough(narrowed), gate: narrowed, reserve: 1 };
    const askSubagent = yield* openConversation(kit, { ...shared, ...own });
    return yield* askSubagent(veil.show(prompt));
  }, Effect.scoped);

  let submitted: Plan | null = null;
  let repairing: Repair | null = null;
  const agents = new Map([RESEARCHER, ...kit.config.agents].map((agent) => [agent.name, agent]));
  const ask = yield* openConversation(kit, {
    ...shared,
    model: kit.model,
    systemPrompt: plannerPrompt(kit, veil.show),
    gate,
    reserve: 0,
    eventBus: yield* pluginBus(events),
    tools: [
      submitPlanTool(briefing, veil, {
        isOpen: () => repairing === null,
        accept: (plan) => {
          submitted = plan;
        },
      }),
      ...toolsThrough(gate),
      taskTool(gate, [...agents.values()], runSubagent),
      applyCommandTool(briefing, veil, () => repairing),
    ],
  });

  const askForPlan = Effect.fnUntraced(function* (message: string) {
    submitted = null;
    for (const each of [message, REMINDER]) {
      yield* ask(each, () => submitted !== null);
      if (submitted) return submitted as Plan;
    }
    return yield* Effect.fail(new FunfaError("model", "The model stopped without handing in a valid plan."));
  }, budget.timed);

  const repair: AgentSession["repair"] = Effect.fnUntraced(function* ({ step, outcome, willRetry }, execute) {
    if (gate.whollyDenied("apply_command")) return false;
    let lastApplied = false;
    const run: Repair["execute"] = (command) =>
      Effect.map(execute(command), (result) => {
        // A command that may write nothing only looks.
        if (command.writes.length) lastApplied = result.status === "applied";
        return result;
      });
    repairing = { fix: fixOf(step), execute: run };
    const shown = JSON.stringify(asWritten(step), (_, value) => (typeof value === "string" ? veil.show(value) : value));
    const message = [
      REPAIR,
      willRetry ? CLEAR_ITS_WAY : DO_ITS_WORK,
      untrusted("the step", clip(shown, QUOTED_CHARACTERS)),
      describeOutcome(outcome, veil),
    ];
    const switchOff = Effect.sync(() => {
      repairing = null;
    });
    const report = yield* budget.timed(ask(message.join("\n"))).pipe(Effect.ensuring(switchOff));
    return lastApplied && !report.toUpperCase().includes(GIVING_UP);
  });

  return {
    plan: Effect.suspend(() =>
      askForPlan(webOnly ? webOnlyMessage(dossier, veil) : firstMessage(dossier, draft, veil)),
    ),
    revise: (wish) =>
      askForPlan(
        `The player read the plan and asks for a change. Submit the whole plan again.\n${clip(veil.show(wish), QUOTED_CHARACTERS)}`,
      ),
    repair,
    spent: () => ({ model: nameOf(kit.model), ...budget.spent() }),
  };
});
