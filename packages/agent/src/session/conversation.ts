import type { AgentSession, EventBus } from "@earendil-works/pi-coding-agent";
import type { Gate } from "@funfa/gate/gate";
import { explain, FunfaError, messageOf } from "@funfa/plan/error";
import type { Emit } from "@funfa/plan/event";
import { showArgv } from "@funfa/plan/step-facts";
import { Effect, type Scope } from "effect";
import type { Kit } from "../kit.ts";
import type { Model } from "../model/choose.ts";
import { closedSurroundings } from "../pi.ts";
import { assertLoaded, pluginFiles } from "../plugins.ts";
import type { Tool } from "../tools/tool.ts";
import type { Budget } from "./budget.ts";
import { gateExtension } from "./gate-extension.ts";
import { explainProviderError } from "./provider-error.ts";

/** They would read and write the real machine. funfa's `bash` takes the place of pi's. */
const PI_TOOLS = ["read", "powershell", "edit", "write", "grep", "find", "ls"];
const SUBJECT_FIELDS = ["url", "query", "command", "name", "agent", "verdict"];
const LAST_REQUEST = "funfa: the budget allows only this one more reply. Give your result now, without more research.";
/** For a plugin's tool that ignores its signal. */
const ABORT_PATIENCE = "10 seconds";

export interface ConversationOptions {
  model: Model;
  systemPrompt: string;
  tools: Tool[];
  gate: Gate;
  budget: Budget;
  /** Requests of the budget to leave unspent. */
  reserve: number;
  /** Makes a text fit to leave the machine. */
  show(text: string): string;
  emit: Emit;
  eventBus?: EventBus;
}

/** Runs the loop until the model stops or `isDone`, and gives its last words. `message` must be scrubbed already. */
export type Ask = (message: string, isDone?: () => boolean) => Effect.Effect<string, FunfaError>;

type Message = AgentSession["messages"][number];

/** The input has not been validated yet. */
function subjectOf(input: Record<string, unknown> | undefined): string {
  if (Array.isArray(input?.argv)) return showArgv(input.argv.map(String));
  const field = SUBJECT_FIELDS.find((name) => typeof input?.[name] === "string");
  return field ? String(input?.[field]) : JSON.stringify(input ?? {});
}

/** Covers refusals and errors, which skip pi's `tool_result` hook, and whatever plugins add. A picture cannot be scrubbed. */
function shown(message: Message, show: (text: string) => string): Message {
  if (message.role !== "toolResult" && message.role !== "custom") return message;
  const parts =
    typeof message.content === "string" ? [{ type: "text" as const, text: message.content }] : message.content;
  const texts = parts.map((part) => (part.type === "text" ? show(part.text) : "[A picture was left out.]"));
  return { ...message, content: texts.map((text) => ({ type: "text", text })) };
}

async function openSession(kit: Kit, options: ConversationOptions, gated: ReturnType<typeof gateExtension>) {
  const surroundings = await closedSurroundings(kit.pi, kit.places.pi, {
    systemPrompt: options.systemPrompt,
    additionalExtensionPaths: pluginFiles(kit.places),
    extensionFactories: [gated.extension],
    eventBus: options.eventBus,
  });
  // pi drops an extension that fails to load, and carries on without it.
  const loaded = surroundings.resourceLoader.getExtensions();
  assertLoaded(loaded);
  if (loaded.extensions.at(-1)?.path !== `<inline:${gated.extension.name}>`) {
    throw new FunfaError("failed", "funfa's gate did not load as the last extension, so no model may run.");
  }
  const { session } = await kit.pi.createAgentSession({
    ...surroundings,
    modelRuntime: kit.runtime,
    model: options.model,
    customTools: gated.definitions,
    noTools: "builtin",
    excludeTools: PI_TOOLS,
  });
  await session.bindExtensions({
    onError: ({ extensionPath, error }) => options.emit({ type: "notice", text: `${extensionPath} failed: ${error}` }),
  });
  return session;
}

/** The one place where pi's promises and callbacks become effects. */
export const openConversation = Effect.fnUntraced(function* (
  kit: Kit,
  options: ConversationOptions,
): Effect.fn.Return<Ask, FunfaError, Scope.Scope> {
  const { model, tools, gate, budget, reserve, show, emit } = options;
  const gated = gateExtension(gate, tools);
  const session = yield* Effect.acquireRelease(
    Effect.tryPromise({
      try: () => openSession(kit, options, gated),
      catch: (cause) => explain(cause, "start the model's session", "failed"),
    }),
    (opened) =>
      Effect.promise(async () => {
        await opened.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
        opened.dispose();
      }),
  );

  session.subscribe((event) => {
    if (event.type === "turn_start") budget.countRequest();
    if (event.type === "message_end" && event.message.role === "assistant") {
      const { input, output, cacheRead, cacheWrite, cost } = event.message.usage;
      budget.countUsage(input + output + cacheRead + cacheWrite, cost.total);
    }
    if (event.type === "tool_execution_start") {
      emit({ type: "agent_action", tool: event.toolName, subject: subjectOf(event.args) });
    }
  });

  const { transformContext, finishTurn } = session.agent;
  session.agent.transformContext = async (messages, signal) => {
    const context = ((await transformContext?.(messages, signal)) ?? messages).map((each) => shown(each, show));
    const isLast = budget.requestsLeft() <= reserve && context.at(-1)?.role === "toolResult";
    return isLast ? [...context, { role: "user", content: LAST_REQUEST, timestamp: Date.now() }] : context;
  };

  const isOffered = (name: string): boolean => {
    const tool = tools.find((each) => each.name === name);
    return tool ? !tool.hidden?.() : !gate.whollyDenied(name);
  };
  const failed = (said: string) => Effect.fail(explainProviderError(model.provider, show(said)));

  return Effect.fnUntraced(function* (message: string, isDone: () => boolean = () => false) {
    const refusal = budget.refusal(reserve);
    if (refusal) return yield* Effect.fail(refusal);
    gated.forgetCalls();
    session.setActiveToolsByName(
      session
        .getAllTools()
        .map(({ name }) => name)
        .filter(isOffered),
    );
    // A tool's own `terminate` would not end a turn in which another tool was called too.
    session.agent.finishTurn = async (turn, signal) => {
      const decision = await finishTurn?.(turn, signal);
      return isDone() || budget.refusal(reserve) ? { action: "end" } : (decision ?? undefined);
    };

    yield* Effect.callback<void, FunfaError>((resume) => {
      session.prompt(message, { expandPromptTemplates: false }).then(
        () => resume(Effect.void),
        (cause) => resume(failed(messageOf(cause))),
      );
      return Effect.promise(() => session.abort()).pipe(Effect.timeoutOption(ABORT_PATIENCE), Effect.asVoid);
    });

    if (isDone()) return "";
    // pi reports a provider's error in the last message, not by rejecting.
    const last = session.messages.findLast((each) => each.role === "assistant");
    if (last?.stopReason === "error" || last?.stopReason === "aborted") return yield* failed(last.errorMessage ?? "");
    const cutShort = last?.stopReason === "toolUse" ? budget.refusal(reserve) : null;
    return cutShort ? yield* Effect.fail(cutShort) : (session.getLastAssistantText() ?? "");
  });
});
