import type { Environment } from "./places.ts";

export interface Private {
  home: string;
  /** Login, Steam account and profile names, and account ids. */
  accounts: readonly string[];
  secrets: readonly string[];
}

const SECRET = "<secret>";
const USER = "<user>";
const STEAM_ID = "<steam-id>";
const EMAIL = "<email>";
const STEAM_ID_BASE = 76561197960265728n;
const SHORTEST_SECRET = 8;

/** Names that identify nobody and that logs and advice are full of. They go only where they stand as a name. */
const ORDINARY_NAMES = new Set(
  `deck steamdeck steam steamos steamuser player gamer game games gaming user admin root guest default linux wine proton
  windows home test runner ubuntu debian fedora arch bazzite nvidia amd intel desktop pc me the`.split(/\s+/),
);

const SLASH = String.raw`(?:/|\\{1,8})`;
const WORD_START = String.raw`(?<![\p{L}\p{N}])`;
const WORD_END = String.raw`(?![\p{L}\p{N}])`;
const FOLDER_NAME = String.raw`[^\s/\\"'\x60:;,<>()[\]]{1,64}`;
// Not in the middle of a relative path or a URL, where "home" and "media" are ordinary folders.
const ROOT = String.raw`(?<![\w.~-])${SLASH}`;
const USER_FOLDER = new RegExp(
  `(${ROOT}(?:(?:var${SLASH})?home|(?:run${SLASH})?media|Users)${SLASH})(?!mmcblk|steamuser|Public)${FOLDER_NAME}`,
  "g",
);

const SHAPES: [RegExp, string][] = [
  [/-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\w\s+/=\\]*(?:-----END [A-Z ]{0,30}PRIVATE KEY-----)?/g, SECRET],
  [/(?<![\w-])(?:sk-|gh[pousr]_|github_pat_|hf_|xox[abprs]-|AIza|glpat-|gsk_|xai-)[\w-]{16,}/g, SECRET],
  [/(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g, SECRET],
  [/\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g, SECRET],
  [/\b(Bearer )[\w.~+/=-]{12,}/g, `$1${SECRET}`],
  [/(:\/\/)[^\s/:@]{1,100}:[^\s/@]{1,200}@/g, `$1${SECRET}@`],
  [
    /((?:password|passwd|secret|token|ticket|api[_-]?key)(?:=\\?["']?|\\?": ?\\?"|"\s{1,8}"))[^\s"'&\\]+/gi,
    `$1${SECRET}`,
  ],
  [/\b((?:password|passwd|api[_-]?key): )[^\s"']+/gi, `$1${SECRET}`],
  [/(?<![\w.+-])[\w.+-]{1,64}@(?!\dx\.)(?:[a-z\d-]{1,63}\.){1,6}(?!dll|exe|service)[a-z]{2,12}\b/gi, EMAIL],
  [/(\s--?(?:password|token|api-?key) )[^\s"']+/gi, `$1${SECRET}`],
  [/(-epicuser(?:name|id)=)(?:"[^"\n]{1,64}"|[^\s"']+)/gi, `$1${USER}`],
  [/(?<!\d)7656(?:119|120)\d{10}(?!\d)|\[U:1:\d{1,10}\]|\bSTEAM_[0-5]:[01]:\d{1,10}/g, STEAM_ID],
  [/(userdata(?:\/|\\{1,8}))\d{2,10}(?!\d)/gi, `$1${STEAM_ID}`],
];

/** Longest first, so that a name that holds another goes whole. */
const anyOf = (texts: readonly string[]): string =>
  texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => RegExp.escape(text))
    .join("|");

const withAccountId = (name: string): string[] =>
  /^7656\d{13}$/.test(name) ? [name, String(BigInt(name) - STEAM_ID_BASE)] : [name];

function homeRules(home: string): [RegExp, string][] {
  const parts = home.split("/").filter(Boolean);
  if (parts.length === 0) return [];
  const path = parts.map((part) => RegExp.escape(part)).join(SLASH);
  const start = parts.length === 1 ? ROOT : SLASH;
  return [[new RegExp(`(?:\\bZ:${SLASH}|${start})(?:var${SLASH})?${path}(?![\\p{L}\\p{N}_-])`, "giu"), "~"]];
}

function nameRules(names: readonly string[]): [RegExp, string][] {
  const isOrdinary = (name: string): boolean =>
    ORDINARY_NAMES.has(name.toLowerCase()) || /^(.{1,2}|\d{1,4})$/.test(name);
  const [ordinary, telling] = [names.filter(isOrdinary), names.filter((name) => !isOrdinary(name))];
  const label = String.raw`\b(?:user|username|logname|login|account|accountname|personaname)["']?(?:[=:]\s{0,8}["']?|\s{1,8}")`;
  const rules: [RegExp, string][] = [];
  if (telling.length > 0) rules.push([new RegExp(`${WORD_START}(?:${anyOf(telling)})${WORD_END}`, "giu"), USER]);
  if (ordinary.length > 0) rules.push([new RegExp(`(${label})(?:${anyOf(ordinary)})${WORD_END}`, "giu"), `$1${USER}`]);
  return rules;
}

/** Removes what identifies the player, or lets someone act as them, from text that will leave the machine. */
export function makeScrubber({ home, accounts, secrets }: Private): (text: string) => string {
  const spellings = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]);
  const rules: [RegExp, string][] = [
    ...(spellings.length > 0 ? [[new RegExp(anyOf(spellings), "g"), SECRET] as [RegExp, string]] : []),
    ...SHAPES,
    ...homeRules(home),
    [USER_FOLDER, `$1${USER}`],
    ...nameRules(accounts.filter((name) => name.trim()).flatMap(withAccountId)),
  ];
  return (text) => rules.reduce((scrubbed, [pattern, mark]) => scrubbed.replace(pattern, mark), text);
}

/** Whether a text holds a mark that the scrubber left, and so is not the real value. */
export const hasPlaceholder = (text: string): boolean =>
  [SECRET, USER, STEAM_ID, EMAIL].some((mark) => text.includes(mark));

const SECRET_NAME = /(?:^|_)(?:KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|PASS|CREDENTIALS?|PAT)(?:_|$)/i;
const NAMES_A_PLACE = /_(?:FILE|PATH|DIR)$/i;

/** The values of the variables that are named like secrets. */
export const secretsIn = (env: Environment): string[] =>
  Object.entries(env).flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && !NAMES_A_PLACE.test(name) && value.length >= SHORTEST_SECRET ? [value] : [],
  );
