import { childrenOf, type Entry, findAll, merged } from "../keyvalues/entry.ts";
import { APP_SETTINGS, INPUT_SETTINGS } from "./stored.ts";

/** What funfa uses of an account's `localconfig.vdf`, by app id. The rest is many times larger, and is let go. */
export interface LocalConfig {
  /** In seconds. */
  lastPlayed: Map<string, number>;
  launchOptions: Map<string, string>;
  /** The blocks that hold Steam Input's settings, as one. */
  input: Entry | undefined;
}

export function localConfigIn(root: Entry | undefined): LocalConfig {
  const [lastPlayed, launchOptions] = [new Map<string, number>(), new Map<string, string>()];
  for (const apps of findAll(root, APP_SETTINGS)) {
    for (const app of childrenOf(apps)) {
      for (const { key, value } of childrenOf(app)) {
        if (typeof value !== "string") continue;
        if (key === "lastplayed") lastPlayed.set(app.key, Number(value));
        else if (key === "launchoptions") launchOptions.set(app.key, value);
      }
    }
  }
  return { lastPlayed, launchOptions, input: merged(root, ...INPUT_SETTINGS) };
}
