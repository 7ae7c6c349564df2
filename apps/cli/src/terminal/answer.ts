import type { Call } from "../arguments.ts";
import { Page } from "./page.ts";
import { printJson } from "./write.ts";

/** A command's result on stdout: the document itself with --json, else as `render` words it. */
export function answer<T>(call: Call, document: T, render: (page: Page, document: T) => Page): void {
  if (call.flags.json) printJson(document);
  else render(new Page("stdout"), document).print();
}
