import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { placesFrom } from "../../../plan/src/places.ts";
import { scratch } from "../../../plan/test/support/scratch.ts";
import { openGate } from "../../src/open.ts";

/** A `permission` object as the list that the configuration makes of it. */
export const rulesOf = (permission, source = "config.jsonc") =>
  Object.entries(permission).flatMap(([surface, value]) =>
    Object.entries(typeof value === "string" ? { "*": value } : value).map(([pattern, action]) => ({
      surface,
      pattern,
      ...(typeof action === "string" ? { action } : action),
      source,
    })),
  );

export const EVERYTHING = { "*": "allow", external_directory: "allow" };

/** Someone who gives these replies in turn, and keeps the questions. */
export function person(...replies) {
  const questions = [];
  const ask = (question) =>
    Effect.sync(() => {
      questions.push(question);
      const reply = replies.shift();
      if (!reply) throw new Error(`Nobody expected the question "${question.title}"`);
      return { ...(typeof reply === "string" ? { type: reply } : reply), by: "the tester" };
    });
  return { questions, ask };
}

/** A gate over a Steam game in a scratch home. `territory` may be a function of that home. */
export function aGate({ permission = {}, downloads = [], env = {}, home = scratch(), territory, ...options } = {}) {
  const steam = join(home, ".local/share/Steam");
  const folder = join(steam, "steamapps/common/Game");
  const prefix = join(steam, "steamapps/compatdata/10/pfx");
  for (const path of [folder, join(prefix, "drive_c"), join(prefix, "dosdevices")])
    mkdirSync(path, { recursive: true });
  const places = placesFrom({ PATH: process.env.PATH, ...env }, home);
  const [events, saved] = [[], []];
  const gate = openGate({
    places,
    config: { permission: rulesOf(permission), downloads },
    territory: { folder, prefix, launcherRoots: [steam], libraries: [steam], ...territory?.(home) },
    run: "run-1",
    approvers: [],
    bypassConfirms: false,
    emit: (event) => events.push(event),
    scrub: (text) => text,
    saveRule: (rule) => void saved.push(rule),
    // No test resolves a real name.
    lookup: async () => [],
    ...options,
  });
  return {
    gate,
    home,
    steam,
    folder,
    prefix,
    places,
    events,
    saved,
    action: (surface, subject) => gate.judge({ surface, subject }).action,
    permit: (surface, subject, more = {}) => Effect.runPromise(gate.permit({ surface, subject, ...more })),
    permitStep: (step, more = {}) => Effect.runPromise(gate.permitStep({ step, ...more })),
    review: (steps, more = {}) =>
      Effect.runPromise(
        gate.review(
          { verdict: "fixable", summary: "", findings: [], steps },
          { canRevise: true, switchesBuild: () => false, ...more },
        ),
      ),
  };
}

export const step = (kind, fields = {}) => ({ kind, title: "A title from the plan", ...fields });
