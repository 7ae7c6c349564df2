import type { Dossier } from "./dossier.ts";
import { isPlainProgram, takesTemplate } from "./launch-options/template.ts";
import { whyNotAGame } from "./not-a-game.ts";
import type { StepOf } from "./step.ts";

const ANTI_CHEAT =
  /start_protected_game|anti-?cheat|battleye|(?:^|[/_ -])(?:eac|be)(?:[_ -]?launcher|service)?(?:[/_ .-])|eac\.exe$/i;

type Installed = Pick<Dossier, "game" | "folder">;

const programsOf = (folder: Dossier["folder"]): string[] => folder?.programs.map(({ path }) => path) ?? [];

/** A program's path from the game's folder, spelt as on disk: the template matches letter for letter. */
export function programPath(path: string, { game, folder }: Installed): string {
  const start = ["/game", ".", game.folder].find((base) => base && path.startsWith(`${base}/`));
  const inside = start ? path.slice(start.length + 1) : path;
  const alike = programsOf(folder).filter((program) => program.toLowerCase() === inside.toLowerCase());
  return alike.includes(inside) ? inside : (alike[0] ?? inside);
}

/** For a step whose paths went through `programPath`. */
export function checkExecutable({ from, to }: StepOf<"set_executable">, { game, folder }: Installed): string[] {
  if (!isPlainProgram(from) || !isPlainProgram(to))
    return ["from and to must be paths inside the game's folder, of letters, digits, blanks and . _ - + , ( ) only."];
  // Games rename their anti-cheat's launcher freely, so in a game that has one any program may be it.
  if (ANTI_CHEAT.test(from) || (folder?.antiCheat.length ?? 0) > 0)
    return ["The game starts through its anti-cheat, and funfa never starts another program in its place."];
  const programs = programsOf(folder);
  const absent = [from, to].filter((path) => !programs.includes(path));
  if (absent.length > 0)
    return [
      `The game has no program ${absent.join(" or ")} that funfa can start. It found: ${programs.join(", ") || "none"}.`,
    ];
  if (from === to) return ["from and to are the same program. Leave the step out."];
  const danger = whyNotAGame(to);
  if (danger) return [`${to} ${danger}. Name the game's own program or its script extender.`];
  return takesTemplate(game.launchOptions)
    ? []
    : ["The player's launch options have no plain %command% to put the change in front of. Repair them first."];
}
