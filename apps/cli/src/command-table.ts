export const FLAGS = {
  "dry-run": { about: "show what would be done, and change nothing" },
  "bypass-confirms": { about: "unattended: accept the first fix without asking" },
  "no-agent": { about: "rules only, even when a model is signed in" },
  problem: { value: "TEXT", about: 'what you see, such as "crashes after the intro"' },
  log: { value: "FILE", about: "one more log to read" },
  agent: { value: "NAME", about: "plan with one of your own agents" },
  prune: { about: "delete that run's backups, after asking" },
  headless: { about: "answer as if nobody were there to ask" },
  "no-defaults": { about: "use your own rules alone" },
  "game-dir": { value: "DIR", about: "the game's folder, for paths" },
  json: { about: "one JSON document on stdout" },
  offline: { about: "make no web request" },
  verbose: { about: "show the stack trace of an error" },
  help: { about: "show help" },
  version: { about: "show the version" },
} as const;

export type FlagName = keyof typeof FLAGS;
export type Flags = { [Name in FlagName]?: (typeof FLAGS)[Name] extends { value: string } ? string : true };

export const EVERY_COMMAND: FlagName[] = ["json", "offline", "verbose", "help", "version"];

interface Command {
  operands: string;
  /** The fewest and most words that may follow it. */
  words: [number, number];
  about: string;
  flags: FlagName[];
}

const ANY = Number.POSITIVE_INFINITY;
const CHANGING: FlagName[] = ["dry-run", "bypass-confirms"];

export const COMMANDS = {
  plan: {
    operands: '"<game>"',
    words: [0, ANY],
    about: "find what is wrong, show a plan, apply what you accept",
    flags: [...CHANGING, "no-agent", "problem", "log", "agent"],
  },
  apply: {
    operands: "FILE|RUN",
    words: [1, 1],
    about: "apply a saved plan, or finish an earlier run",
    flags: CHANGING,
  },
  undo: { operands: "[RUN]", words: [0, 1], about: "take back the last run that changed something", flags: CHANGING },
  history: {
    operands: "[RUN]",
    words: [0, 1],
    about: "past runs, or one run's changes and decisions",
    flags: ["prune"],
  },
  list: { operands: "[QUERY]", words: [0, ANY], about: "games found, with their Proton and launch options", flags: [] },
  doctor: { operands: "", words: [0, 0], about: "this computer's problems, then every game's", flags: [] },
  report: {
    operands: '"<game>"',
    words: [1, ANY],
    about: "a Markdown report to post on a forum",
    flags: ["problem", "log"],
  },
  update: { operands: "", words: [0, 0], about: "download and index ProtonDB's open reports", flags: [] },
  login: { operands: "[PROVIDER]", words: [0, 1], about: "sign in to a model", flags: [] },
  logout: { operands: "[PROVIDER]", words: [0, 1], about: "sign out of a model", flags: [] },
  permissions: {
    operands: "check SURFACE SUBJECT",
    words: [3, 3],
    about: "which rule decides, and what it says",
    flags: ["headless", "no-defaults", "game-dir", "agent"],
  },
  completions: { operands: "bash|zsh|fish", words: [1, 1], about: "print a shell's completion script", flags: [] },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;

export const COMMAND_NAMES = Object.keys(COMMANDS) as CommandName[];

export const takesValue = (flag: FlagName): boolean => "value" in FLAGS[flag];
