import { isAbsolute, join } from "node:path";

export type Environment = Readonly<Record<string, string | undefined>>;

/** The player's environment. Packages read it from here, never from `process.env`. */
export interface Places {
  env: Environment;
  home: string;
  configHome: string;
  dataHome: string;
  /** funfa's own folders. */
  config: string;
  state: string;
  cache: string;
  /** pi's folder, which holds the model's credentials. */
  pi: string;
}

export function placesFrom(env: Environment, home: string): Places {
  // The XDG specification says to ignore a relative value.
  const xdg = (name: string, usual: string): string => {
    const value = env[name];
    return value && isAbsolute(value) ? value : join(home, usual);
  };
  const configHome = xdg("XDG_CONFIG_HOME", ".config");
  return {
    env,
    home,
    configHome,
    dataHome: xdg("XDG_DATA_HOME", ".local/share"),
    config: join(configHome, "funfa"),
    state: join(xdg("XDG_STATE_HOME", ".local/state"), "funfa"),
    cache: join(xdg("XDG_CACHE_HOME", ".cache"), "funfa"),
    pi: expandHome(env.PI_CODING_AGENT_DIR || "~/.pi/agent", home),
  };
}

export const expandHome = (path: string, home: string): string => path.replace(/^(~|\$HOME)(?=\/|$)/, () => home);

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
