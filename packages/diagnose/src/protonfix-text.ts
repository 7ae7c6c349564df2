/** One `util.name(…)` call whose arguments are all literals or dotted names. */
export interface Call {
  name: string;
  args: string[];
}

export interface ProtonfixText {
  /** Its docstrings, which say what it is for. */
  notes: string[];
  calls: Call[];
  /** It does nothing but these calls, and makes them on every launch. */
  plain: boolean;
}

const LONGEST = 65536;
const TOKEN = /"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"\\\n]*"|'[^'\\\n]*'|#[^\n]*|\r?\n[ \t]*|[ \t]+|[\w.]+|[^"']/gy;

interface Statement {
  indent: number;
  tokens: string[];
}

/** Python's logical lines. Reading stops at a string that this does not follow, such as one with an escape. */
function statementsOf(python: string): { statements: Statement[]; whole: boolean } {
  const statements: Statement[] = [{ indent: 0, tokens: [] }];
  let [depth, length] = [0, 0];
  for (const [token] of python.slice(0, LONGEST).matchAll(TOKEN)) {
    length += token.length;
    if (/^\r?\n/.test(token) && depth === 0)
      statements.push({ indent: token.length - token.indexOf("\n") - 1, tokens: [] });
    if (/^[\s#]/.test(token)) continue;
    depth += "([{".includes(token) ? 1 : ")]}".includes(token) ? -1 : 0;
    statements.at(-1)?.tokens.push(token);
  }
  return { statements: statements.filter(({ tokens }) => tokens.length > 0), whole: length === python.length };
}

const isString = (token: string): boolean => /^["']/.test(token);
const unquote = (token: string): string => (/^(?:"""|''')/.test(token) ? token.slice(3, -3) : token.slice(1, -1));

function callIn([callee = "", open, ...rest]: string[]): Call | null {
  if (!callee.startsWith("util.") || open !== "(" || rest.pop() !== ")") return null;
  const isLiteral = (token: string): boolean =>
    isString(token) || /^(?:\d+|(?:util\.)?OverrideOrder\.\w+)$/.test(token);
  if (!rest.every((token, index) => (index % 2 === 0 ? isLiteral(token) : token === ","))) return null;
  const args = rest.filter((token) => token !== ",").map((token) => (isString(token) ? unquote(token) : token));
  return { name: callee.slice("util.".length), args };
}

/** Reads a fix of umu-protonfixes without running it. */
export function readProtonfix(python: string): ProtonfixText {
  const { statements, whole } = statementsOf(python);
  const fix: ProtonfixText = { notes: [], calls: [], plain: whole };
  let bodyIndent: number | null = null;
  let inEntry = false;
  for (const { indent, tokens } of statements) {
    const [first = "", second = ""] = tokens;
    if (indent === 0) [inEntry, bodyIndent] = [first === "def" && /^(?:main|early)(?:_with_id)?$/.test(second), null];
    else bodyIndent ??= indent;
    const call = inEntry && indent === bodyIndent ? callIn(tokens) : null;
    if (tokens.length === 1 && isString(first)) fix.notes.push(unquote(first).replace(/\s+/g, " ").trim());
    else if (call) fix.calls.push(call);
    else if (indent > 0 || !(first === "import" || first === "from" || (inEntry && tokens.at(-1) === ":")))
      fix.plain = false;
  }
  return fix;
}

const SWITCHES = new Map([
  ["disable_esync", "PROTON_NO_ESYNC"],
  ["disable_fsync", "PROTON_NO_FSYNC"],
  ["disable_nvapi", "PROTON_DISABLE_NVAPI"],
]);

/** The variable that a call sets, if that is all it does. */
export function variableOf({ name, args: [variable, value] }: Call): [string, string] | null {
  const switched = SWITCHES.get(name);
  if (switched) return [switched, "1"];
  return name === "set_environment" && variable && value !== undefined ? [variable, value] : null;
}
