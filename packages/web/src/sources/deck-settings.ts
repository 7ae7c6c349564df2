import type { HandheldCard } from "@funfa/plan/community";
import { Effect } from "effect";
import { clipLine } from "../clip.ts";
import type { Reader } from "./catalogue.ts";
import { issuesAbout } from "./github-issues.ts";

const REPOSITORY = "DeckSettings/game-reports-steamos";
const MOST_SETTINGS = 16;

/** GitHub's issue forms write each field as a `### Label` line above its value. */
function fieldsOf(body: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const part of body.split(/^### /m).slice(1)) {
    const [label = "", ...lines] = part.split("\n");
    const value = lines.join("\n").trim();
    if (value && value !== "_No response_" && !fields.has(label.trim())) fields.set(label.trim(), value);
  }
  return fields;
}

function cardOf(fields: Map<string, string>, url: string): HandheldCard {
  const line = (label: string, most: number): string | null => clipLine(fields.get(label) ?? "", most) || null;
  const number = (label: string): string | null => /^\d{1,3}(\.\d)?(?!\d)/.exec(fields.get(label) ?? "")?.[0] ?? null;
  const tool = line("Steam Play Compatibility Tool Used", 40);
  const resolution = line("Game Resolution", 20);
  const settings = ["Game Display Settings", "Game Graphics Settings"]
    .flatMap((label) => fields.get(label)?.split("\n") ?? [])
    .filter((setting) => /^[-*] /.test(setting.trimStart()))
    .map((setting) => clipLine(setting.trimStart().slice(2).replaceAll("**", ""), 80));
  if (resolution && resolution !== "Default") settings.unshift(`Game resolution: ${resolution}`);
  return {
    device: line("Device", 60) ?? "",
    frameCap: fields.get("Disable Frame Limit") === "On" ? null : number("Frame Limit"),
    tdpWatts: number("TDP Limit"),
    proton: tool && `${tool} ${line("Compatibility Tool Version", 40) ?? ""}`.trim(),
    launchOptions: line("Custom Launch Options", 400)?.replaceAll("`", "").trim() || null,
    settings: settings.slice(0, MOST_SETTINGS),
    url,
  };
}

/** Every device's reports, the best liked first and then the newest. */
export const read: Reader<HandheldCard[]> = Effect.fnUntraced(function* (ask, { id }) {
  const issues = yield* issuesAbout(ask, REPOSITORY, id);
  const votes = ({ reactions }: (typeof issues)[number]): number => (reactions?.["+1"] ?? 0) - (reactions?.["-1"] ?? 0);
  const cards = issues
    // Authors withdraw a report by closing it.
    .filter(({ state, labels }) => state !== "closed" && !labels?.some(({ name }) => /^invalid:|duplicate/.test(name)))
    .sort((a, b) => votes(b) - votes(a) || (b.updated_at ?? "").localeCompare(a.updated_at ?? ""))
    .flatMap(({ body, number }) => {
      const fields = fieldsOf(body ?? "");
      return fields.get("App ID") === id ? [cardOf(fields, `https://github.com/${REPOSITORY}/issues/${number}`)] : [];
    })
    .filter((card) => card.frameCap || card.tdpWatts || card.settings.length > 0);
  return cards.length > 0 ? cards.slice(0, 30) : null;
});
