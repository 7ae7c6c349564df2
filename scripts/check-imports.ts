// Fails when a package imports one that the architecture forbids, or the lock file names a registry.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const MAY_IMPORT: Record<string, string[]> = {
  "packages/plan": [],
  "packages/diagnose": ["plan"],
  "packages/files": ["plan"],
  "packages/probe": ["plan", "files"],
  "packages/launchers": ["plan", "files"],
  "packages/gate": ["plan", "files"],
  "packages/web": ["plan", "files", "gate"],
  "packages/apply": ["plan", "files", "probe", "launchers", "gate", "web"],
  "packages/agent": ["plan", "files", "gate", "web"],
  "packages/run": ["plan", "files", "diagnose", "probe", "launchers", "gate", "web", "apply", "agent"],
  "apps/cli": ["run", "plan", "gate"],
};
const PURE = new Set(["packages/plan", "packages/diagnose"]);
const DOES_IO = /^(effect|bun|node:(?!path$))/;

function fault(place: string, file: string, target: string): string | null {
  const allowed = MAY_IMPORT[place];
  if (!allowed) return "its package has no entry in scripts/check-imports.ts";
  const [, workspace] = /^@funfa\/([^/]+)/.exec(target) ?? [];
  if (workspace && !allowed.includes(workspace)) return `${place} may not import ${workspace}`;
  if (PURE.has(place) && DOES_IO.test(target)) return `${place} is pure`;
  const reached = target.startsWith(".") ? join(dirname(file), target) : "";
  const leaves = /^(apps|packages)\//.test(reached) && !reached.startsWith(`${place}/src/`);
  return leaves ? "a relative import leaves the package's source" : null;
}

const root = process.argv[2] ?? join(import.meta.dir, "..");
const faults = readFileSync(join(root, "bun.lock"), "utf8").includes("://") ? ["bun.lock holds a URL"] : [];
for (const file of new Bun.Glob("{apps,packages}/*/src/**/*.ts").scanSync(root)) {
  // A transpiler's scan would drop type-only imports, which count too.
  const imports = readFileSync(join(root, file), "utf8").matchAll(/\b(?:from|import|require)\s*\(?\s*"([^"\s]+)"/g);
  for (const [, target = ""] of imports) {
    const why = fault(file.split("/", 2).join("/"), file, target);
    if (why) faults.push(`${file} imports ${target}: ${why}`);
  }
}
for (const line of faults) console.error(line);
process.exit(faults.length ? 1 : 0);
