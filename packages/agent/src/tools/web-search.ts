import type { Gate } from "@funfa/gate/gate";
import type { Places } from "@funfa/plan/places";
import type { Web } from "@funfa/web/web";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { clip, untrusted } from "../prompt/untrusted.ts";
import { defineTool, ifPermitted, type Tool } from "./tool.ts";

const RESULT_CHARACTERS = 2500;
const OFF = "Search is off, as PARALLEL_API_KEY is not set. Use fetch_page on a page whose address you know.";

export function webSearchTool(gate: Gate, web: Web, places: Places): Tool {
  const isOn = Boolean(places.env.PARALLEL_API_KEY);
  const search = Effect.fnUntraced(function* (query: string) {
    const results = yield* web.search(query);
    if (!results.length) return "Nothing was found.";
    const texts = results.map(({ title, url, excerpts }) =>
      clip([title, url, ...excerpts].join("\n"), RESULT_CHARACTERS),
    );
    return untrusted("search results", texts.join("\n\n"));
  });
  return defineTool({
    name: "web_search",
    description: isOn ? "Searches the web. Name the game and the exact error or symptom." : OFF,
    parameters: Type.Object({ query: Type.String({ minLength: 1, maxLength: 300 }) }),
    hidden: () => gate.whollyDenied("websearch"),
    admit: ({ query }) =>
      ifPermitted(gate.permit({ surface: "websearch", subject: query }), isOn ? search(query) : Effect.succeed(OFF)),
  });
}
