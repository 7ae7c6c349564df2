import type { Api, Model as PiModel } from "@earendil-works/pi-ai";
import type { ModelRuntime } from "@earendil-works/pi-coding-agent";
import type { Config } from "@funfa/plan/config";
import { FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { closedSurroundings, type Pi } from "../pi.ts";
import { PI_ONLY_PROVIDER } from "./runtime.ts";
import { MODEL_KEY_VARIABLES, piFile } from "./signs-of-sign-in.ts";

export type Model = PiModel<Api>;

const LISTED_PER_PROVIDER = 20;

export const nameOf = (model: Model): string => `${model.provider}/${model.id}`;

const usableModels = (runtime: ModelRuntime): Model[] =>
  runtime.getAvailableSnapshot().filter((model) => model.provider !== PI_ONLY_PROVIDER);

function listing(models: Model[]): string {
  return [...Map.groupBy(models, (model) => model.provider)]
    .map(([provider, own]) => {
      const more = own.length - LISTED_PER_PROVIDER;
      const names = own.slice(0, LISTED_PER_PROVIDER).map(nameOf);
      return [...names, ...(more > 0 ? [`${more} more from ${provider}`] : [])].join(", ");
    })
    .join("; ");
}

/** The model of exactly this name. `namedBy` says where the name stands. */
export function namedModel(runtime: ModelRuntime, name: string, namedBy: string): Model {
  const usable = usableModels(runtime);
  const model = usable.find((each) => nameOf(each) === name);
  if (model) return model;
  const known = runtime.getModels().some((each) => nameOf(each) === name);
  const fault = known ? "funfa has no sign-in for its provider" : "there is no such <provider>/<model>";
  const available = usable.length ? `Available: ${listing(usable)}.` : "No model is available.";
  throw new FunfaError("config", `${namedBy} names ${name}, but ${fault}. ${available}`, {
    next: "Name an available model, or sign in with funfa login.",
  });
}

function signedInOnPurpose(runtime: ModelRuntime, places: Places, provider: string): boolean {
  const { source, label } = runtime.getProviderAuthStatus(provider);
  if (source !== "environment") return true;
  const isChosen = (variable: string) =>
    MODEL_KEY_VARIABLES.includes(variable) || piFile(places, "models.json").includes(variable);
  return label?.split(", ").every(isChosen) ?? false;
}

/** pi tells its recommended model only by starting a session, here one that sees just these candidates. */
async function recommended(pi: Pi, runtime: ModelRuntime, places: Places, candidates: Model[]) {
  const modelRuntime = Object.assign(Object.create(runtime), { getAvailableSnapshot: () => candidates });
  const surroundings = await closedSurroundings(pi, places.pi);
  const { session } = await pi.createAgentSession({ ...surroundings, modelRuntime, noTools: "all" });
  const { model } = session;
  session.dispose();
  return model;
}

/** The model that the player named, else their default in pi, else pi's choice among the providers signed in. */
export async function chooseModel(
  pi: Pi,
  runtime: ModelRuntime,
  places: Places,
  config: Config,
): Promise<Model | null> {
  if (places.env.FUNFA_PI_MODEL) return namedModel(runtime, places.env.FUNFA_PI_MODEL, "FUNFA_PI_MODEL");
  if (config.model) return namedModel(runtime, config.model, "The configuration");

  const usable = usableModels(runtime);
  const settings = pi.SettingsManager.create("/", places.pi, { projectTrusted: false });
  const ownDefault = `${settings.getDefaultProvider()}/${settings.getDefaultModel()}`;
  const preferred = usable.find((model) => nameOf(model) === ownDefault);
  if (preferred) return preferred;

  const providers = [...new Set(usable.map((model) => model.provider))];
  const signedIn = providers.filter((provider) => signedInOnPurpose(runtime, places, provider));
  // What the player set up in pi's folder comes before a key that happens to be in the environment.
  const setUp = signedIn.filter((provider) => runtime.getProviderAuthStatus(provider).source !== "environment");
  const candidates = usable.filter((model) => (setUp.length ? setUp : signedIn).includes(model.provider));
  return candidates.length ? ((await recommended(pi, runtime, places, candidates)) ?? null) : null;
}
