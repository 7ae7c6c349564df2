import { join } from "node:path";
import type { ModelRuntime } from "@earendil-works/pi-coding-agent";
import { FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import type { Pi } from "../pi.ts";
import { piFile } from "./signs-of-sign-in.ts";

/** Google approved this sign-in for pi alone, so funfa neither offers it nor uses one that pi stored. */
export const PI_ONLY_PROVIDER = "google-ai-ultra";

function isReadableStore(text: string): boolean {
  try {
    const store: unknown = JSON.parse(text || "{}");
    const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);
    return isObject(store) && Object.values(store as object).every(isObject);
  } catch {
    return false;
  }
}

/** pi's providers and stored sign-ins. */
export async function openRuntime(pi: Pi, places: Places): Promise<ModelRuntime> {
  const authPath = join(places.pi, "auth.json");
  const modelsPath = join(places.pi, "models.json");
  // The parser's own message names no file, and may quote a key.
  if (!isReadableStore(piFile(places, "auth.json"))) {
    throw new FunfaError("config", `${authPath}, which holds the model's sign-in, is damaged.`, {
      next: "Delete it and run funfa login, or add --no-agent to go on without a model.",
    });
  }
  const runtime = await pi.ModelRuntime.create({ authPath, modelsPath });
  const error = runtime.getError();
  if (error) {
    const reason = error.replace(`File: ${modelsPath}`, "").replace(/\s+/g, " ").trim();
    throw new FunfaError("config", `${modelsPath} cannot be used. ${reason}`, {
      next: "Correct or delete it, or add --no-agent to go on without a model.",
    });
  }
  return runtime;
}
