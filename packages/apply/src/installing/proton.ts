import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { realPath } from "@funfa/gate/real-path";
import { entriesAt } from "@funfa/launchers/keyvalues/entry";
import { readKeyValues } from "@funfa/launchers/keyvalues/file";
import { FunfaError } from "@funfa/plan/error";
import type { CompatTool } from "@funfa/plan/game";
import { Effect } from "effect";
import type { Workshop } from "../applier.ts";
import type { Done, Executor } from "../executor.ts";
import { launcherTitle } from "../workbench.ts";
import { buildNames } from "./assets.ts";
import { fetchRelease, realCpu } from "./fetch-release.ts";

type OnDisk = CompatTool & { folder: string };

/** Another installer that was cut short leaves a build that is listed and cannot start. */
function wholeBuilds({ launchers, game }: Workshop): OnDisk[] {
  launchers.reload();
  const isWhole = (tool: CompatTool): tool is OnDisk => tool.folder !== null && existsSync(join(tool.folder, "proton"));
  return launchers.setup(game).tools.filter(isWhole);
}

function applied({ launchers, game }: Workshop, { runtimeAppId }: CompatTool, text: string): Done {
  const isThere = launchers.setup(game).runtimes.some(({ appId }) => appId === runtimeAppId);
  if (runtimeAppId === null || isThere || !/^\d+$/.test(runtimeAppId)) return { status: "applied", detail: text };
  const missing = `It needs a Steam Linux Runtime (app ${runtimeAppId}) that is not installed. If Steam does not fetch that by itself, open this address in a browser:`;
  return { status: "applied", detail: `${text} ${missing}`, paste: `steam://install/${runtimeAppId}` };
}

function internalName(root: string, stem: string): string {
  const manifest = readKeyValues(join(root, "compatibilitytool.vdf"), () => {});
  const name = entriesAt(manifest, "compatibilitytools", "compat_tools")[0]?.spelling;
  if (name && existsSync(join(root, "proton"))) return name;
  const lacks = name ? "proton program" : "readable compatibilitytool.vdf";
  throw new FunfaError("failed", `${stem} is not a Proton build: it has no ${lacks}. Nothing was installed.`);
}

export const installProton: Executor<"install_tool"> = Effect.fnUntraced(function* (step, workshop, changes) {
  const { game, launchers, web, emit } = workshop;
  const builds = wholeBuilds(workshop);
  const alreadyThere = (isIt: (build: OnDisk) => boolean): Done | null => {
    const build = builds.find(isIt);
    return build ? applied(workshop, build, `${build.name} is already installed.`) : null;
  };
  const withTag = (tag: string): Done | null => {
    const names = buildNames(step.tool, tag, realCpu());
    return alreadyThere(({ name, folder }) =>
      [name, basename(folder)].some((own) => names.includes(own.toLowerCase())),
    );
  };
  const named = step.version === undefined ? null : withTag(step.version);
  if (named) return named;
  const release = yield* web.release(step.tool, step.version);
  const latest = withTag(release.tag);
  if (latest) return latest;

  const toolsFolder = realPath(launchers.setup(game).toolsFolder);
  const staged = yield* fetchRelease(workshop, changes, {
    tool: step.tool,
    release,
    target: join(toolsFolder, release.tag),
  });
  if ("status" in staged) return staged;
  const name = internalName(staged.root, staged.stem);
  const twin = alreadyThere((build) => build.name === name);
  if (twin) return twin;

  // An archive's own folder name must not displace another build, or hide this one.
  const isFree = (path: string): boolean => /^\w/.test(basename(path)) && !builds.some(({ folder }) => folder === path);
  const path = [basename(staged.root), staged.stem].map((folder) => join(toolsFolder, folder)).find(isFree);
  if (!path) {
    const message = `${join(toolsFolder, staged.stem)} holds another Proton, so funfa left it alone.`;
    return yield* Effect.fail(new FunfaError("failed", message, { next: "Rename that folder and try again." }));
  }
  emit({ type: "stage", text: `Saving ${name} to the drive` });
  const kept = changes.placeTree(staged.root, path, "tool");
  const build = wholeBuilds(workshop).find(({ folder }) => realPath(folder) === path);
  const launcher = launcherTitle(game);
  if (!build) return yield* Effect.fail(new FunfaError("failed", `${launcher} would not list ${name} from ${path}.`));
  const replaced = kept ? ` The incomplete folder that was there is now at ${kept}.` : "";
  return applied(workshop, build, `${build.name} is installed. ${launcher} sees it after its next restart.${replaced}`);
});
