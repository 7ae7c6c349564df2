import { readdirSync } from "node:fs";
import type { Config } from "@funfa/plan/config";
import { explain } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { DEFAULTS } from "./defaults.ts";

/** The names in a folder that need not exist. One that cannot be read is an error, as it may hold denies. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw explain(cause, `read ${folder}`, "config");
  }
}

/** Every layer, merged. With nothing configured, no parser or schema is loaded. */
export async function loadConfig(places: Places, { agent }: { agent?: string | undefined } = {}): Promise<Config> {
  try {
    const names = namesIn(places.config);
    const configured = names.some((name) => /^(config\.|agents$)/i.test(name));
    if (!configured && !places.env.FUNFA_CONFIG && agent === undefined) return DEFAULTS;
    return await (await import("./layers.ts")).readLayers(places, names, agent);
  } catch (cause) {
    throw explain(cause, "read the configuration", "config");
  }
}
