import { type ErrorCode, FunfaError, messageOf } from "@funfa/plan/error";
import { launcherName } from "@funfa/run/game-names";
import { Page } from "./terminal/page.ts";
import { printJson } from "./terminal/write.ts";

const EXIT_CODES: Partial<Record<ErrorCode, number>> = {
  usage: 2,
  config: 2,
  no_match: 2,
  ambiguous: 2,
  refused: 3,
  cancelled: 130,
};

const asFailure = (thrown: unknown): FunfaError =>
  thrown instanceof FunfaError
    ? thrown
    : new FunfaError("failed", `Something went wrong that funfa did not foresee: ${messageOf(thrown)}`, {
        next: "Run it again with --verbose to see where, and report that.",
        cause: thrown,
      });

/** Takes the raw arguments, as it may be their parsing that failed. Gives the exit code. */
export function reportFailure(thrown: unknown, args: string[]): number {
  const error = asFailure(thrown);
  const { code, message, next, candidates } = error;
  if (args.includes("--json")) printJson({ error: { code, message, next, candidates } });

  const page = new Page("stderr");
  page.say(message, { tone: "bad" });
  for (const game of candidates ?? []) {
    page.say(`${game.name} (${launcherName(game)}, id ${game.id})`, {
      indent: 2,
    });
  }
  if (next) page.say(next);
  if (args.includes("--verbose")) page.verbatim(Bun.inspect(error.cause ?? error));
  page.print();
  return EXIT_CODES[code] ?? 1;
}
