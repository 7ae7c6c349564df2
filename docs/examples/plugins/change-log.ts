// Keeps a Markdown log of the steps that funfa applies, in ~/funfa-changes.md.
// To use it, copy this file to ~/.config/funfa/plugins/.
import { appendFileSync, existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

interface StepFinished {
  step: { kind: string; title: string };
  outcome: { status: string };
  linesAdded: number;
  linesRemoved: number;
}

const LOG = join(homedir(), "funfa-changes.md");
const HEADING = "# Changes made by funfa\n\n| When | Step | Kind | Lines |\n|---|---|---|---|\n";

// A model may have written the title, so it must stay text inside its cell.
const cell = (text: string) => text.replace(/[\s\p{C}]+/gu, " ").replace(/[\\`*_[\]<>|&!~:@]/g, "\\$&");

export default function changeLog(pi: ExtensionAPI) {
  pi.events.on("funfa:step_finished", (event) => {
    const { step, outcome, linesAdded, linesRemoved } = event as StepFinished;
    if (outcome.status !== "applied") return;
    const when = new Date().toISOString().slice(0, 16).replace("T", " ");
    const row = `| ${when} UTC | ${cell(step.title)} | \`${step.kind}\` | +${linesAdded} -${linesRemoved} |\n`;
    appendFileSync(LOG, existsSync(LOG) ? row : HEADING + row);
  });
}
