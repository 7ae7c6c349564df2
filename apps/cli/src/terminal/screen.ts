import { isatty } from "node:tty";
import { DESCRIPTORS, type Stream } from "./write.ts";

const WIDEST = 100;

export const USUAL_SIZE = { columns: 80, rows: 24 };

export const isTerminal = (stream: Stream): boolean => isatty(DESCRIPTORS[stream]);

/** Questions are read from stdin and drawn on stderr. */
export const personIsThere = (): boolean => isatty(0) && isTerminal("stderr");

export const isDumb = (): boolean => process.env.TERM === "dumb";

/** Whether colour and redrawing are welcome. */
export const isFancy = (stream: Stream): boolean => isTerminal(stream) && !isDumb() && !process.env.NO_COLOR;

export const widthOf = (stream: Stream): number =>
  Math.min((isTerminal(stream) && process[stream].columns) || USUAL_SIZE.columns, WIDEST);

export const screenRows = (): number => process.stderr.rows || USUAL_SIZE.rows;
