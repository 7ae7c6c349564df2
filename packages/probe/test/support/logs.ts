import { join } from "node:path";
import { Effect } from "effect";
import type { RunEvent } from "../../../plan/src/event.ts";
import type { Game, LogPlace } from "../../../plan/src/game.ts";
import { aGame, aSetup } from "../../../plan/test/support/dossier.ts";
import { put, scratch } from "../../../plan/test/support/scratch.ts";
import { readLogs } from "../../src/logs/read-logs.ts";

interface Reading {
  logs?: LogPlace[];
  givenLog?: string;
  signs?: string[];
  game?: Partial<Game>;
  logId?: string;
  emit?: (event: RunEvent) => void;
}

const SIGNS = ["err:module:import_dll", "VK_ERROR_DEVICE_LOST", "Permission denied", "unsupported version"];

export const reading = ({ logs = [], givenLog, signs = SIGNS, game, logId = "4000000", emit = () => {} }: Reading) =>
  readLogs({ game: aGame(game), setup: aSetup({ logs, logId }), signs, givenLog, emit });

/** Writes a log and reads it back. */
export async function readOne(kind: LogPlace["kind"], content: string | Uint8Array, options: Reading = {}) {
  const path = put(join(scratch(), "some.log"), content);
  const [log] = await Effect.runPromise(reading({ ...options, logs: [{ kind, path }] }));
  return log;
}

export const texts = (log) => log?.lines.map((line) => line.text);
