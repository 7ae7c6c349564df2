const each = (stem: string, ends: string): string[] => ends.split(" ").map((end) => stem + end);
const range = (stem: string, first: number, last: number): string[] =>
  Array.from({ length: last - first + 1 }, (_, offset) => `${stem}${first + offset}`);

/** These install the same files, and winetricks refuses a second one without --force. Oldest first. */
const MODERN_VC = each("vcrun", "2015 2017 2019 2022 2026");
/** Each replaces the one before it in place. */
const DOTNET_4 = each("dotnet", "40 45 452 46 461 462 471 472 48");

/** The winetricks verbs that a plan may name: runtimes only, never a setting, an application or a shell. */
export const VERBS: ReadonlySet<string> = new Set([
  ...MODERN_VC,
  ...each("vcrun", "6 6sp6 2003 2005 2008 2010 2012 2013"),
  ...each("mfc", "40 42 70 71 80 90 100 110 120 140"),
  ...each("", "msvcirt vb6run ucrtbase2019"),
  ...range("d3dx9_", 24, 43),
  ...each("d3dx", "9 10 10_43 11_42 11_43"),
  ...each("d3dcompiler_", "42 43 46 47"),
  ...DOTNET_4,
  ...each("dotnet", "20 20sp2 35 35sp1"),
  ...range("dotnet", 6, 10),
  ...range("dotnetdesktop", 6, 10),
  ...each("", "dotnetcore3 dotnetcoredesktop3 xna31 xna40"),
  ...each("", "xact xact_x64 xinput faudio openal physx dsound dinput dinput8 directplay directmusic dsdmo"),
  ...each("", "quartz amstream devenum directshow lavfilters wmp9 wmp10 wmp11 l3codecx"),
  ...each("", "corefonts tahoma arial cjkfonts gdiplus riched20 msxml3 msxml4 msxml6 ubisoftconnect"),
]);

const SERIES = [MODERN_VC, DOTNET_4];

/** The verbs among `others` that winetricks will not install beside `verb`. */
export function conflictsOf(verb: string, others: readonly string[]): string[] {
  const series = SERIES.find((verbs) => verbs.includes(verb)) ?? [];
  return others.filter((other) => other !== verb && series.includes(other));
}

/** Whether `installed` holds the verb, or a newer one that contains it. */
export function isProvided(verb: string, installed: readonly string[]): boolean {
  const series = SERIES.find((verbs) => verbs.includes(verb)) ?? [verb];
  return series.slice(series.indexOf(verb)).some((newer) => installed.includes(newer));
}
