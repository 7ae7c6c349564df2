import { join } from "node:path";
import { FunfaError } from "@funfa/plan/error";
import type { Executor } from "../executor.ts";
import { dataOf, escaped, keyIn, readRegistry, writeRegistry } from "../formats/registry.ts";
import { attempt, refuseRunning } from "../workbench.ts";
import { prefixOf } from "./prefix.ts";

const HIVES = new Map([
  ["HKCU", "user.reg"],
  ["HKEY_CURRENT_USER", "user.reg"],
  ["HKLM", "system.reg"],
  ["HKEY_LOCAL_MACHINE", "system.reg"],
]);

/** A game's own text or binary value may be a login, so history does not show what it was. */
function shownBefore(key: string, data: string | undefined): string {
  if (data === undefined) return "not set";
  return data.startsWith("dword:") || /^software\\wine(\\|$)/i.test(key)
    ? data.replace(/^"|"$/g, "")
    : "an earlier value";
}

export const setRegistry: Executor<"set_registry"> = (step, workshop, changes) =>
  attempt("change the game's Windows settings", () => {
    const [hive = "", ...parts] = step.key.split("\\").filter(Boolean);
    const file = HIVES.get(hive.toUpperCase());
    if (!file || parts.length === 0) throw new FunfaError("refused", `${step.key} is not a key under HKCU or HKLM.`);
    // While anything runs in the prefix, Wine holds the registry in memory and writes it back over this change.
    refuseRunning(workshop, workshop.game);
    const path = join(prefixOf(workshop.game), file);
    const registry = readRegistry(path);
    const { values } = keyIn(registry, escaped(parts.join("\\"), "[]"));
    const name = step.name === "" ? "@" : `"${escaped(step.name, '"')}"`;
    const data = /^dword:[\da-f]{8}$/i.test(step.value) ? step.value.toLowerCase() : `"${escaped(step.value, '"')}"`;
    const id = name.toLowerCase();
    const old = values.get(id);
    if (dataOf(id, old) === data) return { status: "applied", detail: "It was already set." };
    values.set(id, `${old?.slice(0, name.length) ?? name}=${data}\n`);
    const view = {
      subject: `${step.key}\\${step.name}`,
      before: shownBefore(parts.join("\\"), dataOf(id, old)),
      after: step.value,
    };
    changes.writeFile(path, writeRegistry(registry), { keys: "registry", view });
    return { status: "applied" };
  });
