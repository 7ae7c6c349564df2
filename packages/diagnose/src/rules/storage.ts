import type { Drive, Machine } from "@funfa/plan/machine";
import { isWithin } from "@funfa/plan/places";
import type { Step } from "@funfa/plan/step";
import { showArgv } from "@funfa/plan/step-facts";
import { formatBytes, GB, MB } from "@funfa/plan/units";
import { type Facts, failure } from "../facts.ts";
import { sysctl } from "../remedies/distribution.ts";
import { manual, paste } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { saying } from "../wording.ts";

/** `holds` comes before mount points, as it has followed links. */
function driveOf({ drives }: Machine, path: string | null | undefined): Drive | undefined {
  const deepest = (folders: (drive: Drive) => string[]): Drive | undefined =>
    drives
      .flatMap((drive) => folders(drive).map((folder) => ({ drive, folder })))
      .filter(({ folder }) => path && isWithin(path, folder))
      .sort((a, b) => b.folder.length - a.folder.length)[0]?.drive;
  return deepest((drive) => drive.holds) ?? deepest((drive) => [drive.mountPoint]);
}

/** Until the first launch there is no prefix, and Steam will put it in the game's library. */
const prefixDrive = ({ machine, game }: Facts): Drive | undefined => driveOf(machine, game.prefix ?? game.folder);

const drivesInUse = (facts: Facts): Drive[] => [
  ...new Set(
    [facts.game.folder, facts.game.prefix, facts.tool?.folder].flatMap((path) => driveOf(facts.machine, path) ?? []),
  ),
];

const hasNoLinks = ({ filesystem }: Drive): boolean => /^(?:exfat|vfat|msdos|fuse\.exfat)/.test(filesystem);
/** `fuseblk` is nearly always NTFS. */
const isForeign = (drive: Drive): boolean => hasNoLinks(drive) || /^(?:ntfs|fuseblk|cifs|smb)/.test(drive.filesystem);

const describe = ({ mountPoint, filesystem }: Drive): string =>
  `${mountPoint} is ${filesystem === "fuseblk" ? "fuseblk (NTFS or exFAT)" : filesystem}.`;

const MOVE = manual(
  "Move the game to a Linux drive",
  "Proton needs links and file names that Windows drives do not allow.",
  "In Steam, open Settings, then Storage, and add a library on a drive formatted as ext4 or btrfs.",
  "Tick the game there and choose Move. Do the same for Proton and Steam Linux Runtime if they are on the old drive.",
  "Formatting a drive erases it, so copy everything off it first if you go that way.",
);

const foreign = (drive: Drive | undefined): Diagnosis => ({
  certainty: drive && hasNoLinks(drive) ? "high" : "hint",
  message: "A drive formatted for Windows holds Proton's files, which often cannot work there.",
  evidence: drive ? [describe(drive)] : [],
  fixes: [[MOVE]],
});

export const UNUSABLE_PREFIX = [
  "could not load kernel32.dll",
  "could not load ntdll",
  "is a 32-bit installation",
  "not a valid registry file",
  saying('"C:\\\\+windows(?:\\\\+sys\\w{5})?\\\\*"', "could not be created|cannot (?:open|set the dir)"),
];

/** The lines in which the shell could not start Proton's own script. */
export const protonRefused = (lines: string[]): string[] =>
  lines.filter((line) =>
    /\/(?:GE-)?Proton[^/:]{0,40}(?:\/proton)?: (?:Permission denied|No such file|not found)/.test(line),
  );

export const filesystem = rule({
  id: "filesystem",
  build: "windows",
  signs: {
    errors: ["Error: [Errno "],
    unusable: [...UNUSABLE_PREFIX, "fchmod: Operation not permitted"],
    denied: [": Permission denied"],
  },
  explains: ["broken-prefix", "steam-runtime", "proton-damaged"],
  survey: ({ machine }) => machine.drives.filter(isForeign).map(foreign),
  check(facts, { errors, unusable, denied }) {
    const drive = [prefixDrive(facts), driveOf(facts.machine, facts.tool?.folder)].find((one) => one && isForeign(one));
    const unlinkable = /\[Errno (?:22\].*(?:drive_c|dosdevices)|1\].* -> |38\]|95\])/;
    const lines = errors.filter((line) => unlinkable.test(line) || (drive && !/\[Errno (?:28|122)\]/.test(line)));
    if (drive) lines.push(...unusable, ...protonRefused(denied));
    else if (lines.length === 0) return null;
    const found = foreign(drive);
    const stopped = facts.freshLogs.some((log) => log.headerOnly) || Boolean(facts.prefix?.damage.length);
    const sure = lines.length > 0 || stopped || found.certainty === "high";
    return {
      ...found,
      certainty: sure ? "high" : facts.failing ? "medium" : "hint",
      evidence: [...found.evidence, ...lines, ...failure(facts)],
    };
  },
  examples: [
    { log: ["OSError: [Errno 22] Invalid argument: '../drive_c' -> '/mnt/pfx//dosdevices/c:'"], fix: /ext4 or btrfs/ },
    { arrange: (d) => Object.assign(d.machine.drives[0] ?? {}, { filesystem: "exfat" }), fix: /ext4 or btrfs/ },
    {
      log: ["wine: could not load kernel32.dll"],
      arrange: (d) => Object.assign(d.machine.drives[0] ?? {}, { filesystem: "fuseblk" }),
      fix: /ext4 or btrfs/,
    },
    {
      log: ["/bin/sh: /mnt/steamapps/common/Proton 10.0/proton: Permission denied"],
      logKind: "console",
      arrange: (d) => Object.assign(d.machine.drives[0] ?? {}, { filesystem: "fuseblk" }),
      fix: /ext4 or btrfs/,
    },
    { arrange: (d) => Object.assign(d.machine.drives[0] ?? {}, { filesystem: "ntfs3" }), fix: null },
    {
      log: ["wine: cannot find '/mnt/steamapps/common/Example/Game.exe'"],
      arrange: (d) => Object.assign(d.machine.drives[0] ?? {}, { filesystem: "fuseblk" }),
      fix: /ext4 or btrfs/,
    },
    { log: ['wine: cannot find L"C:\\\\windows\\\\system32\\\\winemenubuilder.exe"'], fix: null, silent: true },
  ],
});

export const prefixOwner = rule({
  id: "prefix-owner",
  build: "windows",
  signs: { foreign: ["is not owned by you"], errors: ["Error: [Errno 13]", "Error: [Errno 1]"] },
  explains: ["broken-prefix", "filesystem"],
  check(facts, seen) {
    // A refused link, which names two paths, is the drive's fault and not the owner's.
    const refused = seen.errors.filter(
      (line) => /compatdata|pfx/.test(line) && !(line.includes("1]") && line.includes(" -> ")),
    );
    const lines = [...seen.foreign, ...refused];
    if (lines.length === 0 && !facts.prefix?.ownedByOther) return null;
    const [drive, prefix] = [prefixDrive(facts), facts.game.prefix];
    const why = "Proton refuses a folder that is not yours, whatever its permissions.";
    const folder = prefix?.replace(/(\/compatdata\/\d+)\/pfx$/, "$1");
    const remount = manual(
      "Mount the drive as yours",
      why,
      "This drive has no owners of its own. Print the two options that make it yours:",
      paste('echo "uid=$(id -u),gid=$(id -g)"'),
      "Add them to the drive's options in /etc/fstab and restart the computer. Or move the game to an ext4 drive.",
    );
    const command = folder && paste(`sudo chown -R "$USER": ${showArgv([folder])}`);
    const own = command ? manual("Make the folder yours", why, "In a terminal, run:", command) : null;
    return {
      certainty: "high",
      message: "The game's private Windows folder belongs to another user.",
      evidence: [...(lines.length > 0 ? lines : [`${prefix} has another owner.`]), ...(drive ? [describe(drive)] : [])],
      fixes: drive && isForeign(drive) ? [[remount], [MOVE]] : [[own ?? MOVE]],
    };
  },
  examples: [
    { log: ["wineserver: /x/pfx is not owned by you"], fix: /sudo chown -R "\$USER": \S+\/compatdata\/\d+$/ },
    { log: ["PermissionError: [Errno 1] Operation not permitted: '/x/pfx/drive_c/a.dll'"], fix: /sudo chown -R/ },
    {
      log: ["wineserver: /x/pfx is not owned by you"],
      arrange: (d) => Object.assign(d.machine.drives[0] ?? {}, { filesystem: "fuseblk" }),
      fix: /^manual (?!.*chown).*uid=/,
    },
  ],
});

const forbidsPrograms = (drive: Drive): boolean => drive.options.includes("noexec");

const allowPrograms = (...lines: string[]): Step =>
  manual("Allow programs on the drive", "The game and Proton are programs.", ...lines);

const IN_FSTAB = "put exec last among the drive's options in /etc/fstab: user and users turn it off.";

const noExec = ({ mountPoint }: Drive): Diagnosis => ({
  certainty: "medium",
  message: "A drive that holds games is mounted so that no program may run from it.",
  evidence: [`${mountPoint} is mounted with noexec.`],
  fixes: [
    [
      allowPrograms(
        "Allow them for now:",
        paste(`sudo mount -o remount,exec ${showArgv([mountPoint])}`),
        `To keep it so, ${IN_FSTAB}`,
      ),
    ],
  ],
});

/** Wine blames noexec for any such refusal, and SELinux gives the same one. */
const NOT_BY_A_MOUNT: Diagnosis = {
  certainty: "high",
  message: "The system refuses to run the game's files, though funfa sees no drive that forbids programs.",
  evidence: [],
  fixes: [
    [
      allowPrograms(
        "If your system uses SELinux, as Fedora and openSUSE do, run:",
        paste("sudo setsebool -P selinuxuser_execmod 1"),
        `Otherwise ${IN_FSTAB}`,
      ),
    ],
  ],
};

export const noexec = rule({
  id: "noexec",
  signs: { refused: ["noexec filesystem", "mounted with execute permissions"], denied: [": Permission denied"] },
  explains: ["broken-prefix", "steam-runtime", "proton-damaged", "filesystem", "prefix-owner", "wrapper-fails"],
  survey: ({ machine }) =>
    machine.drives.filter((drive) => forbidsPrograms(drive) && drive.mountPoint !== "/tmp").map(noExec),
  check(facts, { refused, denied }) {
    const drive = drivesInUse(facts).find(forbidsPrograms);
    if (!drive && refused.length === 0) return null;
    const found = drive ? noExec(drive) : NOT_BY_A_MOUNT;
    const lines = [...refused, ...denied];
    // Wine can load some Windows games from such a drive, but Linux programs never start from it.
    const fatal = facts.game.build === "native" || drive === driveOf(facts.machine, facts.tool?.folder);
    const certainty = lines.length > 0 || facts.failing || fatal ? "high" : "hint";
    return { ...found, certainty, evidence: [...found.evidence, ...lines, ...failure(facts)] };
  },
  examples: [
    { problem: "does not start", arrange: (d) => d.machine.drives[0]?.options.push("noexec"), fix: /remount,exec \// },
    {
      log: ["err:virtual:map_file_into_view failed to set PROT_EXEC on file map, noexec filesystem?"],
      fix: /setsebool -P selinuxuser_execmod 1.*exec last/,
    },
  ],
});

/** Below this, Steam itself may not start. */
const LEAST_FREE = 512 * MB;

const isFull = ({ freeBytes }: Drive): boolean => freeBytes !== null && freeBytes < LEAST_FREE;

const freeUp = (...more: string[]): Step =>
  manual(
    "Free up disk space",
    "Games, Proton and Steam all write files as they start.",
    "Free up a few GB of disk space, for example under Settings, then Storage, in Steam. This shows which drive is full:",
    paste("df -h"),
    ...more,
  );

const fullDrives = (drives: Drive[]): Diagnosis => ({
  certainty: "high",
  message: "A drive is full.",
  evidence: drives.map((drive) => `${drive.mountPoint} has ${formatBytes(drive.freeBytes ?? 0)} free.`),
  fixes: [[freeUp()]],
});

export const diskFull = rule({
  id: "disk-full",
  signs: {
    // Steam's error 12 is its code for a full drive.
    full: [
      "No space left on device",
      "Error: [Errno 28]",
      "Disk quota exceeded",
      "failed with AppError_12 ",
      "ot enough disk space",
      "not enough space on the disk",
      saying(
        "(?:not enough|out of|insufficient|no) (?:free )?(?:disk|drive|storage) space|disk (?:is )?full|ERROR_DISK_FULL",
      ),
    ],
  },
  explains: ["broken-prefix", "steam-runtime"],
  survey: ({ machine }) => (machine.drives.some(isFull) ? [fullDrives(machine.drives.filter(isFull))] : []),
  check(facts, seen) {
    const said = /(?:disk|drive|card|storage|partition) (?:is )?full|(?:disk|storage|free|no|of) space\b/.test(
      facts.words,
    )
      ? facts.report
      : [];
    const lines = [...seen.full.filter((line) => !line.includes("inotify")), ...said];
    const shared = [facts.setup?.root, "/tmp"].flatMap((path) => driveOf(facts.machine, path) ?? []);
    const full = [...new Set([...drivesInUse(facts), ...shared])].filter(
      (drive) => isFull(drive) && !drive.options.includes("ro"),
    );
    if (lines.length + full.length === 0) return null;
    const found = fullDrives(full);
    const huge = facts.logs.find((log) => log.kind === "proton" && log.bytes > GB);
    const why = `It takes up ${formatBytes(huge?.bytes ?? 0)}. To free that space, then run the command that funfa prints.`;
    const mounts = lines.some((line) => line.includes("bind mount")) && full.length === 0;
    const limit = [
      "If none is full, the limit on mounts was reached instead.",
      ...sysctl(facts.machine, "fs.mount-max", 1000000),
    ];
    return {
      ...found,
      certainty: lines.length > 0 || facts.failing || /\bsav/.test(facts.words) ? "high" : "hint",
      evidence: [...found.evidence, ...lines],
      fixes: [
        huge ? [{ kind: "delete_log", title: "Delete the game's log", why }] : null,
        [freeUp(...(mounts ? limit : []))],
      ],
    };
  },
  examples: [
    { log: ["OSError: [Errno 28] No space left on device: '/x/pfx'"], fix: /^manual Free up.*df -h$/ },
    { log: ['LaunchApp failed with AppError_12 with "/x/libicudata.so"'], logKind: "console", fix: /^manual Free up/ },
    { log: ["bwrap: Can't bind mount /a on /b: No space left on device"], fix: /df -h.*fs.mount-max/ },
    {
      problem: "does not start",
      log: ["trace:seh:dispatch_exception"],
      arrange(d) {
        Object.assign(d.machine.drives[0] ?? {}, { freeBytes: 0 });
        Object.assign(d.logs[0] ?? {}, { bytes: 51 * GB });
      },
      fix: /^delete_log$/,
    },
  ],
});
