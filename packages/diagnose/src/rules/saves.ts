import type { Step } from "@funfa/plan/step";
import { formatDate } from "@funfa/plan/units";
import { manual } from "../remedies/steps.ts";
import { rule } from "../rule.ts";

export const savesElsewhere = rule({
  id: "saves-elsewhere",
  check(facts) {
    const { game, prefixes, nativeSaves } = facts;
    const places = [...prefixes, ...nativeSaves];
    const inUse = game.build === "native" ? nativeSaves[0] : facts.prefix;
    const others = (game.build === "native" ? prefixes : places)
      .filter((place) => place !== inUse && place.newestSave !== null)
      .sort((a, b) => (b.newestSave ?? 0) - (a.newestSave ?? 0));
    const lost = facts.reported("saves");
    const dated = (time: number | null): string => (time === null ? "no save" : `newest save ${formatDate(time)}`);
    const evidence = places.map(
      (place) => `${place.path}${place === inUse ? " (in use)" : ""}: ${dated(place.newestSave)}`,
    );
    if (lost && others.length === 0) {
      const step = manual(
        "Look in the cloud",
        "It may hold a copy from another computer.",
        "Do not start the game yet, as it may overwrite what is there.",
        "For a Steam game, sign in at store.steampowered.com/account/remotestorage to see and download its files.",
      );
      const message = "funfa finds no other copy of this game's saves on this computer.";
      return { certainty: "low", message, evidence: [...facts.report, ...evidence], fixes: [[step]] };
    }
    if (prefixes.length < 2 && !lost) return null;
    const copy = (from: (typeof places)[number], to: string): Step => ({
      kind: "copy_saves",
      from: from.path,
      to,
      title: `Bring back the saves from the other folder (${dated(from.newestSave)})`,
      why: "The saves that they replace are backed up. If Steam Cloud then asks which to keep, keep the local ones.",
    });
    return {
      certainty: lost ? "medium" : "hint",
      message: "The game keeps saves in more than one place, and reads only one of them.",
      evidence,
      fixes: inUse ? others.map((other) => [copy(other, inUse.path)]) : [],
    };
  },
  examples: [
    {
      problem: "the cloud rolled my save back",
      arrange: (d) =>
        d.prefixes.push(...d.prefixes.map((one) => ({ ...one, path: "/card/compatdata/1/pfx", newestSave: 1 }))),
      fix: /^copy_saves \/card\/compatdata\/1\/pfx \S+\/pfx$/,
    },
    { arrange: (d) => d.prefixes.push(...d.prefixes.map((one) => ({ ...one, path: "/card/pfx" }))), fix: null },
    { problem: "Saves", fix: /^manual .*remotestorage/ },
  ],
});
