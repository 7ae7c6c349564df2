import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Places, placesFrom } from "@funfa/plan/places";

export const places: Places = placesFrom({ ...process.env }, resolve(process.env.HOME || homedir()));
