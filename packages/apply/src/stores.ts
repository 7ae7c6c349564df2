import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { namesIn } from "@funfa/files/paths";
import { realPath } from "@funfa/gate/real-path";
import { removePartials } from "@funfa/gate/replace-file";
import { isWithin } from "@funfa/plan/places";
import { copyFile } from "./disk/entry.ts";
import { nearestExisting, sameDrive } from "./disk/guards.ts";
import { removeTree } from "./disk/remove-tree.ts";
import type { Journal } from "./journal/journal.ts";
import { backupFolder, makePrivateFolder, STORE_PREFIX, stagingFolder } from "./journal/layout.ts";

/** A run's staging and backup folders: under funfa's state, and on any other drive that a rename must stay on. */
export interface Stores {
  /** A new empty folder from which a rename reaches `target`. */
  staging(target: string): string;
  /** An unused path among the backups, which a rename of `target` reaches. */
  keptPath(target: string): string;
  /** An unused path among the backups under funfa's state. */
  backupPath(name: string): string;
  /** Copies a file to a backup that only the player can read, and returns its path. The caller syncs it. */
  backUp(file: string, modified: number): string;
  /** Removes the staging folders, and the stores that hold nothing. */
  sweep(): void;
}

/** `anchors` are the folders that may hold a store, best first: a library outlives the games uninstalled from it. */
export function openStores(journal: Journal, anchors: () => string[]): Stores {
  const storeFor = (target: string): string => {
    const parent = nearestExisting(dirname(target));
    if (sameDrive(journal.folder, parent)) return journal.folder;
    const real = realPath(parent);
    const anchor = anchors()
      .map((folder) => realPath(folder))
      .find((folder) => isWithin(real, folder) && sameDrive(folder, real));
    const store = join(anchor ?? real, `${STORE_PREFIX}${journal.story.run}`);
    if (!journal.story.stores.includes(store)) journal.write([{ type: "store", path: store }]);
    return store;
  };
  const unusedIn = (store: string, name: string): string =>
    join(makePrivateFolder(backupFolder(store)), `${randomBytes(4).toString("hex")}-${basename(name).slice(-60)}`);

  return {
    staging: (target) => mkdtempSync(`${makePrivateFolder(stagingFolder(storeFor(target)))}/`),
    keptPath: (target) => unusedIn(storeFor(target), target),
    backupPath: (name) => unusedIn(journal.folder, name),
    backUp: (file, modified) => {
      const backup = unusedIn(journal.folder, file);
      copyFile(file, backup, { mode: 0o600, modified });
      return backup;
    },
    sweep: () => {
      for (const folder of journal.story.replacingIn) if (existsSync(folder)) removePartials(folder);
      for (const store of [journal.folder, ...journal.story.stores]) {
        if (existsSync(stagingFolder(store))) removeTree(stagingFolder(store));
        for (const folder of [backupFolder(store), store]) {
          if (existsSync(folder) && namesIn(folder).length === 0) rmdirSync(folder);
        }
      }
    },
  };
}
