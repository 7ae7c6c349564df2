import { execFileSync } from "node:child_process";
import { crc32, deflateRawSync } from "node:zlib";
import { textVdf } from "../../../launchers/test/support/vdf.ts";
import { TOOL_REPOSITORIES } from "../../../plan/src/tools.ts";
import { type Asset, type Internet, publishRelease } from "../../../web/test/support/internet.ts";

type Content = string | Uint8Array;
/** `flag` is a tar type flag, and `size` a size to claim. A name that ends in / is a folder. */
type Special = { content?: Content; mode?: number; link?: string; flag?: string; size?: number };
export type Members = Record<string, Content | Special>;

const listed = (members: Members) =>
  Object.entries(members).map(([path, member]) => {
    const special = typeof member === "string" || member instanceof Uint8Array ? { content: member } : member;
    return { path, mode: 0o644, ...special, bytes: Buffer.from(special.content ?? "") };
  });

/** Written by hand, since tar itself refuses to make the hostile ones. */
export function tar(members: Members) {
  const blocks = listed(members).flatMap(({ path, mode, link, flag, size, bytes }) => {
    const header = Buffer.alloc(512);
    header.write(path);
    header.write(mode.toString(8), 100);
    header.write((size ?? bytes.length).toString(8), 124);
    header.write((1_760_000_000).toString(8), 136);
    header.write(`        ${flag ?? (link ? "2" : "0")}${link ?? ""}`, 148);
    header.write("ustar\x0000", 257);
    header.write(`${header.reduce((sum, byte) => sum + byte, 0).toString(8)}\0`, 148);
    return [header, bytes, Buffer.alloc(-bytes.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

function zip(members: Members) {
  const [local, central] = [[], []];
  let offset = 0;
  const words = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
  const longs = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  for (const { path, mode, link, size, bytes } of listed(members)) {
    const content = link ? Buffer.from(link) : bytes;
    const [name, packed] = [Buffer.from(path), deflateRawSync(content)];
    const sizes = longs(crc32(content), packed.length, size ?? content.length);
    const shared = Buffer.concat([words(20, 0x800, 8, 0, 0x5821), sizes, words(name.length, 0)]);
    const attributes = ((link ? 0o120000 : 0o100000) | mode) << 16;
    central.push(longs(0x02014b50), words(0x0314), shared, words(0, 0, 0), longs(attributes, offset), name);
    local.push(longs(0x04034b50), shared, name, packed);
    offset += 4 + shared.length + name.length + packed.length;
  }
  const [directory, count] = [Buffer.concat(central), Object.keys(members).length];
  const end = [longs(0x06054b50), words(0, 0, count, count), longs(directory.length, offset), words(0)];
  return Buffer.concat([...local, directory, ...end]);
}

/** An archive of the kind that its name ends in. */
export function archive(name: string, members: Members): Uint8Array {
  if (name.endsWith(".zip")) return zip(members);
  if (name.endsWith(".gz")) return Bun.gzipSync(tar(members));
  if (name.endsWith(".zst")) return Bun.zstdCompressSync(tar(members));
  return name.endsWith(".xz") ? execFileSync("xz", ["-0"], { input: tar(members), maxBuffer: 1e9 }) : tar(members);
}

export const under = (folder: string, members: Members): Members =>
  Object.fromEntries(Object.entries(members).map(([path, member]) => [`${folder}/${path}`, member]));

/** The files of a synthetic Proton build. */
export const protonFiles = (name: string, runtime = "1628350"): Members => ({
  "compatibilitytool.vdf": textVdf({
    compatibilitytools: { compat_tools: { [name]: { install_path: ".", display_name: name, from_oslist: "windows" } } },
  }),
  "toolmanifest.vdf": textVdf({ manifest: { commandline: "/proton %verb%", require_tool_appid: runtime } }),
  proton: { content: "#!/bin/sh\n", mode: 0o755 },
  version: `1760000000 ${name}\n`,
  "files/lib/wine/kernel32.dll": "MZ synthetic",
  "files/share/default_pfx/kernel32.dll": { link: "../../lib/wine/kernel32.dll" },
});

/** A release asset whose top folder and internal name follow its own name. */
export function protonAsset(name: string, more: Members = {}): Asset & { content: Uint8Array } {
  const stem = name.replace(/\.tar\.\w+$/, "");
  return { name, content: archive(name, under(stem, { ...protonFiles(stem), ...more })) };
}

/** Publishes a synthetic GE-Proton as the latest release. It installs under the name `tag`. */
export const publishGeProton = (internet: Internet, tag = "GE-Proton10-30", more: Members = {}) =>
  publishRelease(internet, {
    repository: TOOL_REPOSITORIES["GE-Proton"],
    tag,
    assets: [protonAsset(`${tag}.tar.gz`, more)],
    sha512sums: true,
  });
