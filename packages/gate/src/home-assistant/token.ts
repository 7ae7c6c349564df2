import { readFileSync } from "node:fs";
import type { HomeAssistantConfig } from "@funfa/plan/config";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";

/** The token, or why there is none. */
export function readToken({ tokenFile, tokenVariable = "" }: HomeAssistantConfig, places: Places): string | FunfaError {
  try {
    const text = tokenFile ? new TextDecoder().decode(readFileSync(tokenFile)) : (places.env[tokenVariable] ?? "");
    // The variable goes unnamed, in case the token itself was pasted in place of its name.
    const where = tokenFile ?? 'the variable that "tokenVariable" names';
    return text.trim() || new FunfaError("config", `There is no Home Assistant token in ${where}.`);
  } catch (cause) {
    return explain(cause, `read the Home Assistant token in ${tokenFile}`, "config");
  }
}

/** For the scrubber. */
export function homeAssistantSecrets(config: HomeAssistantConfig | undefined, places: Places): string[] {
  const token = config && readToken(config, places);
  return typeof token === "string" ? [token] : [];
}
