import { dirname, join, resolve } from "node:path";
import { whyUnpinned } from "@funfa/gate/floor/downloads";
import { BUILT_IN_AGENTS, type Config, type HomeAssistantConfig } from "@funfa/plan/config";
import { FunfaError } from "@funfa/plan/error";
import { expandHome, type Places } from "@funfa/plan/places";
import { checked, suggestion } from "./check.ts";
import { CONFIG_FILE, DEFAULTS, HOME_ASSISTANT_SECONDS } from "./defaults.ts";
import { jsoncTree } from "./jsonc.ts";
import { configNames } from "./load.ts";
import { rulesIn } from "./rules.ts";
import { type ConfigFile, ConfigFileSchema } from "./schema.ts";
import { mistake, readText, type Tree } from "./tree.ts";

function homeAssistantOf(
  given: NonNullable<ConfigFile["homeAssistant"]>,
  at: Tree,
  absolute: (path: string) => string,
): HomeAssistantConfig {
  const url = URL.parse(given.url);
  if (!url || url.username || url.password)
    throw mistake(at, '"homeAssistant.url" is not a plain address.', "Write it like http://homeassistant.local:8123.");
  if (!given.tokenFile === !given.tokenVariable)
    throw mistake(at, '"homeAssistant" needs one place to find its token.', 'Give "tokenFile" or "tokenVariable".');
  return {
    ...given,
    url: url.origin,
    notify: given.notify.replace(/^notify\./, ""),
    tokenFile: given.tokenFile && absolute(given.tokenFile),
    timeoutSeconds: given.timeoutSeconds ?? HOME_ASSISTANT_SECONDS,
  };
}

/** Lists are added to; any other value replaces the one below it. */
function withFile(below: Config, file: string, home: string, hasPlugins: boolean): Config {
  const tree = jsoncTree(readText(file), file);
  const given = checked(ConfigFileSchema, tree);
  const absolute = (path: string): string => resolve(dirname(file), expandHome(path, home));
  for (const entry of tree.children.get("downloads")?.children.values() ?? []) {
    const why = whyUnpinned(String(entry.value));
    if (why) throw mistake(entry, why, "Write it like https://github.com/OWNER/REPOSITORY/releases/download/*.");
  }
  const phone = tree.children.get("homeAssistant");
  return {
    ...below,
    permission: [...below.permission, ...rulesIn(tree.children.get("permission"), hasPlugins)],
    downloads: [...below.downloads, ...(given.downloads ?? [])],
    instructions: [...below.instructions, ...(given.instructions ?? []).map(absolute)],
    budgets: { ...below.budgets, ...given.budgets },
    mcp: { ...below.mcp, ...given.mcp },
    model: given.model ?? below.model,
    sourcesSeconds: given.sourcesSeconds ?? below.sourcesSeconds,
    playsIn: given.playsIn ?? below.playsIn,
    homeAssistant:
      given.homeAssistant && phone ? homeAssistantOf(given.homeAssistant, phone, absolute) : below.homeAssistant,
  };
}

function withAgent(config: Config, name: string): Config {
  const agent = config.agents.find((own) => own.name === name);
  if (agent)
    return {
      ...config,
      agent,
      model: agent.model ?? config.model,
      permission: [...config.permission, ...agent.permission],
    };
  const builtInAgent = BUILT_IN_AGENTS.find((own) => own === name);
  if (builtInAgent) return { ...config, builtInAgent };
  const known = new Set([...config.agents.map((own) => own.name), ...BUILT_IN_AGENTS]);
  throw new FunfaError("config", `There is no agent named "${name}".`, { next: suggestion(name, [...known]) });
}

/** `names` lists the configuration folder. */
function configFiles({ config, env, home }: Places, names: string[]): string[] {
  const extra = env.FUNFA_CONFIG ? [resolve(expandHome(env.FUNFA_CONFIG, home))] : [];
  if (names.includes(CONFIG_FILE)) return [...new Set([join(config, CONFIG_FILE), ...extra])];
  const misnamed = names.find((name) => /^config\.jsonc?(\.txt)?$/i.test(name) && join(config, name) !== extra[0]);
  if (!misnamed) return extra;
  throw new FunfaError("config", `${join(config, misnamed)} would not be read.`, {
    next: `Rename it to ${CONFIG_FILE}.`,
  });
}

export async function readLayers(places: Places, names: string[], agent: string | undefined): Promise<Config> {
  const hasPlugins = names.includes("plugins") && configNames(join(places.config, "plugins")).length > 0;
  let config = configFiles(places, names).reduce(
    (below, file) => withFile(below, file, places.home, hasPlugins),
    DEFAULTS,
  );
  const folder = join(places.config, "agents");
  const agentFiles = configNames(folder).filter((name) => /^[^.].*\.md$/i.test(name));
  if (agentFiles.length > 0) {
    const { readAgent } = await import("./agent-file.ts");
    config = { ...config, agents: agentFiles.map((name) => readAgent(join(folder, name), hasPlugins)) };
  }
  return agent === undefined ? config : withAgent(config, agent);
}
