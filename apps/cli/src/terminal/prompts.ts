import { createInterface } from "node:readline/promises";
import * as clack from "@clack/prompts";
import { FunfaError } from "@funfa/plan/error";
import { visibleLine } from "@funfa/plan/visible-text";
import type { Choice } from "@funfa/run/player";
import { activity } from "./activity.ts";
import { Page } from "./page.ts";
import { isDumb, USUAL_SIZE } from "./screen.ts";

export interface ChoiceOptions<T> {
  signal?: AbortSignal | undefined;
  /** Turns the menu into a list to type at. */
  search?: ((typed: string) => Choice<T>[]) | undefined;
}

const ROWS = 12;
const CTRL_D = "\x04";

const cancelled = (): FunfaError => new FunfaError("cancelled", "Stopped.");

async function answered<T>(
  question: string,
  signal: AbortSignal | undefined,
  prompt: (common: clack.CommonOptions & { message: string }) => Promise<T | typeof clack.CANCEL_SYMBOL>,
): Promise<T> {
  const { stdin, stderr: output } = process;
  // A terminal with no size, such as a serial line, would get one letter to a row.
  output.columns ||= USUAL_SIZE.columns;
  output.rows ||= USUAL_SIZE.rows;
  // At the end of input clack neither answers nor cancels.
  const ended = new AbortController();
  const end = (): void => ended.abort();
  const onKey = (typed: string | undefined): void => (typed === CTRL_D ? end() : undefined);
  stdin.on("keypress", onKey).on("end", end);
  const either = signal ? AbortSignal.any([signal, ended.signal]) : ended.signal;
  const answer = await prompt({ message: visibleLine(question), output, signal: either });
  stdin.off("keypress", onKey).off("end", end);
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

/** Each prompt rejects with a `cancelled` error on Ctrl-C, Ctrl-D or Escape. The first choice is the default. */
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
  const picked = await answered<Choice<T>>(question, signal, (common) =>
    search
      ? clack.autocomplete<Choice<T>>({
          ...common,
          maxItems: ROWS,
          placeholder: "type to search, or use the arrow keys",
          options() {
            return (this.userInput.trim() ? search(this.userInput) : choices).map(optionOf);
          },
          filter: () => true,
          validate: (choice) => (choice ? undefined : "Nothing matches that."),
        })
      : clack.select<Choice<T>>({ ...common, maxItems: ROWS, options: choices.map(optionOf) }),
  );
  return picked.value;
}

export async function askText(
  question: string,
  { secret = false, signal }: { secret?: boolean; signal?: AbortSignal } = {},
): Promise<string> {
  activity.rest();
  if (isDumb() && !secret) return readLine(question, signal);
  return (await answered<string>(question, signal, secret ? clack.password : clack.text)) ?? "";
}
