import { join } from "node:path";
import { put, scratch } from "../../../plan/test/support/scratch.ts";

export interface ToolCall {
  tool: string;
  input: unknown;
}

/** One synthetic reply: tool calls, plain text, an HTTP error, or silence until the client gives up. */
export type Reply =
  | ToolCall
  | ToolCall[]
  | { text: string }
  | { status: number; message: string; headers?: Record<string, string> }
  | "hang";

export type Turn = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

export interface ModelRequest {
  /** The whole body as sent: all that the provider learns. */
  raw: string;
  model: string;
  authorization: string | null;
  system: string;
  /** The user messages, oldest first. */
  said: string[];
  /** The results of every tool call so far, oldest first. */
  results: string[];
  /** The names of the tools on offer. */
  tools: string[];
}

export const call = (tool: string, input: unknown): ToolCall => ({ tool, input });

export const submit = (steps: unknown[], verdict = steps.length ? "fixable" : "works", summary = "The model's plan.") =>
  call("submit_plan", { verdict, summary, steps });

export const MODEL_KEY = "scripted-model-key-0123456789";

type Content = string | { text?: string }[] | null;

function decode(raw: string, authorization: string | null): ModelRequest {
  const body: {
    model: string;
    messages: { role: string; content: Content }[];
    tools?: { function: { name: string } }[];
  } = JSON.parse(raw);
  const from = (...roles: string[]) =>
    body.messages
      .filter(({ role }) => roles.includes(role))
      .map(({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join("") : (content ?? "")));
  return {
    raw,
    model: body.model,
    authorization,
    system: from("system", "developer").join("\n"),
    said: from("user"),
    results: from("tool"),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
  };
}

function stream(delta: object, finish: string) {
  const chunks = [
    { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: finish }] },
    { choices: [], usage: { prompt_tokens: 1000, completion_tokens: 100 } },
  ];
  const lines = [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"];
  return new Response(lines.map((line) => `data: ${line}\n\n`).join(""), {
    headers: { "content-type": "text/event-stream" },
  });
}

function respond(reply: Reply, turn: number) {
  if (reply === "hang") return new Promise<Response>(() => {});
  if ("status" in reply) {
    return Response.json({ error: { message: reply.message } }, { status: reply.status, headers: reply.headers });
  }
  if ("text" in reply) return stream({ content: reply.text }, "stop");
  const calls = [reply].flat().map(({ tool, input }, index) => ({
    index,
    id: `call_${turn}_${index}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  return stream({ tool_calls: calls }, "tool_calls");
}

/**
 * An OpenAI-style provider on loopback that answers request N with turn N, and any later one with an error. It offers
 * `scripted/main` and `scripted/small`; each request counts 1,100 tokens and $0.0045. Add `env` to funfa's, and stop
 * the server with `using` or `stop()`.
 */
export function scriptedModel(turns: Turn[], piFolder = join(scratch(), "pi")) {
  const requests: ModelRequest[] = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(incoming) {
      const request = decode(await incoming.text(), incoming.headers.get("authorization"));
      const turn = turns[requests.push(request) - 1] ?? { status: 400, message: "The script has no more turns." };
      return respond(typeof turn === "function" ? await turn(request) : turn, requests.length);
    },
  });
  const cost = { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 };
  const scripted = {
    baseUrl: `http://127.0.0.1:${server.port}/v1`,
    api: "openai-completions",
    apiKey: MODEL_KEY,
    models: ["main", "small"].map((id) => ({ id, cost })),
  };
  put(join(piFolder, "models.json"), JSON.stringify({ providers: { scripted } }));
  const stop = () => void server.stop(true);
  return {
    env: { PI_CODING_AGENT_DIR: piFolder, FUNFA_PI_MODEL: "scripted/main" },
    piFolder,
    baseUrl: scripted.baseUrl,
    requests,
    stop,
    [Symbol.dispose]: stop,
  };
}
