import { useWindows } from "../remedies/steps.ts";
import { rule } from "../rule.ts";

export const windowsVersion = rule({
  id: "windows-version",
  build: "windows",
  check(facts) {
    const { words } = facts;
    const asked = /(?:requires?|needs?|only|wants) (?:\w{1,12} ){0,3}windows (xp|vista|7|8|10|11)\b/.exec(words)?.[1];
    if (
      !asked &&
      !/windows version|version of windows|(?:unsupported|wrong) (?:os\b|operating system|windows)|operating system is not/.test(
        words,
      )
    )
      return null;
    const name = asked ?? (facts.is32Bit ? "xp" : "7");
    const value = name === "vista" ? name : `win${name}`;
    return {
      certainty: "medium",
      message: "The game checks the version of Windows, and does not know the one that Proton gives.",
      evidence: facts.report,
      fixes: [[useWindows(facts, value, "This changes nothing for other games.")]],
    };
  },
  examples: [
    { problem: "says this game requires Windows XP", fix: /^set_registry .*Version winxp$/ },
    { problem: "unsupported operating system", fix: /^set_registry .*Version win7$/ },
  ],
});
