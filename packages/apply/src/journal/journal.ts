import { closeSync, fsyncSync, ftruncateSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { explain } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { flush } from "../disk/flush.ts";
import type { Line } from "./format.ts";
import { activeFolder, gameFolder, journalFile, makePrivateFolder, runFolder, runsFolder } from "./layout.ts";
import { readJournal, readStory } from "./read.ts";
import { addLine, isUnfinished, type Story } from "./story.ts";

export interface Journal {
  story: Story;
  /** The run's folder under funfa's state. */
  folder: string;
  /** On the disk when it returns. */
  write(lines: Line[]): void;
  close(): void;
}

/** Opens a recorded run for writing. The caller holds the lock. */
export function openJournal(places: Places, run: string): Journal {
  const path = journalFile(places, run);
  const folder = runFolder(places, run);
  const opened = readJournal(places, run);
  const story = opened?.story ?? readStory(places, run);
  const active = join(activeFolder(places), run);
  let length = opened?.bytes ?? 0;
  let file: number;
  try {
    const markers = [active, join(gameFolder(places, story.game.id), run)];
    for (const marker of markers) {
      makePrivateFolder(dirname(marker));
      writeFileSync(marker, "", { mode: 0o600 });
    }
    file = openSync(path, "r+");
    ftruncateSync(file, length);
    flush([...markers.map((marker) => dirname(marker)), folder, runsFolder(places), places.state]);
  } catch (cause) {
    throw explain(cause, `open ${path}`);
  }

  const write = (lines: Line[]): void => {
    const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    try {
      for (let done = 0; done < bytes.length; )
        done += writeSync(file, bytes, done, bytes.length - done, length + done);
      fsyncSync(file);
    } catch (cause) {
      ftruncateSync(file, length);
      throw explain(cause, `write to ${path}`);
    }
    length += bytes.length;
    for (const line of lines) addLine(story, line);
  };

  return {
    story,
    folder,
    write,
    close: () => {
      closeSync(file);
      if (!isUnfinished(story)) rmSync(active, { force: true });
    },
  };
}
