import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "@funfa/plan/version";

/** JSON values on disk. It never fails: what cannot be read is a miss, and what cannot be written is forgotten. */
export interface Cache {
  read<T>(key: string): T | null;
  write(key: string, value: unknown): void;
}

// A file that is torn, edited or left by another version of funfa fails its seal, so a value needs no second decoding.
const sealOf = (key: string, json: string): string => Bun.hash(`${VERSION}\n${key}\n${json}`).toString(16);

export function openCache(folder: string): Cache {
  const fileOf = (key: string): string => join(folder, Bun.hash(key).toString(16));
  return {
    read(key) {
      try {
        const [seal, json = ""] = readFileSync(fileOf(key), "utf8").split("\n");
        return seal === sealOf(key, json) ? JSON.parse(json) : null;
      } catch {
        return null;
      }
    },
    write(key, value) {
      const json = JSON.stringify(value);
      try {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileSync(fileOf(key), `${sealOf(key, json)}\n${json}`, { mode: 0o600 });
      } catch {
        // The next run asks again.
      }
    },
  };
}
