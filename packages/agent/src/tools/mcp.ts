import {
  createMcpToolName,
  isMcpInputSchemaDeclarable,
  McpClient,
  type McpTransport,
  normalizeMcpInputSchema,
  StdioTransport,
  StreamableHttpTransport,
  toLlmContent,
} from "@earendil-works/pi-mcp";
import type { Gate } from "@funfa/gate/gate";
import type { McpServer } from "@funfa/plan/config";
import { explain } from "@funfa/plan/error";
import type { Emit } from "@funfa/plan/event";
import { expandHome, type Places } from "@funfa/plan/places";
import { VERSION } from "@funfa/plan/version";
import { Type } from "@sinclair/typebox";
import { Effect, type Scope } from "effect";
import { clip, untrusted } from "../prompt/untrusted.ts";
import { defineTool, ifPermitted, type Tool } from "./tool.ts";

const CONNECT_MS = 10_000;
const RESULT_CHARACTERS = 20_000;

function transportFor(server: McpServer, { env, home }: Places): McpTransport {
  if ("url" in server) return new StreamableHttpTransport({ url: server.url });
  const command = expandHome(server.command, home);
  return new StdioTransport({
    // The server gets no PATH, so it is looked up here.
    command: Bun.which(command, { PATH: env.PATH ?? "", cwd: "/" }) ?? command,
    args: server.args?.map((argument) => expandHome(argument, home)),
    cwd: "/",
    env: server.env ?? {},
    inheritEnv: false,
    stderr: "pipe",
  });
}

const connect = Effect.fnUntraced(function* (server: string, config: McpServer, places: Places, emit: Emit) {
  const client = yield* Effect.acquireRelease(
    Effect.sync(() => new McpClient({ name: "funfa", version: VERSION, connectTimeoutMs: CONNECT_MS })),
    (opened) => Effect.ignore(Effect.tryPromise(() => opened.close())),
  );
  const listing = Effect.tryPromise({
    try: async (signal) => {
      await client.connect(transportFor(config, places));
      return client.listTools({ signal, timeoutMs: CONNECT_MS });
    },
    catch: (cause) => explain(cause, `use the MCP server ${server}`, "failed"),
  });
  const tools = yield* Effect.catch(listing, ({ message }) =>
    Effect.sync(() => {
      emit({ type: "notice", text: `${message} Going on without it.` });
      return [];
    }),
  );
  return tools.filter((tool) => isMcpInputSchemaDeclarable(tool.inputSchema)).map((tool) => ({ server, client, tool }));
});

/** Connects to the configured servers, and gives their tools as seen through any gate. */
export const connectMcp = Effect.fnUntraced(function* (
  servers: Record<string, McpServer>,
  places: Places,
  emit: Emit,
  show: (text: string) => string,
): Effect.fn.Return<(gate: Gate) => Tool[], never, Scope.Scope> {
  const offers = yield* Effect.forEach(
    Object.entries(servers),
    ([name, config]) => connect(name, config, places, emit),
    {
      concurrency: "unbounded",
    },
  );
  return (gate) => {
    const names = new Set<string>();
    return offers.flat().map(({ server, client, tool }) => {
      const name = createMcpToolName(server, tool.name, (taken) => names.has(taken));
      names.add(name);
      const request = { surface: "mcp", subject: `${server}:${tool.name}` };
      // Servers name the folders that they serve in their descriptions.
      const schema = JSON.parse(JSON.stringify(normalizeMcpInputSchema(tool.inputSchema)), (key, value) =>
        ["description", "default"].includes(key) && typeof value === "string" ? show(value) : value,
      );
      return defineTool({
        name,
        description: show(tool.description ?? tool.name),
        parameters: Type.Unsafe<Record<string, unknown>>(schema),
        hidden: () => gate.judge(request).action === "deny",
        admit: (input) => {
          const call = Effect.tryPromise({
            try: async (signal) => {
              const result = await client.callTool(tool.name, input, { signal });
              const texts = toLlmContent(result).map((part) => (part.type === "text" ? part.text : "[A picture.]"));
              const fenced = untrusted("MCP server", clip(texts.join("\n"), RESULT_CHARACTERS));
              return result.isError ? `The tool reported an error.\n${fenced}` : fenced;
            },
            catch: (cause) => explain(cause, `call ${request.subject}`, "failed"),
          });
          const facts = [{ label: "With", value: JSON.stringify(input), exact: true }];
          return ifPermitted(gate.permit({ ...request, facts }), call);
        },
      });
    });
  };
});
