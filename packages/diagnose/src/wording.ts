// Games word the same failure in countless ways, so these match a subject together with a kind of complaint.
// Each is anchored, and so looks through a line a fixed number of times.

/** Wine's chatter, exceptions that were caught, and attempts that the program recovers from. */
const PASSING =
  "\\b(?:fixme|trace):|\\bwarn:(?!\\s|seh:OutputDebug|debugstr)|: [DIW]: |EXCEPTION handling|LD_PRELOAD|fall(?:ing|s)? ?back|\\btrying\\b|optional|ignor|skipping";

const UNABLE = "(?:fail(?:ed|ure|s)?|unable|could ?not|couldn't|can ?not|can't|error)";
const UNAVAILABLE = [
  `${UNABLE} (?:to |be |while |in )?(?:init|load|find|locat|creat|start|open|launch|execut)`,
  "(?:init\\w{0,12}|load(?:ing)?|creation) (?:has )?(?:failed|error)",
  "not ?(?:be |been |properly |correctly )?(?:found|installed|registered)",
  "\\bmissing\\b|(?:please|must) (?:re-?)?install|(?:is|are) required|\\brequires\\b",
].join("|");

/** A line that holds all of these patterns, in any order and letter case, and is no passing remark. */
export const saying = (...patterns: string[]): RegExp =>
  new RegExp(`^(?!.*(?:${PASSING}))${patterns.map((pattern) => `(?=.*(?:${pattern}))`).join("")}`, "i");

/** A line that says that `subject` cannot be found, loaded or started, unless it also holds `except`. */
export const lacking = (subject: string, except?: string): RegExp =>
  new RegExp(`^(?!.*(?:which is needed by${except ? `|${except}` : ""}))${saying(subject, UNAVAILABLE).source}`, "i");
