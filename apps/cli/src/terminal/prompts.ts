import { createInterface } from "node:readline/promises";
import * as clack from "@clack/prompts";
import { FunfaError } from "@funfa/plan/error";
import { visibleLine } from "@funfa/plan/visible-text";
import type { Choice } from "@funfa/run/player";
import { activity } from "./activity.ts";
import { Page } from "./page.ts";
import { isDumb } from "./screen.ts";

export interface ChoiceOptions<T> {
  signal?: AbortSignal | undefined;
  /** Turns the menu into a list to type at. */
  search?: ((typed: string) => Choice<T>[]) | undefined;
}

const ROWS = 12;

export const cancelled = (): FunfaError => new FunfaError("cancelled", "Stopped.");

function answered<T>(answer: T | typeof clack.CANCEL_SYMBOL): T {
  if (clack.isCancel(answer)) throw cancelled();
  return answer;
}

/** A dumb terminal cannot redraw a menu, so it reads a line. */
async function readLine(prompt: string, signal: AbortSignal | undefined): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const closed = new Promise<never>((_, reject) => lines.once("close", () => reject(cancelled())));
  return Promise.race([lines.question(`${visibleLine(prompt)} `, { signal }), closed]).finally(() => lines.close());
}

async function chooseByNumber<T>(question: string, choices: Choice<T>[], signal: AbortSignal | undefined): Promise<T> {
  const page = new Page("stderr").say(question);
  for (const [index, { label }] of choices.entries()) page.say(label, { indent: 2, mark: `${index + 1}. ` });
  page.print();
  for (;;) {
    const choice = choices[Number((await readLine("Number [1]:", signal)).trim() || 1) - 1];
    if (choice) return choice.value;
  }
}

/** Each prompt rejects with a `cancelled` error on Ctrl-C or Escape. The first choice is the default. */
export async function choose<T>(
  question: string,
  choices: Choice<T>[],
  { signal, search }: ChoiceOptions<T> = {},
): Promise<T> {
  activity.rest();
  if (isDumb()) return chooseByNumber(question, choices, signal);
  const optionOf = (choice: Choice<T>) => ({
    value: choice,
    label: visibleLine(choice.label),
    hint: choice.hint && visibleLine(choice.hint),
  });
  const common = { message: visibleLine(question), maxItems: ROWS, output: process.stderr, signal };
  if (!search) return answered(await clack.select<Choice<T>>({ ...common, options: choices.map(optionOf) })).value;
  const picked = await clack.autocomplete<Choice<T>>({
    ...common,
    placeholder: "type to search, or use the arrow keys",
    options() {
      return (this.userInput.trim() ? search(this.userInput) : choices).map(optionOf);
    },
    filter: () => true,
    validate: (choice) => (choice ? undefined : "Nothing matches that."),
  });
  return answered(picked).value;
}

export async function askText(
  question: string,
  { secret = false, signal }: { secret?: boolean; signal?: AbortSignal } = {},
): Promise<string> {
  activity.rest();
  if (isDumb() && !secret) return readLine(question, signal);
  const prompt = secret ? clack.password : clack.text;
  return answered(await prompt({ message: visibleLine(question), output: process.stderr, signal })) ?? "";
}
