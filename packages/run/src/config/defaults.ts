import type { Config } from "@funfa/plan/config";

export const CONFIG_FILE = "config.jsonc";

export const HOME_ASSISTANT_SECONDS = 300;

export const DEFAULTS: Config = {
  permission: [],
  downloads: [],
  budgets: { turns: 20, seconds: 300, dollars: 2 },
  sourcesSeconds: 3,
  instructions: [],
  mcp: {},
  agents: [],
};
