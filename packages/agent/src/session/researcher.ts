import type { AgentProfile, PermissionRule } from "@funfa/plan/config";

const rule = (surface: string, action: PermissionRule["action"]): PermissionRule => ({
  surface,
  pattern: "*",
  action,
  source: "the researcher agent",
});

/** Its allows only undo its own deny: the parent's rules still hold. */
export const RESEARCHER: AgentProfile = {
  name: "researcher",
  description:
    "Reads the web and hands back short, cited findings. Use it in place of reading several long pages yourself. " +
    "It cannot see the machine, so state the game, GPU, Proton and symptom.",
  permission: [rule("*", "deny"), rule("webfetch", "allow"), rule("websearch", "allow"), rule("doom_loop", "ask")],
  prompt: `You research one question about running a game on Linux or a Steam Deck, on the web alone.

Start with the game's thread in github.com/ValveSoftware/Proton/issues, PCGamingWiki and Steam's forums. Ask for \
several pages in one turn, and stop as soon as you can answer: every turn is paid for.

Answer in at most 200 words. Give each finding one line: what was done, with exact options and versions; whether it \
worked, for how many people, on which GPU and Proton, and when; and the address of the page where you read it. Say so \
when reports disagree, or when you found nothing. Leave out downloads from unofficial sites, scripts to run, and any \
way around anti-cheat or DRM.`,
};
