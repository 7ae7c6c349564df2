import type { ReadAt } from "@funfa/files/read";
import type { Program } from "@funfa/plan/evidence";

export interface ProgramFacts extends Omit<Program, "path"> {
  sections: string[];
}

export const ELF_HEADER_BYTES = 5;
const MOST_SECTIONS = 96;
const MOST_IMPORTS = 256;
const PE_32 = 0x10b;
const PE_64 = 0x20b;
const IMPORT_DIRECTORY = 1;
const CLR_DIRECTORY = 14;
const IL_ONLY = 1;
const NEEDS_32_BITS = 2;

export function elfBits(header: Buffer | null): 32 | 64 | null {
  if (header?.toString("latin1", 0, 4) !== "\x7fELF") return null;
  return header[4] === 1 ? 32 : header[4] === 2 ? 64 : null;
}

const u16 = (bytes: Buffer, at: number): number => (at + 2 <= bytes.length ? bytes.readUInt16LE(at) : 0);
const u32 = (bytes: Buffer, at: number): number => (at + 4 <= bytes.length ? bytes.readUInt32LE(at) : 0);
const untilNul = (bytes: Buffer): string => bytes.toString("latin1").split("\0", 1)[0] ?? "";

function records(table: Buffer, size: number): Buffer[] {
  return Array.from({ length: Math.floor(table.length / size) }, (_, n) => table.subarray(n * size, (n + 1) * size));
}

/** Reads a program's headers, a few kilobytes whatever its size. Fields that are cut off or absurd read as absent. */
export function readProgramFile(readAt: ReadAt): ProgramFacts {
  const dos = readAt(0, 64);
  const facts: ProgramFacts = { bits: elfBits(dos), imports: [], dotnet: false, sections: [] };
  if (dos.toString("latin1", 0, 2) !== "MZ") return facts;
  const headerAt = u32(dos, 60);
  const header = readAt(headerAt, 24 + 240);
  const magic = u16(header, 24);
  if (header.toString("latin1", 0, 4) !== "PE\0\0" || (magic !== PE_32 && magic !== PE_64)) return facts;

  const sectionTable = readAt(headerAt + 24 + u16(header, 20), 40 * Math.min(u16(header, 6), MOST_SECTIONS));
  const sections = records(sectionTable, 40);
  const readMapped = (address: number, length: number): Buffer => {
    const section = sections.find((each) => address >= u32(each, 12) && address < u32(each, 12) + u32(each, 16));
    return section && address ? readAt(u32(section, 20) + address - u32(section, 12), length) : Buffer.alloc(0);
  };
  const directoriesAt = 24 + (magic === PE_32 ? 96 : 112);
  const directory = (index: number): number =>
    index < u32(header, directoriesAt - 4) ? u32(header, directoriesAt + 8 * index) : 0;

  const imports = new Set<string>();
  for (const descriptor of records(readMapped(directory(IMPORT_DIRECTORY), 20 * MOST_IMPORTS), 20)) {
    if (u32(descriptor, 12) === 0) break;
    const name = untilNul(readMapped(u32(descriptor, 12), 128));
    if (/^[\w .+-]+$/.test(name)) imports.add(name.toLowerCase());
  }
  // A .NET program built for "any CPU" has a 32-bit header, but runs with 64.
  const anyCpu = (u32(readMapped(directory(CLR_DIRECTORY), 20), 16) & (IL_ONLY | NEEDS_32_BITS)) === IL_ONLY;
  return {
    bits: magic === PE_64 || anyCpu ? 64 : 32,
    imports: [...imports],
    dotnet: directory(CLR_DIRECTORY) !== 0,
    sections: sections.map((section) => untilNul(section.subarray(0, 8))),
  };
}
