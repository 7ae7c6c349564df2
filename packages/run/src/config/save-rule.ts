import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "@funfa/gate/replace-file";
import type { PermissionRule } from "@funfa/plan/config";
import { explain } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { CONFIG_FILE } from "./defaults.ts";
import { readBytes } from "./tree.ts";

/** Adds a rule to config.jsonc, keeping its comments, its line endings and, where it is a link, the link. */
export async function saveRule(places: Places, rule: PermissionRule): Promise<void> {
  const { insertRule } = await import("./insert-rule.ts");
  const file = join(places.config, CONFIG_FILE);
  try {
    // A file that would not come back byte for byte is left alone.
    const old = existsSync(file)
      ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readBytes(file))
      : "";
    const mark = old.startsWith("\uFEFF") ? "\uFEFF" : "";
    const text = mark + insertRule(old.slice(mark.length), file, rule);
    mkdirSync(places.config, { recursive: true });
    replaceFile(file, text);
  } catch (cause) {
    throw explain(cause, `add a rule to ${file}`, "config");
  }
}
