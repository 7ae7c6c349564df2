/** Writers and a reader of Valve's formats that share no code with the product's. */
export type Tree = { [key: string]: string | number | Tree };

export const numbered = (items: (string | Tree)[]): Tree => Object.fromEntries(items.entries());

const quote = (text: string | number) => `"${String(text).replace(/[\\"]/g, "\\$&")}"`;

export const textVdf = (tree: Tree, tabs = ""): string =>
  Object.entries(tree)
    .map(([key, value]) =>
      typeof value === "object"
        ? `${tabs}${quote(key)}\n${tabs}{\n${textVdf(value, `${tabs}\t`)}${tabs}}\n`
        : `${tabs}${quote(key)}\t\t${quote(value)}\n`,
    )
    .join("");

/** The value at a path of keys, in a file that Steam could have written. */
export function textVdfValue(text: string, wanted: string) {
  const path: string[] = [];
  let key: string | null = null;
  for (const [token] of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}]/gs)) {
    const word = token.slice(1, -1).replace(/\\([\\"])/g, "$1");
    if (token === "}") path.pop();
    else if (token === "{") path.push(key ?? "");
    else if (key === null) {
      key = word;
      continue;
    } else if ([...path, key].join("/").toLowerCase() === wanted.toLowerCase()) return word;
    key = null;
  }
  return undefined;
}

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const zeroEnded = (text: string) => Buffer.from(`${text}\0`);

/** With `table`, keys are indexes into it. */
export function binaryVdf(tree: Tree, table?: Map<string, number>): Buffer {
  const parts = Object.entries(tree).flatMap(([name, value]) => {
    if (table && !table.has(name)) table.set(name, table.size);
    const key = table ? u32(table.get(name) ?? 0) : zeroEnded(name);
    if (typeof value === "object") return [Buffer.of(0), key, binaryVdf(value, table)];
    return typeof value === "string" ? [Buffer.of(1), key, zeroEnded(value)] : [Buffer.of(2), key, u32(value)];
  });
  return Buffer.concat([...parts, Buffer.of(8)]);
}

export function appinfoVdf(apps: Map<string, Tree>, version = 29) {
  const table = version >= 29 ? new Map<string, number>() : undefined;
  const records = [...apps].flatMap(([id, info]) => {
    const head = Buffer.alloc(version >= 28 ? 60 : 40);
    const blob = binaryVdf({ appinfo: { appid: Number(id), ...info } }, table);
    return [u32(Number(id)), u32(head.length + blob.length), head, blob];
  });
  const body = Buffer.concat([...records, u32(0)]);
  const start = [u32(Number(`0x075644${version}`)), u32(1)];
  if (!table) return Buffer.concat([...start, body]);
  return Buffer.concat([
    ...start,
    u32(16 + body.length),
    u32(0),
    body,
    u32(table.size),
    ...[...table.keys()].map(zeroEnded),
  ]);
}
