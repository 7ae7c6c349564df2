import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { explain } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";

/**
 * Variables that exist only to pay for a language model. pi also takes HF_TOKEN, AWS_*, Google's default credentials,
 * CLOUDFLARE_API_KEY and the like, which people set for other reasons: those never choose a provider.
 */
export const MODEL_KEY_VARIABLES = [
  "AI_GATEWAY_API_KEY",
  "ANTHROPIC_API_KEY",
  "AZURE_OPENAI_API_KEY",
  "CEREBRAS_API_KEY",
  "DEEPSEEK_API_KEY",
  "FIREWORKS_API_KEY",
  "GEMINI_API_KEY",
  "GROQ_API_KEY",
  "KIMI_API_KEY",
  "MINIMAX_API_KEY",
  "MISTRAL_API_KEY",
  "MOONSHOT_API_KEY",
  "OPENAI_API_KEY",
  "OPENCODE_API_KEY",
  "OPENROUTER_API_KEY",
  "TOGETHER_API_KEY",
  "XAI_API_KEY",
  "ZAI_API_KEY",
];

/** The text of one of pi's files, which is empty when there is none. */
export function piFile(places: Places, name: string): string {
  const path = join(places.pi, name);
  try {
    return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
  } catch (cause) {
    throw explain(cause, `read ${path}`, "config");
  }
}

/** Signing out leaves `{}` behind. Anything else is for pi to read, even if only to say that it is damaged. */
export const mayHaveStoredSignIn = (places: Places): boolean =>
  !["", "{}"].includes(piFile(places, "auth.json").replace(/\s/g, ""));

/** False when it is certain, without loading pi, that it would find no model to use. */
export const mayBeSignedIn = (places: Places): boolean =>
  MODEL_KEY_VARIABLES.some((name) => places.env[name]) ||
  mayHaveStoredSignIn(places) ||
  existsSync(join(places.pi, "models.json")) ||
  piFile(places, "settings.json").includes('"defaultProvider"');
