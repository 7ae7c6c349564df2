import type { HandheldCard } from "@funfa/plan/community";
import type { Machine } from "@funfa/plan/machine";

const FAMILIES = [/steam deck/i, /\bally\b/i, /legion go/i, /\bclaw\b/i, /\bgpd\b/i, /zotac/i];

const wordsOf = (name: string): string[] => name.toLowerCase().match(/[a-z\d]+/g) ?? [];

/** The first card for this very model, else for its family. Watts and frame rates do not carry over between families. */
export function cardFor(cards: readonly HandheldCard[], device: Machine["device"]): HandheldCard | null {
  const name = device.kind === "steam-deck" ? `Steam Deck ${/oled/i.test(device.name) ? "OLED" : "LCD"}` : device.name;
  const family = FAMILIES.find((pattern) => pattern.test(name));
  const own = new Set(wordsOf(name));
  const shared = (card: HandheldCard): number => wordsOf(card.device).filter((word) => own.has(word)).length;
  return cards.filter((card) => family?.test(card.device)).sort((a, b) => shared(b) - shared(a))[0] ?? null;
}
