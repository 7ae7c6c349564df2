import type { Dossier } from "./dossier.ts";
import { isPlainProgram, takesTemplate } from "./launch-options/template.ts";
import type { StepOf } from "./step.ts";

const ANTI_CHEAT =
  /start_protected_game|anti-?cheat|battleye|(?:^|[/_ -])(?:eac|be)(?:[_ -]?launcher|service)?(?:[/_ .-])|eac\.exe$/i;
const UNINSTALLER = /(?:^|\/)unins|uninstall|cleanup/i;

export function checkExecutable(
  step: StepOf<"set_executable">,
  { game, folder }: Pick<Dossier, "game" | "folder">,
): string[] {
  const [from = "", to = ""] = [step.from, step.to].map((path) => path.replace(/^\/game\//, ""));
  if (!isPlainProgram(from) || !isPlainProgram(to))
    return ["from and to must be paths inside the game's folder, of letters, digits, blanks and . _ - + , ( ) only."];
  // Games rename their anti-cheat's launcher freely, so in a game that has one any program may be it.
  if (ANTI_CHEAT.test(from) || (folder?.antiCheat.length ?? 0) > 0)
    return ["The game starts through its anti-cheat, and funfa never starts another program in its place."];
  const programs = folder?.programs.map(({ path }) => path) ?? [];
  const absent = [from, to].filter((path) => !programs.includes(path));
  if (absent.length > 0)
    return [`The game's folder has no program ${absent.join(" or ")}. It has: ${programs.join(", ") || "none"}.`];
  if (from === to) return ["from and to are the same program. Leave the step out."];
  if (UNINSTALLER.test(to)) return [`${to} removes files. Name the game's own program or its script extender.`];
  return takesTemplate(game.launchOptions)
    ? []
    : ["The player's launch options have no plain %command% to put the change in front of. Repair them first."];
}
