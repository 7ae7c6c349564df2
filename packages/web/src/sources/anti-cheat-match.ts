import type { AntiCheatStatus } from "@funfa/plan/community";
import { titleKey } from "@funfa/plan/name-match";
import type { AntiCheatEntry } from "./anti-cheat-list.ts";
import type { Subject } from "./catalogue.ts";

/** Finds a game in AreWeAntiCheatYet's list, where some ids stand twice and four entries in ten have none. */
export function antiCheatFinder(entries: readonly AntiCheatEntry[]): (game: Subject) => AntiCheatStatus | null {
  const byId = Map.groupBy(entries, (entry) => entry.steamId);
  const byTitle = Map.groupBy(entries, (entry) => entry.titleKey);
  return ({ id, name }) => {
    const key = titleKey(name);
    const sameId = byId.get(id);
    if (sameId) return (sameId.find((entry) => entry.titleKey === key) ?? sameId[0])?.status ?? null;
    // An entry for another Steam app is a namesake.
    return byTitle.get(key)?.find((entry) => !id || !entry.steamId)?.status ?? null;
  };
}
