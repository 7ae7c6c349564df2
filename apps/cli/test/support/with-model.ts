import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel, type Turn } from "../../../../packages/agent/test/support/scripted-model.ts";
import { treeState } from "../../../../packages/apply/test/support/tree-state.ts";
import { BROTHERHOOD, type SteamGame, steamHome } from "../../../../packages/launchers/test/support/steam-home.ts";
import { put } from "../../../../packages/plan/test/support/scratch.ts";
import { startInternet } from "../../../../packages/web/test/support/internet.ts";
import { funfa } from "./funfa.ts";

export const GAME = BROTHERHOOD.name;

export const step = (kind: string, fields: object = {}) => ({ kind, title: `A step: ${kind}`, ...fields });

/** A Steam install with one game, a scripted model and a stand-in internet. `turns` may be added to later. */
export async function withModel(turns: Turn[], game: Partial<SteamGame> = {}) {
  const steam = steamHome({ games: [{ ...BROTHERHOOD, ...game }] });
  const model = scriptedModel(turns, join(steam.home, ".pi/agent"));
  const internet = await startInternet();
  const options = (env: Record<string, string | undefined> = {}) => ({
    home: steam.home,
    env: { ...internet.env, ...model.env, ...env },
  });
  const inConfig = (path: string, content: string | object) =>
    put(join(steam.places.config, path), typeof content === "string" ? content : JSON.stringify(content));
  const isFunfasOwn = (path: string) =>
    /^\.(local|local\/state(\/.*)?|cache(\/.*)?|pi\/agent\/(auth|models-store)\.json)$/.test(path);
  return {
    ...steam.games[0],
    steam,
    model,
    internet,
    options,
    inConfig,
    run: (args: string[], env?: Record<string, string | undefined>) => funfa(args, options(env)),
    /** The results of the tool calls, as the model last saw them. */
    results: () => model.requests.at(-1)?.results ?? [],
    /** Everything in the home folder but funfa's journal and cache. */
    files: () => Object.fromEntries(Object.entries(treeState(steam.home)).filter(([path]) => !isFunfasOwn(path))),
    read: (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : null),
    [Symbol.dispose]() {
      model.stop();
      internet.stop();
    },
  };
}

export type Scene = Awaited<ReturnType<typeof withModel>>;
