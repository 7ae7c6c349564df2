import type { AuthEvent, AuthPrompt, AuthType, Provider } from "@earendil-works/pi-ai";
import type { ModelRuntime } from "@earendil-works/pi-coding-agent";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { Effect } from "effect";
import type { LoginPrompts } from "./agent.ts";
import { openRuntime, PI_ONLY_PROVIDER } from "./model/runtime.ts";
import { mayHaveStoredSignIn } from "./model/signs-of-sign-in.ts";
import { openBrowser } from "./open-browser.ts";
import { loadPi, type Pi } from "./pi.ts";

/** At the top of a list of forty. */
const BEST_KNOWN = ["anthropic", "openai", "google", "openrouter", "github-copilot"];

const CLAUDE_BILLING =
  "Anthropic bills a Claude Pro or Max account per token, as extra usage, when an app other than its own uses it. " +
  "Your subscription does not cover funfa.";

const waysIn = ({ auth }: Provider): { id: AuthType; label: string; hint: string }[] => [
  ...(auth.apiKey?.login ? [{ id: "api_key" as const, label: "Paste an API key", hint: auth.apiKey.name }] : []),
  ...(auth.oauth ? [{ id: "oauth" as const, label: "Sign in with a browser", hint: auth.oauth.name }] : []),
];

function offered(runtime: ModelRuntime): Provider[] {
  const rank = ({ id }: Provider) => (BEST_KNOWN.includes(id) ? BEST_KNOWN.indexOf(id) : BEST_KNOWN.length);
  return runtime
    .getProviders()
    .filter((each) => each.id !== PI_ONLY_PROVIDER && waysIn(each).length && runtime.getModels(each.id).length)
    .sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
}

async function answer(prompts: LoginPrompts, prompt: AuthPrompt): Promise<string> {
  if (prompt.type === "select") {
    const options = prompt.options.map(({ id, label, description }) => ({ id, label, hint: description }));
    return prompts.select(prompt.message, options);
  }
  const secret = prompt.type === "secret";
  const typed = (await prompts.text(prompt.message, { secret, signal: prompt.signal })).trim();
  if (secret && !typed) throw new FunfaError("usage", "No key was given.", { next: "Run funfa login and paste it." });
  return typed;
}

function tell(places: Places, prompts: LoginPrompts, event: AuthEvent): void {
  const sendTo = (url: string) =>
    prompts.tell(
      openBrowser(places, url) ? "Your browser is opening. If it does not, go to:" : "Open this address in a browser:",
      url,
    );
  if (event.type === "auth_url") {
    sendTo(event.url);
    if (event.instructions) prompts.tell(event.instructions);
  } else if (event.type === "device_code") {
    sendTo(event.verificationUri);
    prompts.tell("Enter this code there:", event.userCode);
  } else {
    prompts.tell(event.message);
    if (event.type === "info") for (const link of event.links ?? []) prompts.tell(link.label ?? "See:", link.url);
  }
}

function withRuntime<A>(
  places: Places,
  doing: string,
  use: (runtime: ModelRuntime, pi: Pi, signal: AbortSignal) => Promise<A>,
): Effect.Effect<A, FunfaError> {
  return Effect.tryPromise({
    try: async (signal) => {
      const pi = await loadPi();
      const runtime = await openRuntime(pi, places);
      return use(runtime, pi, signal).finally(() => runtime.dispose());
    },
    // pi wraps what a prompt throws.
    catch: (cause) =>
      cause instanceof Error && cause.cause instanceof FunfaError ? cause.cause : explain(cause, doing, "failed"),
  });
}

/** Signs in with an API key or through a browser, and gives the provider's name. pi shares the sign-in. */
export function login(places: Places, prompts: LoginPrompts, provider?: string): Effect.Effect<string, FunfaError> {
  return withRuntime(places, "sign in", async (runtime, pi, signal) => {
    const providers = offered(runtime);
    const choices = providers.map(({ id, name }) => ({ id, label: name }));
    const id = provider?.toLowerCase() ?? (await prompts.select("Whose model should funfa use?", choices));
    const chosen = providers.find((each) => each.id === id);
    if (!chosen) {
      throw new FunfaError("usage", `funfa cannot sign in to "${id}".`, {
        next: `Name one of: ${providers.map((each) => each.id).join(", ")}.`,
      });
    }
    const ways = waysIn(chosen);
    const way = ways.length > 1 ? await prompts.select(`How do you sign in to ${chosen.name}?`, ways) : ways[0]?.id;
    if (id === "anthropic" && way === "oauth") prompts.tell(CLAUDE_BILLING);

    const settings = pi.SettingsManager.create("/", places.pi, { projectTrusted: false });
    await runtime.login(
      id,
      way as AuthType,
      { signal, prompt: (prompt) => answer(prompts, prompt), notify: (event) => tell(places, prompts, event) },
      { agentName: "funfa", getDeviceId: () => settings.getOrCreateDeviceId() },
    );
    await settings.flush();
    return chosen.name;
  });
}

async function whichToRemove(stored: { id: string; label: string }[], prompts: LoginPrompts | null) {
  if (stored.length < 2) return stored;
  if (!prompts) {
    throw new FunfaError("usage", "More than one provider is signed in.", {
      next: `Name one: ${stored.map(({ id }) => `funfa logout ${id}`).join(", ")}.`,
    });
  }
  const id = await prompts.select("Sign out of which?", [...stored, { id: "*", label: "All of them" }]);
  return stored.filter((each) => id === "*" || each.id === id);
}

/** Removes stored sign-ins, and gives their providers' names. A key in the environment is not funfa's to remove. */
export function logout(
  places: Places,
  prompts: LoginPrompts | null,
  provider?: string,
): Effect.Effect<string[], FunfaError> {
  const remove = withRuntime(places, "sign out", async (runtime) => {
    const stored = (await runtime.listCredentials())
      .map(({ providerId: id }) => ({ id, label: runtime.getProvider(id)?.name ?? id }))
      .filter(({ id }) => id !== PI_ONLY_PROVIDER && (!provider || id === provider.toLowerCase()));
    const leaving = await whichToRemove(stored, prompts);
    for (const { id } of leaving) await runtime.logout(id);
    return leaving.map(({ label }) => label);
  });
  const anyStored = Effect.try({
    try: () => mayHaveStoredSignIn(places),
    catch: (cause) => explain(cause, `read the sign-ins in ${places.pi}`),
  });
  return Effect.flatMap(anyStored, (any) => (any ? remove : Effect.succeed([])));
}
