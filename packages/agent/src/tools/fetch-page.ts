import type { Gate } from "@funfa/gate/gate";
import type { Web } from "@funfa/web/web";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { untrusted } from "../prompt/untrusted.ts";
import { defineTool, ifPermitted, type Tool } from "./tool.ts";

export const fetchPageTool = (gate: Gate, web: Web): Tool =>
  defineTool({
    name: "fetch_page",
    description:
      "Reads an https page as Markdown. Sites other than the known ones (see your instructions) need the player's leave.",
    parameters: Type.Object({
      url: Type.String(),
      page: Type.Optional(Type.Integer({ minimum: 1, description: "For a long page. 1 by default." })),
    }),
    hidden: () => gate.whollyDenied("webfetch"),
    admit: ({ url, page = 1 }) => {
      const read = Effect.suspend(() => web.fetchPage(url, page)).pipe(
        Effect.map((got) => `Page ${page} of ${got.pages}.\n${untrusted("web page", `${got.url}\n\n${got.text}`)}`),
      );
      return ifPermitted(gate.permit({ surface: "webfetch", subject: url }), read);
    },
  });
