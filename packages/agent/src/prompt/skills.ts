import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { explain, FunfaError, messageOf } from "@funfa/plan/error";
import { splitFrontmatter } from "@funfa/plan/frontmatter";
import type { Places } from "@funfa/plan/places";
import { formatBytes } from "@funfa/plan/units";
import { BUNDLED_SKILLS } from "./bundled-skills.ts";

export interface Skill {
  name: string;
  description: string;
  body: string;
}

/** Their bodies stand in the system prompt. */
export const ALWAYS_LOADED = ["funfa", "plan"];

const MOST_BYTES = 256 * 1024;
const MOST_NAME = 64;
const MOST_DESCRIPTION = 1024;

/** One of the player's files for the model to read. */
export function readText(path: string): string {
  try {
    const file = statSync(path);
    if (!file.isFile()) throw new Error("it is not a file");
    if (file.size > MOST_BYTES) throw new Error(`it is larger than ${formatBytes(MOST_BYTES)}`);
    return new TextDecoder().decode(readFileSync(path));
  } catch (cause) {
    throw explain(cause, `read ${path}`, "config");
  }
}

function parseSkill(text: string, folder: string, path: string): Skill {
  const invalid = (fault: string) =>
    new FunfaError("config", `The skill ${path} ${fault}.`, { next: "Correct it, or move its folder away." });
  const parts = splitFrontmatter(text);
  if (!parts) throw invalid("must start with a name and a description between two --- lines");
  let fields: { name?: unknown; description?: unknown };
  try {
    fields = Bun.YAML.parse(parts.head) ?? {};
  } catch (cause) {
    throw invalid(`does not start with valid YAML (${messageOf(cause)})`);
  }
  const name = String(fields.name ?? "");
  if (name.length > MOST_NAME || !/^[a-z\d]+(?:-[a-z\d]+)*$/.test(name)) {
    throw invalid(`needs a name of up to ${MOST_NAME} lowercase letters, digits and single hyphens`);
  }
  if (name !== folder) throw invalid(`has the name ${name}, which must be the same as its folder's`);
  const description = typeof fields.description === "string" ? fields.description.trim() : "";
  if (!description || [...description].length > MOST_DESCRIPTION) {
    throw invalid(`needs a description of 1 to ${MOST_DESCRIPTION} characters`);
  }
  return { name, description, body: parts.body };
}

function playersSkills(places: Places): Skill[] {
  const root = join(places.config, "skills");
  if (!existsSync(root)) return [];
  return readdirSync(root)
    .sort()
    .filter((name) => !name.startsWith(".") && statSync(join(root, name), { throwIfNoEntry: false })?.isDirectory())
    .map((name) => {
      const file = readdirSync(join(root, name)).find((each) => each.toUpperCase() === "SKILL.MD") ?? "SKILL.md";
      const path = join(root, name, file);
      return parseSkill(readText(path), name, path);
    });
}

/** funfa's skills, then the player's. One of theirs with the name of one of funfa's is added to its end. */
export function readSkills(places: Places): Skill[] {
  const bundled = Object.entries(BUNDLED_SKILLS).map(([name, text]) => parseSkill(text, name, name));
  const skills = new Map(bundled.map((skill) => [skill.name, skill]));
  for (const skill of playersSkills(places)) {
    const same = skills.get(skill.name);
    skills.set(skill.name, same ? { ...same, body: `${same.body}\n\n# From the player\n\n${skill.body}` } : skill);
  }
  return [...skills.values()];
}
