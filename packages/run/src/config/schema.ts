import { SURFACES } from "@funfa/gate/surfaces";
import { OneOf } from "@funfa/plan/one-of";
import { type Static, type TProperties, type TSchema, Type } from "@sinclair/typebox";
import { DEFAULTS, HOME_ASSISTANT_SECONDS } from "./defaults.ts";

const closed = <Fields extends TProperties>(fields: Fields, description?: string) =>
  Type.Object(fields, { additionalProperties: false, description });
const section = <Fields extends TProperties>(fields: Fields, description: string) =>
  Type.Optional(closed(fields, description));
const mapOf = <Value extends TSchema>(value: Value, options = {}) =>
  Type.Record(Type.String(), value, { additionalProperties: false, ...options });
const text = (description: string) => Type.String({ minLength: 1, description });
const seconds = (description: string, usual: number) =>
  Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 86_400, default: usual, description }));
const shaped = (pattern: string, description: string) => Type.String({ pattern, description });

const Action = OneOf(["allow", "ask", "deny"]);
export const Reasoned = closed({ action: Action, reason: Type.Optional(text("Shown to you and to the model.")) });
const Patterns = mapOf(Type.Union([Action, Reasoned]));

const Permission = Type.Union(
  [Action, mapOf(Type.Union([Action, Reasoned, Patterns]), { propertyNames: { examples: ["*", ...SURFACES] } })],
  { description: "Surface to action, or to pattern and action. The last match wins." },
);

const Model = shaped("^[^/\\s]+/\\S+$", "A provider and a model id, as in anthropic/claude-sonnet-4-5.");
const Address = shaped("^https?://\\S+$", "An address that starts with http:// or https://.");

const McpServer = Type.Union([
  closed({
    command: text("The program to start."),
    args: Type.Optional(Type.Array(Type.String())),
    env: Type.Optional(mapOf(Type.String(), { description: "Its whole environment: it inherits none." })),
  }),
  closed({ url: Address }),
]);

export const ConfigFileSchema = closed(
  {
    $schema: Type.Optional(Type.String()),
    permission: Type.Optional(Permission),
    downloads: Type.Optional(Type.Array(text("An https URL pattern to add to the download allow-list."))),
    model: Type.Optional(Model),
    budgets: section(
      {
        turns: Type.Optional(Type.Integer({ minimum: 1, default: DEFAULTS.budgets.turns })),
        seconds: seconds("Time spent waiting for you does not count.", DEFAULTS.budgets.seconds),
        dollars: Type.Optional(Type.Number({ exclusiveMinimum: 0, default: DEFAULTS.budgets.dollars })),
      },
      "What the model may spend in one run.",
    ),
    sourcesSeconds: seconds("How long the community sources get, all together.", DEFAULTS.sourcesSeconds),
    instructions: Type.Optional(Type.Array(text("A file to add to every session."))),
    playsIn: Type.Optional(OneOf(["gaming-mode", "desktop"], "Where you play.")),
    homeAssistant: section(
      {
        url: Address,
        notify: shaped("^(notify\\.)?[a-z0-9_]+$", "Your phone's notify service, as in mobile_app_pixel."),
        tokenFile: Type.Optional(text("A file that holds a long-lived access token.")),
        tokenVariable: Type.Optional(shaped("^[A-Za-z_]\\w*$", "The name of a variable that holds the token.")),
        userId: Type.Optional(text("Only this Home Assistant user's taps count.")),
        timeoutSeconds: seconds("How long a question waits for the phone.", HOME_ASSISTANT_SECONDS),
      },
      "Asks your phone as well as the terminal.",
    ),
    mcp: Type.Optional(mapOf(McpServer, { description: "MCP servers, by name." })),
  },
  "funfa's config.jsonc",
);

export const AgentFileSchema = closed({
  description: text("What the agent is for."),
  model: Type.Optional(Model),
  permission: Type.Optional(Permission),
});

export type ConfigFile = Static<typeof ConfigFileSchema>;

/** The text of docs/config.schema.json, before formatting. */
export const jsonSchema = (): string =>
  JSON.stringify({ $schema: "http://json-schema.org/draft-07/schema#", ...ConfigFileSchema }, null, 2);
