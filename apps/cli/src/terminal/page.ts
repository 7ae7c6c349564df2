import type { StepFact } from "@funfa/plan/step-facts";
import { visible, visibleLine } from "@funfa/plan/visible-text";
import { isFancy, widthOf } from "./screen.ts";
import { type Stream, write } from "./write.ts";

const TONES = { strong: 1, faint: 2, bad: 31, good: 32, warn: 33, value: 36 };

export type Tone = keyof typeof TONES;

interface Layout {
  indent?: number;
  /** Goes before the first line; the later ones hang under the text. */
  mark?: string;
  /** Sets the later lines further in, where they would otherwise line up with funfa's own. */
  overhang?: number;
  tone?: Tone | undefined;
  markTone?: Tone;
}

// With the no-break spaces and the letters that draw nothing, all of which could serve as indentation.
const BLANKS = /[\p{Zs}\t\r\n\u115f\u1160\u2800\u3164\uffa0]+/gu;

/** Text for a terminal. Everything added is made visible first, so that nothing shown can drive the terminal. */
export class Page {
  private readonly lines: string[] = [];
  private readonly coloured: boolean;
  readonly width: number;

  constructor(private readonly stream: Stream) {
    this.coloured = isFancy(stream);
    this.width = widthOf(stream);
  }

  private paint(text: string, tone: Tone | undefined): string {
    return this.coloured && tone && text ? `\x1b[${TONES[tone]}m${text}\x1b[0m` : text;
  }

  /** A wrapped paragraph. Its own line breaks become spaces, so that it cannot pose as a line of funfa's. */
  say(text: string, { indent = 0, mark = "", overhang = 0, tone, markTone }: Layout = {}): this {
    const hang = indent + Bun.stringWidth(mark) + overhang;
    const room = Math.max(this.width - hang, 20);
    const flat = visible(text.replace(BLANKS, " ").trim());
    const wrapped = Bun.stringWidth(flat) <= room ? [flat] : Bun.wrapAnsi(flat, room).split("\n");
    for (const [index, line] of wrapped.entries()) {
      const lead = index === 0 ? " ".repeat(indent) + this.paint(mark, markTone ?? tone) : " ".repeat(hang);
      this.lines.push(lead + this.paint(line, tone));
    }
    return this;
  }

  /** One line, shortened to fit: for evidence, never for what the player consents to. */
  clip(text: string, indent: number): this {
    const [line, room] = [visibleLine(text), this.width - indent];
    const fitted = Bun.stringWidth(line) <= room ? line : `${Bun.sliceAnsi(line, 0, room - 3)}...`;
    return this.exact(fitted, indent, "faint");
  }

  /** A value alone on its line, never wrapped or cut, so that it can be copied. */
  exact(value: string, indent = 0, tone: Tone = "value"): this {
    this.lines.push(" ".repeat(indent) + this.paint(visibleLine(value), tone));
    return this;
  }

  verbatim(text: string, indent = 0, toneOf?: (line: string) => Tone | undefined): this {
    for (const line of text.replace(/\r?\n$/, "").split(/\r?\n/)) {
      this.lines.push(" ".repeat(indent) + this.paint(visible(line), toneOf?.(line)));
    }
    return this;
  }

  /** Paragraphs, in which a line indented by four spaces is a value to paste. */
  instructions(text: string, indent: number): this {
    for (const line of text.split(/\r?\n/).filter((each) => each.trim())) {
      if (line.startsWith("    ")) this.exact(line.slice(4), indent + 2);
      else this.say(line, { indent });
    }
    return this;
  }

  facts(facts: readonly StepFact[], indent: number): this {
    for (const { label, value, exact } of facts) {
      const mark = `${visibleLine(label)}: `;
      if (!exact) this.say(value, { indent, mark, markTone: "faint" });
      else this.say(mark, { indent, tone: "faint" }).value(value, indent + 2);
    }
    return this;
  }

  /** A margin marks the lines of a value that has several. */
  private value(value: string, indent: number): this {
    if (!value.includes("\n")) return this.exact(value, indent);
    return this.verbatim(
      value
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
        .map((line) => `| ${line}`)
        .join("\n"),
      indent,
      () => "value",
    );
  }

  gap(): this {
    if (this.lines.length > 0 && this.lines.at(-1) !== "") this.lines.push("");
    return this;
  }

  heading(text: string): this {
    return this.gap().say(text, { tone: "strong" });
  }

  get height(): number {
    return this.lines.length;
  }

  print(): void {
    if (this.lines.length > 0) write(this.stream, `${this.lines.join("\n")}\n`);
  }
}

export const tell = (text: string): void => new Page("stderr").say(text, { tone: "warn" }).print();
