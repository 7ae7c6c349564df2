import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { TOOL_REPOSITORIES } from "../../../../packages/plan/src/tools.ts";
import { put } from "../../../../packages/plan/test/support/scratch.ts";
import { publishRelease, startInternet } from "../../../../packages/web/test/support/internet.ts";
import { applying } from "./applying.ts";
import { funfa, inTerminal, start } from "./funfa.ts";

/** `applying`, with a stand-in for the web that `apply` may reach. */
export async function installing(game?) {
  const it = applying(game);
  const net = await startInternet();
  const options = (more?) => ({ home: it.steam.home, ...more, env: { ...net.env, ...more?.env } });
  const args = (steps, id = it.game.id) => {
    const plan = { version: 1, game: { id }, steps: steps.map((step) => ({ title: step.kind, ...step })) };
    return ["apply", put(join(it.steam.home, "plan.json"), JSON.stringify(plan))];
  };
  return {
    ...it,
    net,
    [Symbol.dispose]: net.stop,
    configure: (config) => put(join(it.steam.places.config, "config.jsonc"), JSON.stringify(config)),
    publish: (tool, tag, assets, sha512sums = false) =>
      publishRelease(net, { repository: TOOL_REPOSITORIES[tool], tag, assets, sha512sums }),
    /** How often an asset's bytes were asked for. */
    fetched: (name) => net.requests.filter(({ url }) => url.endsWith(`/${name}`)).length,
    tools: () => (existsSync(it.steam.toolsFolder) ? readdirSync(it.steam.toolsFolder).sort() : []),
    staged: () => [...new Bun.Glob("runs/*/staging/**").scanSync({ cwd: it.state, dot: true })],
    async apply(steps, more?) {
      const { code, json, stderr } = await funfa(
        [...args(steps, more?.id), "--bypass-confirms", "--json"],
        options(more),
      );
      const outcomes = json.steps ?? [];
      const said = [...outcomes.flatMap(({ detail, paste }) => [detail, paste]), json.error?.message].join("\n");
      return { code, stderr, said, statuses: outcomes.map(({ status }) => status) };
    },
    start: (steps, more?) => start([...args(steps), "--bypass-confirms"], options(more)),
    inTerminal: (steps, flags = [], more?) => inTerminal([...args(steps), ...flags], options(more)),
  };
}
