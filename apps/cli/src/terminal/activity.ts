import type { RunEvent } from "@funfa/plan/event";
import { formatBytes, formatDuration } from "@funfa/plan/units";
import { visibleLine } from "@funfa/plan/visible-text";
import { Page, tell } from "./page.ts";
import { isFancy, widthOf } from "./screen.ts";
import { writeStatus } from "./write.ts";

type Progress = Extract<RunEvent, { type: "progress" }>;

const FRAMES = "|/-\\";
const REDRAW_MS = 100;
const PLAIN_PROGRESS_MS = 3000;
const BAR_CELLS = 12;

const ACTIONS = new Map([
  ["load_skill", "Reading up on"],
  ["fetch_page", "Reading"],
  ["web_search", "Searching for"],
  ["bash", "Looking, read-only:"],
  ["submit_plan", "Writing the plan:"],
  ["apply_command", "Repairing:"],
  ["task", "Asking the agent"],
]);

function progressFigures({ doneBytes, totalBytes }: Progress, elapsedMs: number): string {
  const perSecond = elapsedMs > 200 ? (doneBytes / elapsedMs) * 1000 : 0;
  const speed = perSecond > 0 ? `, ${formatBytes(Math.round(perSecond))}/s` : "";
  if (!totalBytes) return `${formatBytes(doneBytes)}${speed}`;
  const share = Math.min(doneBytes / totalBytes, 1);
  const bar = "#".repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, "-");
  const left = perSecond > 0 ? `, ${formatDuration(((1 - share) * totalBytes * 1000) / perSecond)} left` : "";
  return `[${bar}] ${Math.floor(share * 100)}%${speed}${left}`;
}

/** Shows on stderr what funfa is doing: one redrawn line on a terminal, else a plain line now and then. */
class Activity {
  private readonly fancy = isFancy("stderr");
  private status: { text: string; figures: string } | null = null;
  private transfer = { text: "", startedAt: 0, printedAt: 0 };
  private timer: Timer | undefined;
  private frame = 0;

  follow(event: RunEvent): void {
    if (event.type === "stage") this.stage(event.text);
    if (event.type === "progress") this.progress(event);
    if (event.type === "notice") tell(event.text);
    if (event.type === "step_started" && event.step.kind !== "manual") this.stage(`Working on: ${event.step.title}`);
    if (event.type === "agent_action") {
      new Page("stderr").clip(`${ACTIONS.get(event.tool) ?? `${event.tool}:`} ${event.subject}`, 2).print();
    }
  }

  /** Clears the line until the next stage. */
  rest(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.status = null;
    writeStatus("");
  }

  private stage(text: string): void {
    if (this.fancy) this.animate(text, "");
    else new Page("stderr").say(`${text}...`).print();
  }

  private progress(event: Progress): void {
    const now = performance.now();
    if (event.text !== this.transfer.text)
      this.transfer = { text: event.text, startedAt: now, printedAt: -PLAIN_PROGRESS_MS };
    const figures = progressFigures(event, now - this.transfer.startedAt);
    if (this.fancy) this.animate(event.text, ` ${figures}`);
    else if (now - this.transfer.printedAt >= PLAIN_PROGRESS_MS) {
      this.transfer.printedAt = now;
      new Page("stderr").say(`${event.text} ${figures}`).print();
    }
  }

  private animate(text: string, figures: string): void {
    const changed = text !== this.status?.text;
    this.status = { text, figures };
    this.timer ??= setInterval(() => this.draw(), REDRAW_MS).unref();
    if (changed) this.draw();
  }

  private draw(): void {
    if (!this.status) return;
    const { text, figures } = this.status;
    // A line that wraps cannot be redrawn.
    const room = widthOf("stderr") - 3;
    const line = Bun.sliceAnsi(visibleLine(text), 0, Math.max(room - figures.length, 10)) + figures;
    writeStatus(`${FRAMES[this.frame++ % FRAMES.length]} ${Bun.sliceAnsi(line, 0, room)}`);
  }
}

export const activity = new Activity();
