import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { decodeStep } from "@funfa/plan/decode-plan";
import { KNOWN_SITES } from "@funfa/plan/known-sites";
import { VARIABLES } from "@funfa/plan/launch-options/variables";
import { placesFrom } from "@funfa/plan/places";
import { STEP_SCHEMAS, type Step } from "@funfa/plan/step";
import { validate } from "@funfa/plan/validate";
import { VERBS } from "@funfa/plan/verbs";
import { aDossier, aGpu, aPrefix, type DossierChanges } from "../../plan/test/support/dossier.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { readSkills } from "../src/prompt/skills.ts";
import { makeVeil } from "../src/prompt/veil.ts";

const bundled = readSkills(placesFrom({}, scratch()));
const bodyOf = (name: string) => bundled.find((skill) => skill.name === name)?.body ?? "";
const quoted = bundled.flatMap(({ body }) =>
  [...body.replace(/```[^`]*```/g, "").matchAll(/`([^`]+)`/g)].map((m) => m[1]),
);

describe("funfa's skills", () => {
  test("every folder under skills/ is embedded", () => {
    expect(bundled.map(({ name }) => name).sort()).toEqual(
      readdirSync(join(import.meta.dir, "../../../skills")).sort(),
    );
  });

  const program = (path: string) => ({ path, bits: 64 as const, imports: [], dotnet: false });
  const launcher: DossierChanges = {
    folder: {
      programs: ["Launcher.exe", "bin/Game.exe", "skse64_loader.exe"].map(program),
      proxyDlls: ["winhttp", "xinput1_3"].map((name) => ({ name, path: `${name}.dll` })),
    },
  };
  const situations: Record<string, DossierChanges> = {
    "nvidia-hybrid": { machine: { gpus: [aGpu({ integrated: true }), aGpu({ vendor: "nvidia", driver: "nvidia" })] } },
    launchers: launcher,
    mods: launcher,
    saves: { prefixes: [aPrefix(), aPrefix({ path: "/mnt/games/steamapps/compatdata/4000000/pfx" })] },
  };
  const examples = bundled.flatMap(({ name, body }) =>
    [...body.matchAll(/```json\n([^`]*)```/g)].map((match, index) => [name, index + 1, JSON.parse(match[1])] as const),
  );

  test.each(examples)("%s: example %i passes the validator", (name, _index, example) => {
    const dossier = aDossier(situations[name]);
    const empty = { verdict: "fixable" as const, summary: "An example.", findings: [], steps: [] };
    const written = (example.steps ?? [example].flat()).map(decodeStep);
    expect(written.filter((step: unknown) => typeof step === "string")).toEqual([]);
    const steps = written.map((step: Step) => makeVeil(dossier, empty, String).restore(step));
    expect(validate({ ...empty, steps }, dossier, { draft: null, author: "model" }).refusals).toEqual([]);
  });

  test("every variable that they name is known to the linter, with a value that it accepts", () => {
    const named = quoted.flatMap((text) => {
      const match = /^((?:PROTON|DXVK|VKD3D|WINE|RADV|DRI|SDL|PULSE|DOTNET)[A-Z_\d]+)(?:=(.*))?$/.exec(text);
      return match ? [{ name: match[1], value: match[2] }] : [];
    });
    const isWrong = ({ name, value }: (typeof named)[number]) => {
      const known = VARIABLES.get(name);
      return !known || (value !== undefined && !known.value.accepts(value) && !known.deadItems?.includes(value));
    };
    expect(named.length).toBeGreaterThan(20);
    expect(named.filter(isWrong)).toEqual([]);
  });

  test("every verb that they name is allowed", () => {
    const verbs = quoted.filter((text) =>
      /^(vcrun\d|dotnet|d3dcompiler_|xact$|xact_|wmp|\w+fonts$|physx|openal)/.test(text),
    );
    expect(verbs.length).toBeGreaterThan(15);
    expect(verbs.filter((verb) => !VERBS.has(verb))).toEqual([]);
  });

  test("they name every kind of step and every known site", () => {
    expect(Object.keys(STEP_SCHEMAS).filter((kind) => !bodyOf("plan").includes(`\`${kind}\``))).toEqual([]);
    const hosts = KNOWN_SITES.map((pattern) => pattern.split("/")[2].replace("*.", ""));
    expect(hosts.filter((host) => !bodyOf("funfa").includes(host))).toEqual([]);
  });
});

describe("the player's skills", () => {
  function withSkill(folder: string, text: string, file = "SKILL.md") {
    const places = placesFrom({}, scratch());
    put(join(places.config, "skills", folder, file), text);
    return () => readSkills(places);
  }

  test("load as a Windows editor saves them", () => {
    const read = withSkill(
      "my-tv",
      "\ufeff---\r\nname: my-tv\r\ndescription: My TV\r\n---\r\nIt is 4K.\r\n",
      "skill.md",
    );
    expect(read().at(-1)).toEqual({ name: "my-tv", description: "My TV", body: "It is 4K." });
  });

  test("add to funfa's of the same name", () => {
    const skills = withSkill("deck", "---\nname: deck\ndescription: Mine\n---\nI like 40.")();
    expect(skills.find(({ name }) => name === "deck")?.body).toBe(
      `${bodyOf("deck")}\n\n# From the player\n\nI like 40.`,
    );
  });

  test.each([
    ["a", "No frontmatter", "two --- lines"],
    ["a", "---\nname: [\n---\n", "valid YAML"],
    ["My", "---\nname: My\ndescription: x\n---\n", "lowercase"],
    ["a--b", "---\nname: a--b\ndescription: x\n---\n", "single hyphens"],
    ["a", "---\nname: b\ndescription: x\n---\n", "same as its folder's"],
    ["a", "---\nname: a\n---\n", "description of 1 to 1024"],
    ["a", `---\nname: a\ndescription: ${"x".repeat(1025)}\n---\n`, "description of 1 to 1024"],
    ["a", `---\nname: a\ndescription: x\n---\n${"x".repeat(300_000)}`, "larger than 256 KB"],
  ])("an invalid one names its file and the fault: %#", (folder, text, fault) => {
    expect(withSkill(folder, text)).toThrow(new RegExp(`skills/${folder}/SKILL.md.*${fault}`));
  });
});
