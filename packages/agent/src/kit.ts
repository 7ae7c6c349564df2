import type { ModelRuntime } from "@earendil-works/pi-coding-agent";
import type { Config } from "@funfa/plan/config";
import type { Places } from "@funfa/plan/places";
import type { Model } from "./model/choose.ts";
import type { Pi } from "./pi.ts";
import type { Skill } from "./prompt/skills.ts";

/** All that can be made ready before the game is known. */
export interface Kit {
  pi: Pi;
  runtime: ModelRuntime;
  model: Model;
  places: Places;
  config: Config;
  skills: Skill[];
  /** The texts of the player's `instructions` files. */
  instructions: string[];
}
