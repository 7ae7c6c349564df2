import { inAnyCase, statOf } from "@funfa/files/paths";
import { listFolder, type Warn } from "../files.ts";
import { entriesAt, numberAt, textAt } from "../keyvalues/entry.ts";
import { readKeyValues } from "../keyvalues/file.ts";

export interface Accounts {
  /** Every name and id that could identify the player. */
  identifiers: string[];
  /** The `config` folder of the account in use. */
  config: string | null;
}

const FIRST_ID64 = 76561197960265728n;

export function readAccounts(root: string, warn: Warn): Accounts {
  const configOf = (id: string): string => inAnyCase(root, `userdata/${id}/config`);
  const users = entriesAt(readKeyValues(inAnyCase(root, "config/loginusers.vdf"), warn), "users")
    .filter(({ key }) => /^\d{17}$/.test(key))
    .map((user) => ({
      id: String(BigInt(user.key) & 0xffff_ffffn),
      names: [textAt(user, "AccountName"), textAt(user, "PersonaName")],
      // Newer clients no longer write MostRecent.
      mostRecent: numberAt(user, "MostRecent"),
      signedInAt: numberAt(user, "Timestamp"),
    }))
    .sort((a, b) => b.mostRecent - a.mostRecent || b.signedInAt - a.signedInAt);
  const folders = listFolder(inAnyCase(root, "userdata"), warn)
    .filter(({ name }) => /^[1-9]\d{0,9}$/.test(name))
    .map(({ name }) => ({ id: name, settings: statOf(inAnyCase(configOf(name), "localconfig.vdf")) }))
    .sort(
      ({ settings: a }, { settings: b }) => (b?.mtimeMs ?? 0) - (a?.mtimeMs ?? 0) || (b?.size ?? 0) - (a?.size ?? 0),
    );
  const current = users[0] ?? folders[0];
  const ids = [...users, ...folders].flatMap(({ id }) => [id, String(FIRST_ID64 + BigInt(id))]);
  return {
    identifiers: [...new Set([...users.flatMap(({ names }) => names), ...ids])].flatMap((name) => name || []),
    config: current ? configOf(current.id) : null,
  };
}
