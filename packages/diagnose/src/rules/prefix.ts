import { RESET_PREFIX } from "../remedies/steps.ts";
import { rule } from "../rule.ts";
import { UNUSABLE_PREFIX } from "./storage.ts";
import { isWinesOwn, NEED_SIGNS, notFound, rootNeeds } from "./windows-libraries.ts";

export const brokenPrefix = rule({
  id: "broken-prefix",
  build: "windows",
  signs: {
    core: UNUSABLE_PREFIX,
    setup: ["in setup_prefix", "in upgrade_pfx", "in copy_pfx", "in update_builtin_libs"],
    truncated: ["file probably truncated"],
    services: ["ZwLoadDriver failed"],
    unopened: ['wine: failed to open "c:'],
    unwritable: ['Failed to create directory L"C:'],
    unreadable: ["Prefix has an invalid version"],
    errors: ["Error: [Errno "],
    needs: NEED_SIGNS,
  },
  explains: ["cpu-cores"],
  check(facts, seen) {
    const { prefix, tool } = facts;
    const errors = seen.errors.filter(
      (line) =>
        /\[Errno (?:2|17|20|21|39|40)\]/.test(line) && (seen.setup.length > 0 || /compatdata|pfx|drive_c/.test(line)),
    );
    const own = rootNeeds(seen.needs).filter((need) => isWinesOwn(need) && need.line.includes("not found"));
    // Direct3D is also "not found" when an option turns it off, and in Steam's own probe of the driver.
    const direct3d = own.filter(({ dll }) => /^(?:d3d|dxgi)/.test(dll)).map(({ line }) => line);
    const mayBeOff = /WINEDLLOVERRIDES|PROTON_NO_D3D/.test(facts.options);
    const cutShort = seen.services.some((line) => /mountmgr/i.test(line)) ? seen.truncated : [];
    const lines = [
      ...seen.core,
      ...errors,
      ...own.map(({ line }) => line).filter((line) => !direct3d.includes(line)),
      ...cutShort,
      ...seen.unopened.filter((line) => line.includes("steam.exe")),
    ];
    const damage = prefix?.damage ?? [];
    const stopped = facts.freshLogs.some((log) => log.kind === "proton" && log.headerOnly);
    const wasGe = /GE/.test(prefix?.version ?? "");
    const switched = prefix?.version && tool && tool.family !== "wine" && wasGe !== (tool.family === "GE-Proton");
    const said = /(?:chang|switch)\w{0,3} (?:\S{1,20} ){0,4}(?:ge-?)?proton/.test(facts.words);
    const suspicions = [
      ...(stopped && facts.problem ? ["The log ends after its header, before the game was started."] : []),
      ...(facts.failing && switched
        ? [`The folder was set up by ${prefix.version}, and the game now uses ${tool.displayName}.`]
        : []),
      ...(facts.failing && said ? facts.report : []),
      // Alone it is harmless: Proton prints it for every version name of another family.
      ...(facts.failing ? [...seen.unreadable, ...seen.unwritable] : []),
      ...seen.setup,
      ...direct3d.filter((line) => !mayBeOff && !line.includes("d3ddriverquery")),
    ];
    if (lines.length + damage.length + suspicions.length === 0) return null;
    const sure = lines.length > 0 || (damage.length > 0 && facts.failing);
    return {
      certainty: sure ? "high" : "medium",
      message: `The game's private Windows folder ${lines.length + damage.length > 0 ? "is" : "may be"} damaged.`,
      evidence: [...lines, ...damage, ...suspicions],
      fixes: [RESET_PREFIX],
    };
  },
  examples: [
    { log: ["wine: could not load kernel32.dll, status c0000135"], fix: /^reset_prefix$/ },
    { log: ["OSError: [Errno 39] Directory not empty: '/x/compatdata/1/pfx/drive_c/users'"], fix: /^reset_prefix$/ },
    {
      log: ['  File "/x/Proton 10.0/proton", line 63, in upgrade_pfx', "ValueError: not enough values to unpack"],
      logKind: "console",
      fix: /^reset_prefix$/,
    },
    { log: [notFound("ucrtbase.dll", "C:\\windows\\syswow64\\sechost.dll")], fix: /^reset_prefix$/ },
    { log: [notFound("d3d11.dll")], fix: /^reset_prefix$/ },
    { log: [notFound("d3d12.dll", "d3ddriverquery64.exe")], fix: null, silent: true },
    {
      problem: "crashes at once",
      arrange: (d) => Object.assign(d.prefixes[0] ?? {}, { version: "GE-Proton9-27" }),
      fix: /^reset_prefix$/,
    },
    {
      log: ["wine: could not load kernel32.dll, status c0000135"],
      arrange: (d) => Object.assign(d.machine.drives[0] ?? {}, { filesystem: "exfat" }),
      fix: /ext4/,
      silent: true,
    },
    {
      log: ["Proton: Upgrading prefix from 9.0-203 to 10.0-1", "Proton: Prefix has an invalid version?!"],
      fix: null,
      silent: true,
    },
    {
      log: ['err:process:init_windows_dirs directory L"C:\\\\windows" could not be created, error 2'],
      fix: /^reset_prefix$/,
    },
  ],
});
