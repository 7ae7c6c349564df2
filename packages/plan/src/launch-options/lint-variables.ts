import { compareVersions } from "../resolve-tool.ts";
import { removeWords, replaceWord } from "./edit.ts";
import { type LintContext, lackedVendor, lacksHdr, type OptionIssue } from "./issue.ts";
import { movedToFront } from "./mend.ts";
import { dllOverrides, type LaunchOptions, type Variable } from "./parse.ts";
import { type KnownVariable, VARIABLES } from "./variables.ts";
import { quoted } from "./words.ts";

type Remark = Pick<OptionIssue, "id" | "message"> & Partial<OptionIssue>;

/** A name that a tool's scripts lack may still be read by its Wine, so only the table can say no. */
function isRead(name: string, { builds }: KnownVariable, { tool, variablesRead }: LintContext): boolean {
  if (!builds || !tool || variablesRead?.includes(name) || tool.family === "other") return true;
  if (tool.family === "wine") return !name.startsWith("PROTON");
  const span = builds[tool.family] ?? (tool.family === "proton-cachyos" ? builds["GE-Proton"] : undefined);
  if (!span) return false;
  const [from, until] = span;
  if (!tool.version || tool.family === "proton-cachyos") return !until;
  return compareVersions(tool.version, from) >= 0 && (!until || compareVersions(tool.version, until) < 0);
}

function whoReads({ builds = {} }: KnownVariable): string {
  const [from, until] = builds.valve ?? builds["GE-Proton"] ?? [];
  if (until) return `Since Proton ${until[0]} it is on unasked`;
  if (!from) return "It needs proton-cachyos";
  if (builds.valve) return `It needs Proton ${from[0]} or newer`;
  return from[0] === 0 ? "It needs GE-Proton" : `It needs GE-Proton${from.join("-")} or newer`;
}

function whyInert(
  { name, value, word }: Variable,
  known: KnownVariable,
  text: string,
  context: LintContext,
): Remark | null {
  const { obsolete, deadItems = [] } = known;
  const inert = (id: string, why: string): Remark => ({ id, message: `${name} does nothing here: ${why}.` });
  if (obsolete && !context.variablesRead?.includes(name)) {
    const { reason, replacement } = obsolete;
    if (!replacement) return inert("obsolete", reason);
    const repaired = replaceWord(text, word, replacement + word.raw.slice(name.length));
    return { ...inert("obsolete", `${reason}. Use ${replacement}`), repaired };
  }
  if (known.windowsOnly && context.build === "native")
    return inert("native-build", "the game's Linux version runs, and this is for its Windows version, under Proton");
  const vendor = lackedVendor(known.vendors, context.machine);
  if (vendor) return inert("other-vendor", `it is for ${vendor} graphics cards, and this machine has none`);
  if (!isRead(name, known, context))
    return inert("not-read", `${context.tool?.displayName} does not read it. ${whoReads(known)}`);
  if (value === known.byDefault && context.tool?.family !== "wine") return inert("already-default", "it is on unasked");
  const items = value.split(/[,;]/);
  const [dead, alive] = [
    items.filter((item) => deadItems.includes(item)),
    items.filter((item) => !deadItems.includes(item)),
  ];
  if (dead.length === 0) return null;
  const message = `${dead.join(", ")} in ${name} no longer does anything.`;
  if (alive.length === 0) return { id: "obsolete", message };
  return { id: "obsolete", message, repaired: replaceWord(text, word, `${name}=${quoted(alive.join(","))}`) };
}

function whyWrongDisplay(
  { name, value }: Variable,
  { display }: KnownVariable,
  { machine }: LintContext,
): Remark | null {
  if (!display || value === "0") return null;
  const session = (message: string): Remark => ({ id: "wrong-session", message });
  if (display === "hdr" && lacksHdr(machine))
    return { id: "hdr-without-display", message: `${name} does nothing, as no screen here shows HDR.` };
  if (machine.session === "gaming-mode" && (display === "wayland" || name === "ENABLE_HDR_WSI"))
    return session(
      `${name} is for a desktop. Gaming Mode handles the picture and HDR itself, and this gets in its way.`,
    );
  if (machine.session === "x11") return session(`${name} needs a Wayland desktop, and this one uses X11.`);
  if (display !== "wayland") return null;
  const message = `${name} can stop Steam Input and Steam's overlay from working in the game.`;
  return { id: "wayland-input", message, caution: true, repaired: null };
}

function whyRisky({ name, value }: Variable, known: KnownVariable, { machine }: LintContext): Remark | null {
  const overrides = name === "WINEDLLOVERRIDES" ? [...dllOverrides(value)] : [];
  const xinput = overrides.find(([dll, order]) => dll.startsWith("xinput") && order.startsWith("n"))?.[0];
  if (xinput) {
    const message = `Overriding ${xinput} can cost you the controller. If it stops working, give the mod's file another name that the mod supports, such as dinput8.dll.`;
    return { id: "xinput-override", message, caution: true, repaired: null };
  }
  const filter = name.endsWith("_FILTER_DEVICE_NAME") ? value : "";
  const wanted = /nvidia|geforce|\b[rg]tx\b/i.test(filter)
    ? "nvidia"
    : /\bamd\b|radeon|radv/i.test(filter)
      ? "amd"
      : null;
  const vendor = wanted && lackedVendor([wanted], machine);
  if (vendor) {
    const message = `${name} lets the game use only an ${vendor} graphics card, and this machine has none.`;
    return { id: "device-filter", severity: "problem", message };
  }
  if (known.runsCode || known.value.accepts(value) || !/^(?:true|yes|on|false|no|off)$/i.test(value)) return null;
  return { id: "wrong-value", message: `${name} takes ${known.value.takes}.`, repaired: null };
}

function whyUnknown({ name }: Variable, { variablesRead }: LintContext): Remark | null {
  if (variablesRead?.includes(name)) return null;
  const meant = [...VARIABLES.keys()].find((known) => known.toLowerCase() === name.toLowerCase());
  const message = `funfa does not know ${name}${meant ? ` (letter case counts: ${meant} exists)` : ""}, and leaves it as it is.`;
  return { id: "unknown-variable", message, caution: true, repaired: null };
}

/** gamemoderun and mangohud happen to pass a variable on. Other wrappers do not, so the habit is worth a hint. */
function whyLate({ name, word }: Variable, { text, wrappers: [first] }: LaunchOptions): Remark | null {
  if (!first || word.start < first.start || text.slice(0, word.start).includes("env ")) return null;
  const message = `${name} stands after a program's name, which works with few programs. It belongs in front.`;
  return { id: "late-variable", message, repaired: movedToFront(text, [word]) };
}

export function lintVariables(options: LaunchOptions, context: LintContext): OptionIssue[] {
  const { text, variables } = options;
  const ownsDisplay = options.wrappers.some(({ raw }) => raw === "gamescope");
  return variables.flatMap((variable): OptionIssue[] => {
    const { name, value, word } = variable;
    const known = VARIABLES.get(name);
    const last = variables.findLast((other) => other.name === name);
    const overruled: Remark | null =
      last?.value === value || text.includes("$")
        ? null
        : { id: "overruled", message: `${name} is set twice, and only the last one counts.` };
    const remark =
      overruled ??
      (known
        ? (whyInert(variable, known, text, context) ??
          (ownsDisplay ? null : whyWrongDisplay(variable, known, context)) ??
          whyRisky(variable, known, context))
        : whyUnknown(variable, context));
    return [remark, whyLate(variable, options)].flatMap((found) =>
      found ? { severity: "hint", subject: word.raw, repaired: removeWords(text, [word]), ...found } : [],
    );
  });
}
