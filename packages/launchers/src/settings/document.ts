import type { StoredSetting } from "../source.ts";
import { fieldsFrom, type LaunchFields, optionsFrom } from "./launch-fields.ts";

/** A section of a settings file, and a key in it. */
export type Field = readonly [section: string, key: string];

/** A format of settings files. `set` leaves the text of every other key alone; undefined removes the key. */
export interface Format {
  empty: string;
  parse(text: string): unknown;
  set(text: string, field: Field, value: unknown): string;
}

/** Looks up keys that come from outside, in data of any shape. */
export const at = (data: unknown, ...keys: string[]): unknown =>
  keys.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), data);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function stringAt(data: unknown, ...keys: string[]): string {
  const value = at(data, ...keys);
  return value === undefined || typeof value === "object" ? "" : String(value);
}

export function listAt(data: unknown, ...keys: string[]): unknown[] {
  const value = at(data, ...keys);
  return Array.isArray(value) ? value : [];
}

export function decode(format: Format, bytes: Uint8Array): unknown {
  const data = format.parse(new TextDecoder().decode(bytes));
  if (!isRecord(data)) throw new SyntaxError("it holds no settings");
  return data;
}

/** How one setting maps to the fields of a file. */
export interface Mapping {
  fields: readonly Field[];
  valueIn(data: unknown): string;
  /** What each of `fields` must hold for a value. */
  valuesFor(value: string, data: unknown): unknown[];
  normalise?(value: string): string;
}

/**
 * These files are small, so the memo is the whole old one: null if there was none. It comes back as it was when only
 * this setting has changed since, and otherwise gives back just the setting's fields.
 */
export function documentSetting(path: string, format: Format, mapping: Mapping): StoredSetting {
  const { fields, valueIn, valuesFor, normalise } = mapping;
  const dataOf = (bytes: Buffer | null): unknown => (bytes ? decode(format, bytes) : {});
  const valuesIn = (data: unknown): unknown[] => fields.map((field) => at(data, ...field));

  function withValues(bytes: Buffer | null, values: unknown[]): Buffer | null {
    const had = valuesIn(dataOf(bytes));
    const changes = fields.flatMap((field, index) =>
      Bun.deepEquals(had[index], values[index]) ? [] : [{ field, value: values[index] }],
    );
    if (changes.length === 0) return bytes;
    const old = bytes?.toString() ?? format.empty;
    if (bytes && !Buffer.from(old).equals(bytes)) throw new SyntaxError("it is not UTF-8 text");
    const bom = old.startsWith("\uFEFF") ? "\uFEFF" : "";
    return Buffer.from(
      bom + changes.reduce((text, { field, value }) => format.set(text, field, value), old.slice(bom.length)),
    );
  }

  return {
    path,
    normalise,
    read: (bytes) => ({ value: valueIn(dataOf(bytes)), memo: bytes?.toString("base64") ?? null }),
    write(bytes, { value, memo }) {
      const data = dataOf(bytes);
      if (memo === undefined) return withValues(bytes, valuesFor(value, data));
      const original = typeof memo === "string" ? Buffer.from(memo, "base64") : null;
      if (Bun.deepEquals(withValues(original, valuesIn(data)), bytes)) return original;
      return withValues(bytes, valuesIn(dataOf(original)));
    },
  };
}

/** `fields` are those of the variables, the wrappers and the arguments. One that already says the same stays as typed. */
export function launchOptionsMapping(
  home: string,
  fields: readonly [Field, Field, Field],
  read: (data: unknown) => LaunchFields,
  encode: (wanted: LaunchFields, data: unknown) => [unknown, unknown, unknown],
): Mapping {
  function required(options: string): LaunchFields {
    const wanted = fieldsFrom(options, home);
    if (!wanted) throw new Error("these launch options need a shell, and this launcher does not use one");
    return wanted;
  }
  return {
    fields,
    valueIn: (data) => optionsFrom(read(data)),
    normalise: (options) => optionsFrom(required(options)),
    valuesFor(options, data) {
      const [wanted, had] = [required(options), read(data)];
      const values = encode(wanted, data);
      return (["env", "wrappers", "args"] as const).map((part, index) =>
        Bun.deepEquals(wanted[part], had[part]) ? at(data, ...(fields[index] as Field)) : values[index],
      );
    },
  };
}
