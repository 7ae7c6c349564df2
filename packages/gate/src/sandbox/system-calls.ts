/**
 * What namespaces leave open: socket (unix paths, vsock), io_uring_setup (which can make sockets), add_key, request_key
 * and keyctl (the login session's keyring), syslog, and statmount (the host's paths behind each mount).
 */
const BLOCKED = new Map([
  ["x64", { audit: 0xc000003e, calls: [41, 425, 248, 249, 250, 103, 457] }],
  ["arm64", { audit: 0xc00000b7, calls: [198, 425, 217, 218, 219, 116, 457] }],
]);

const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const [CALL_OFFSET, ARCHITECTURE_OFFSET] = [0, 4];
const [ALLOW, NO_SUCH_CALL] = [0x7fff0000, 0x00050026];
const X32_CALLS = 0x40000000;

/** The classic BPF program for bubblewrap's `--seccomp`. Null on a CPU whose call numbers are not listed. */
export function systemCallFilter(): Uint8Array | null {
  const blocked = BLOCKED.get(process.arch);
  if (!blocked) return null;
  const refuse = [RETURN, 0, 0, NO_SUCH_CALL];
  const program = [
    [LOAD, 0, 0, ARCHITECTURE_OFFSET],
    [IF_EQUAL, 1, 0, blocked.audit],
    refuse,
    [LOAD, 0, 0, CALL_OFFSET],
    [IF_AT_LEAST, 0, 1, X32_CALLS],
    refuse,
    ...blocked.calls.flatMap((call) => [[IF_EQUAL, 0, 1, call], refuse]),
    [RETURN, 0, 0, ALLOW],
  ];
  const encoded = program.flatMap(([code = 0, yes = 0, no = 0, value = 0]) => [code | (yes << 16) | (no << 24), value]);
  return new Uint8Array(Uint32Array.from(encoded).buffer);
}
