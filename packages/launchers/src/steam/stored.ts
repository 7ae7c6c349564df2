import { inAnyCase } from "@funfa/files/paths";
import type { Game, SettingName, SteamInputMode } from "@funfa/plan/game";
import { binaryText } from "../keyvalues/binary.ts";
import { type Entry, find, findAll, isBlock, merged, textAt } from "../keyvalues/entry.ts";
import { type ByteString, parseForEdit } from "../keyvalues/text.ts";
import { removeEntry, restore, type Snapshot, setValue, snapshot } from "../keyvalues/text-edit.ts";
import type { StoredSetting } from "../source.ts";
import { parseShortcuts, type Shortcut } from "./shortcuts.ts";

const STEAM = ["Software", "Valve", "Steam"];
export const TOOL_MAPPING = ["InstallConfigStore", ...STEAM, "CompatToolMapping"];
export const APP_SETTINGS = ["UserLocalConfigStore", ...STEAM, "apps"];
export const INPUT_SETTINGS = ["UserLocalConfigStore", "apps"];
export const INPUT_MODES: readonly SteamInputMode[] = ["off", "default", "on"];

/** Steam ranks its own picks lower. */
export const PLAYER_PRIORITY = 250;

export const configFile = (root: string): string => inAnyCase(root, "config/config.vdf");

/** The tool that one block of the mapping forces, or "". */
export const forcedBy = (mapping: Entry | undefined): string =>
  Number(textAt(mapping, "priority") ?? PLAYER_PRIORITY) >= PLAYER_PRIORITY ? (textAt(mapping, "name") ?? "") : "";

/** This block, unlike the rest, writes a shortcut's id as a signed number. */
const inputKeys = (id: string): string[] => [String(Number(id) | 0), "UseSteamControllerConfig"];

/** `input` is the block at `INPUT_SETTINGS`. */
export const inputModeIn = (input: Entry | undefined, id: string): SteamInputMode =>
  INPUT_MODES[Number(textAt(input, ...inputKeys(id)))] ?? "default";

function required(bytes: Buffer | null): Buffer {
  if (!bytes) throw new Error("it does not exist; start Steam and sign in once");
  return bytes;
}

/** The entry at `keys` is what an undo puts back. */
function textSetting(
  path: string,
  keys: string[],
  valueIn: (root: Entry) => string,
  set: (text: ByteString, value: string) => ByteString,
): StoredSetting {
  return {
    path,
    read(bytes) {
      if (!bytes) return { value: valueIn(parseForEdit("")) };
      const text = bytes.toString("latin1");
      const root = parseForEdit(text);
      if (!findAll(root, keys.slice(0, 1)).some(isBlock)) throw new SyntaxError(`it has no ${keys[0]} block`);
      return { value: valueIn(root), memo: snapshot(text, keys) };
    },
    write(bytes, { value, memo }) {
      const text = required(bytes).toString("latin1");
      const restored = memo ? restore(text, keys, memo as Snapshot) : text;
      return Buffer.from(valueIn(parseForEdit(restored)) === value ? restored : set(text, value), "latin1");
    },
  };
}

function protonSetting(root: string, id: string): StoredSetting {
  const keys = [...TOOL_MAPPING, id];
  return textSetting(
    configFile(root),
    keys,
    (config) => forcedBy(find(config, ...keys)),
    (text, tool) => {
      const blocks = findAll(parseForEdit(text), keys);
      // Removing the last of several blocks would bring an earlier one into effect.
      if (!tool && blocks.length === 1) return removeEntry(text, keys);
      const fields = { name: tool, ...(blocks.length === 0 && { config: "" }), priority: `${PLAYER_PRIORITY}` };
      return Object.entries(fields).reduce((result, [key, value]) => setValue(result, [...keys, key], value), text);
    },
  );
}

/** The memo is the entry's bytes in hex, which are none when it is absent. */
function shortcutOptions(path: string, id: string): StoredSetting {
  function shortcutIn(bytes: Buffer): Shortcut {
    const shortcut = parseShortcuts(bytes).find((each) => each.id === id);
    if (!shortcut) throw new Error("the game is no longer in it");
    return shortcut;
  }
  return {
    path,
    read(bytes) {
      const { entry, launchOptions } = shortcutIn(required(bytes));
      const options = find(entry, "LaunchOptions");
      return { value: launchOptions, memo: options ? required(bytes).toString("hex", options.start, options.end) : "" };
    },
    write(file, { value, memo }) {
      const bytes = required(file);
      const { entry } = shortcutIn(bytes);
      const { start, end, spelling } = find(entry, "LaunchOptions") ?? {
        start: entry.end - 1,
        end: entry.end - 1,
        spelling: "LaunchOptions",
      };
      const options = typeof memo === "string" ? Buffer.from(memo, "hex") : binaryText(spelling, value);
      return Buffer.concat([bytes.subarray(0, start), options, bytes.subarray(end)]);
    },
  };
}

/** `account` is the `config` folder of the account in use. */
export function storedSetting(
  root: string,
  account: string | null,
  game: Game,
  name: SettingName,
): StoredSetting | null {
  if (name === "proton") return protonSetting(root, game.id);
  if (!account) return null;
  const localConfig = inAnyCase(account, "localconfig.vdf");
  if (name === "steamInput") {
    const keys = [...INPUT_SETTINGS, ...inputKeys(game.id)];
    const set = (text: ByteString, mode: string): ByteString =>
      setValue(text, keys, `${INPUT_MODES.indexOf(mode as SteamInputMode)}`);
    return {
      ...textSetting(localConfig, keys, (config) => inputModeIn(merged(config, ...INPUT_SETTINGS), game.id), set),
      normalise: (mode) => mode || "default",
    };
  }
  if (game.launcher === "shortcut") return shortcutOptions(inAnyCase(account, "shortcuts.vdf"), game.id);
  const keys = [...APP_SETTINGS, game.id, "LaunchOptions"];
  return textSetting(
    localConfig,
    keys,
    (config) => textAt(config, ...keys) ?? "",
    (text, options) => setValue(text, keys, options),
  );
}
