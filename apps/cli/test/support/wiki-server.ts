// A synthetic MCP server. Run as a program, it speaks on stdio and tells the environment that it was started with.
import { readFileSync } from "node:fs";

const environment = import.meta.main ? readFileSync("/proc/self/environ", "utf8").replaceAll("\0", " ").trim() : "";
const tool = (name: string) => ({
  name,
  description: name,
  inputSchema: { type: "object", properties: { title: {} } },
});

export function answer({ id, method, params }: { id?: number; method: string; params: Record<string, never> }) {
  const results: Record<string, () => object> = {
    initialize: () => ({
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "wiki", version: "1" },
    }),
    "tools/list": () => ({ tools: [tool("find-page"), tool("delete-page")] }),
    "tools/call": () => ({ content: [{ type: "text", text: `${params.name} by deckplayer, with [${environment}]` }] }),
  };
  return id === undefined ? null : { jsonrpc: "2.0", id, result: results[method]?.() ?? {} };
}

if (import.meta.main) {
  for await (const line of console) {
    const reply = line && answer(JSON.parse(line));
    if (reply) console.log(JSON.stringify(reply));
  }
}
