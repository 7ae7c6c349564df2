import { namesIn } from "@funfa/files/paths";
import type { Config } from "@funfa/plan/config";
import { explain } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { DEFAULTS } from "./defaults.ts";

/** A folder that cannot be read is an error, as it may hold denies. */
export function configNames(folder: string): string[] {
  try {
    return namesIn(folder);
  } catch (cause) {
    throw explain(cause, `read ${folder}`, "config");
  }
}

/** Every layer, merged. With nothing configured, no parser or schema is loaded. */
export async function loadConfig(places: Places, { agent }: { agent?: string | undefined } = {}): Promise<Config> {
  try {
    const names = configNames(places.config);
    const configured = names.some((name) => /^(config\.|agents$)/i.test(name));
    if (!configured && !places.env.FUNFA_CONFIG && agent === undefined) return DEFAULTS;
    return await (await import("./layers.ts")).readLayers(places, names, agent);
  } catch (cause) {
    throw explain(cause, "read the configuration", "config");
  }
}
