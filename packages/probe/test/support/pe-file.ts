export interface PeOptions {
  bits?: 32 | 64;
  imports?: string[];
  dotnet?: "any-cpu" | "x86";
  /** Names of further, empty sections. */
  sections?: string[];
}

/** The headers and import table of a Windows program. It holds no code. */
export function peFile({ bits = 64, imports = [], dotnet, sections = [] }: PeOptions = {}) {
  const [headerAt, dataAt, address] = [64, 1024, 0x1000];
  const optionalSize = bits === 32 ? 224 : 240;
  const namesAt = 72 + 20 * (imports.length + 1);
  const data = Buffer.alloc(namesAt + 128 * imports.length);
  data.writeUInt32LE(dotnet === "x86" ? 3 : 1, 16);
  imports.forEach((name, index) => {
    data.writeUInt32LE(address + namesAt + 128 * index, 72 + 20 * index + 12);
    data.write(name, namesAt + 128 * index);
  });

  const head = Buffer.alloc(dataAt);
  head.write("MZ");
  head.writeUInt32LE(headerAt, 60);
  head.write("PE", headerAt);
  head.writeUInt16LE(bits === 32 ? 0x14c : 0x8664, headerAt + 4);
  head.writeUInt16LE(1 + sections.length, headerAt + 6);
  head.writeUInt16LE(optionalSize, headerAt + 20);
  head.writeUInt16LE(bits === 32 ? 0x10b : 0x20b, headerAt + 24);
  const tableAt = headerAt + 24 + optionalSize;
  const directoriesAt = tableAt - 128;
  head.writeUInt32LE(16, directoriesAt - 4);
  head.writeUInt32LE(address + 72, directoriesAt + 8);
  if (dotnet) head.writeUInt32LE(address, directoriesAt + 8 * 14);
  for (const [index, name] of [".rdata", ...sections].entries()) head.write(name, tableAt + 40 * index);
  for (const [index, value] of [data.length, address, data.length, dataAt].entries()) {
    head.writeUInt32LE(value, tableAt + 8 + 4 * index);
  }
  return Buffer.concat([head, data]);
}

/** The start of a Linux program or library. */
export const elfFile = (bits: 32 | 64) =>
  Buffer.concat([Buffer.from("\x7fELF"), Buffer.from([bits / 32]), Buffer.alloc(59)]);
