import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Gate } from "@funfa/gate/gate";
import type { FunfaError } from "@funfa/plan/error";
import { Effect, Semaphore } from "effect";
import { ifPermitted, type Tool, type Work } from "../tools/tool.ts";

const DOOM_LOOP_CALLS = 3;
const CALLS_AT_ONCE = 4;

const forTheModel = ({ message, next }: FunfaError): string => (next ? `${message} ${next}` : message);

function sortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/**
 * The extension that puts every tool call to the gate, and the tools as pi takes them. A tool does nothing but the
 * work that the hook admitted, so it cannot run unjudged, nor on input that changed after it was judged.
 */
export function gateExtension(gate: Gate, tools: Tool[]) {
  const admitted = new WeakMap<object, Work>();
  const calls = new Map<string, number>();
  const slots = Semaphore.makeUnsafe(CALLS_AT_ONCE);

  const admit = Effect.fnUntraced(function* (name: string, input: object) {
    const call = JSON.stringify([name, input], sortedKeys);
    const count = (calls.get(call) ?? 0) + 1;
    calls.set(call, count);
    if (count >= DOOM_LOOP_CALLS) {
      const asking = gate.permit({ surface: "doom_loop", subject: name });
      yield* ifPermitted(asking, null).pipe(
        Effect.mapError((error) => `You made this very call ${count} times. ${error.message}`),
      );
    }
    const tool = tools.find((each) => each.name === name);
    const admitting = tool
      ? Effect.map(tool.admit(structuredClone(input)), (work) => void admitted.set(input, work))
      : ifPermitted(gate.permit({ surface: name, subject: JSON.stringify(input) }), undefined);
    yield* Effect.mapError(admitting, forTheModel);
  });

  const factory = (api: ExtensionAPI) => {
    api.on("tool_call", ({ toolName, input }, { signal }) => {
      const verdict = Effect.match(admit(toolName, input), {
        onSuccess: () => undefined,
        onFailure: (reason) => ({ block: true, reason }),
      });
      return Effect.runPromise(verdict, { signal });
    });
  };

  const definitions = tools.map(
    ({ name, description, parameters, sequential }): ToolDefinition => ({
      name,
      label: name,
      description,
      parameters,
      executionMode: sequential ? "sequential" : "parallel",
      async execute(_id, input, signal) {
        const work = admitted.get(input as object);
        if (!work) throw new Error("This call did not pass funfa's gate.");
        const worded = Effect.mapError(work, (error) => new Error(forTheModel(error)));
        const text = await Effect.runPromise(slots.withPermit(worded), { signal });
        return { content: [{ type: "text", text }], details: {} };
      },
    }),
  );

  return { extension: { name: "funfa-gate", factory }, definitions, forgetCalls: () => calls.clear() };
}
