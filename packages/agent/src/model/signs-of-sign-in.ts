import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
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

/** Whether one of pi's files holds this text. */
export function piFileHolds(places: Places, name: string, text: string): boolean {
  const path = join(places.pi, name);
  return existsSync(path) && readFileSync(path, "utf8").includes(text);
}

/** Signing out leaves `{}` in auth.json, so it takes a quoted name to mean anything. */
export const mayHaveStoredSignIn = (places: Places): boolean => piFileHolds(places, "auth.json", '"');

/** False when it is certain, without loading pi, that it would find no model to use. */
export const mayBeSignedIn = (places: Places): boolean =>
  MODEL_KEY_VARIABLES.some((name) => places.env[name]) ||
  mayHaveStoredSignIn(places) ||
  existsSync(join(places.pi, "models.json")) ||
  piFileHolds(places, "settings.json", '"defaultProvider"');
