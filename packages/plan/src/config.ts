export type Action = "allow" | "ask" | "deny";

export interface PermissionRule {
  surface: string;
  pattern: string;
  action: Action;
  reason?: string;
  /** "default", or the file that it stands in. */
  source: string;
}

export interface HomeAssistantConfig {
  url: string;
  /** The notify service, such as mobile_app_pixel. */
  notify: string;
  tokenFile?: string;
  tokenVariable?: string;
  userId?: string;
  timeoutSeconds: number;
}

export type McpServer = { command: string; args?: string[]; env?: Record<string, string> } | { url: string };

/** An `agents/<name>.md` file. */
export interface AgentProfile {
  name: string;
  description: string;
  model?: string;
  permission: PermissionRule[];
  prompt: string;
}

/** Every layer merged, with defaults filled in and paths made absolute. */
export interface Config {
  /** The player's rules, in order. The gate puts its defaults first. */
  permission: PermissionRule[];
  /** URL patterns that the player adds to the download allow-list. */
  downloads: string[];
  model?: string;
  budgets: { turns: number; seconds: number; dollars: number };
  /** How long the community sources get, all together. */
  sourcesSeconds: number;
  /** Files added to every session. */
  instructions: string[];
  playsIn?: "gaming-mode" | "desktop";
  homeAssistant?: HomeAssistantConfig;
  mcp: Record<string, McpServer>;
  /** The player's own agents. */
  agents: AgentProfile[];
  /** The one chosen with --agent. Its model and rules are already merged in above. */
  agent?: AgentProfile;
  /** Set in its place when --agent names one that funfa ships and the player has no file of that name. */
  builtInAgent?: (typeof BUILT_IN_AGENTS)[number];
}

export const BUILT_IN_AGENTS = ["researcher"] as const;
