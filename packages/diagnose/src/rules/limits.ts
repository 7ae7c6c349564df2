import { setVariable } from "@funfa/plan/launch-options/edit";
import type { Machine } from "@funfa/plan/machine";
import { type Facts, failure, type Host, hasProtonLog, isOn, looksModern } from "../facts.ts";
import { lastChange, launchedSince } from "../history.ts";
import { installCommand, sysctl } from "../remedies/distribution.ts";
import { firstCores, guessOptions, manual, paste, setVariables } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { saying } from "../wording.ts";

/** What the chosen Proton does for this game unasked. */
const builtIn = (facts: Facts) => facts.protonBuilds.find((build) => build.name === facts.tool?.name);

/** Proton's own threshold. */
const ENOUGH_FILES = 524288;

function fewFiles({ limits, os }: Machine, limit = limits.openFiles): Diagnosis[] {
  if (limit === null || limit >= ENOUGH_FILES) return [];
  const setting = `DefaultLimitNOFILE=1024:${ENOUGH_FILES}`;
  const write = (scope: string): string =>
    paste(
      `printf '[Manager]\\n${setting}\\n' | sudo install -D -m644 /dev/stdin /etc/systemd/${scope}.conf.d/files.conf`,
    );
  const how =
    os.family === "nixos"
      ? ["Add this to /etc/nixos/configuration.nix, and rebuild:", paste(`systemd.user.extraConfig = "${setting}";`)]
      : ["In a terminal, run:", write("system"), write("user")];
  return [
    {
      certainty: "medium",
      message: "Your system lets a program open too few files at once for Proton.",
      evidence: [`The limit is ${limit}; Proton asks for ${ENOUGH_FILES}.`],
      fixes: [
        [manual("Raise the limit on open files", "This helps every game.", ...how, "Then restart the computer.")],
      ],
    },
  ];
}

export const openFiles = rule({
  id: "open-file-limit",
  build: "windows",
  signs: {
    exhausted: ["Too many open files", saying("too many open files|\\bEMFILE\\b")],
    warnings: ["Low file descriptor limit", /esync: .{0,40}Bad file descriptor/],
  },
  explains: ["broken-prefix", "steam-runtime"],
  survey: ({ machine }) => fewFiles(machine),
  check(facts, { exhausted, warnings }) {
    // Proton's warning gives the limit that the game really had, which may differ from this terminal's.
    const warned = [...warnings, ...facts.freshLogs.flatMap(({ header }) => header.WARNING ?? [])].filter((line) =>
      line.includes("descriptor"),
    );
    const [low] = fewFiles(facts.machine, Number(/limit: (\d{1,9})/.exec(warned.join())?.[1]) || undefined);
    const why = "The game then keeps far fewer files open. It needs no password.";
    const esyncIsOff = builtIn(facts)?.flags.includes("noesync");
    const noEsync = esyncIsOff
      ? null
      : setVariables(facts, { PROTON_NO_ESYNC: "1" }, "Turn esync off for this game", why);
    if (exhausted.length === 0 && !(low && (facts.failing || warned.length > 0) && noEsync)) return null;
    return {
      certainty: exhausted.length > 0 ? "high" : "medium",
      message: low?.message ?? "The game opens ever more files through Proton's esync, until none are left.",
      evidence: [...(low?.evidence ?? []), ...warned, ...exhausted, ...failure(facts)],
      fixes: [...(low?.fixes ?? []), [noEsync]],
    };
  },
  examples: [
    {
      problem: "does not start",
      arrange: (d) => Object.assign(d.machine.limits, { openFiles: 4096 }),
      fix: /^manual .*DefaultLimitNOFILE=1024:524288/,
    },
    { log: ["eventfd: Too many open files"], fix: /^set_launch_options PROTON_NO_ESYNC=1 %command%$/ },
    { arrange: (d) => Object.assign(d.machine.limits, { openFiles: 4096 }), fix: null, silent: true },
  ],
});

export const cpuCores = rule({
  id: "cpu-cores",
  build: "windows",
  signs: {
    division: ["division by zero", "divide by zero", "EXCEPTION_INT_DIVIDE_BY_ZERO", "c0000094"],
    counted: [
      "oo many threads",
      "oo many cores",
      "oo many processors",
      saying("(?:too many|out of|more than \\d{2,3}) (?:logical |worker )?(?:thread|core|cpu|processor)s?\\b"),
    ],
  },
  check(facts, seen) {
    const threads = facts.machine.cpu.threads ?? 0;
    const isLast = (line: string): boolean => facts.freshLogs.some(({ tail }) => tail.slice(-3).includes(line));
    const fatal = seen.division.filter((line) => facts.failing || line.includes("Unhandled") || isLast(line));
    const lines = [...seen.counted, ...fatal];
    const capped =
      builtIn(facts)?.cpuLimit ||
      facts.variable("WINE_CPU_TOPOLOGY") ||
      facts.variable("PROTON_CPU_TOPOLOGY") ||
      (facts.protonfix?.active && facts.protonfix.python.includes("set_cpu_topology"));
    const suspected = threads >= 24 && facts.failing && !looksModern(facts);
    if (capped || !(suspected || (threads > 12 && lines.length > 0))) return null;
    const certainty = lines.length > 0 && threads >= 24 ? "high" : lines.length > 0 || facts.is32Bit ? "medium" : "low";
    const options = setVariable(facts.options, "WINE_CPU_TOPOLOGY", firstCores(8));
    return {
      certainty,
      message: "Older games often fail on a processor with as many cores as yours.",
      evidence: [`The processor has ${threads} threads.`, ...lines, ...failure(facts)],
      fixes: [[guessOptions(facts, options, "Show the game only eight cores", "Eight are plenty for it.")]],
    };
  },
  examples: [
    {
      log: ["wine: Unhandled division by zero at address 00470631 (thread 016c), starting debugger..."],
      arrange: (d) => Object.assign(d.machine.cpu, { threads: 32 }),
      fix: /^set_launch_options WINE_CPU_TOPOLOGY=8:0,1,2,3,4,5,6,7 %command%$/,
    },
    {
      log: ["Assertion failed: Too many threads"],
      arrange: (d) => Object.assign(d.machine.cpu, { threads: 64 }),
      fix: /^set_launch_options WINE_CPU_TOPOLOGY=8:/,
    },
    {
      problem: "does not start",
      arrange(d) {
        d.machine.cpu.threads = 32;
        d.folder.programs[0]?.imports.push("d3d12.dll");
      },
      fix: /^set_launch_options PROTON_LOG=1 %command%\n/,
      silent: true,
    },
    {
      problem: "does not start",
      bits: 32,
      arrange(d) {
        d.machine.cpu.threads = 32;
        d.protonBuilds.push({ name: "proton_10", variables: null, flags: [], cpuLimit: 16 });
      },
      fix: /^set_launch_options PROTON_LOG=1 %command%\n/,
      silent: true,
    },
    {
      log: ["Out of thread ids. Decrease the number of threads"],
      logKind: "console",
      arrange: (d) => Object.assign(d.machine.cpu, { threads: 128 }),
      fix: /WINE_CPU_TOPOLOGY=8:/,
    },
  ],
});

type Restriction = Exclude<Machine["limits"]["userNamespaces"], "allowed">;

function allowNamespaces(machine: Machine, restriction: Restriction): string[] {
  if (restriction === "clone-disabled") return sysctl(machine, "kernel.unprivileged_userns_clone", 1);
  if (restriction === "none-allowed") return sysctl(machine, "user.max_user_namespaces", 15000);
  const profile = "/etc/apparmor.d/bwrap-userns-restrict";
  return [
    "Turn on AppArmor's own profile for bubblewrap, which lifts the restriction for that one program:",
    installCommand(machine, "bubblewrap apparmor-profiles") ?? "Install bubblewrap and AppArmor's extra profiles.",
    paste(`sudo cp -n /usr/share/apparmor/extra-profiles/bwrap-userns-restrict ${profile}`),
    paste(`sudo apparmor_parser -r ${profile}`),
  ];
}

const RESTRICTIONS: Record<Restriction, string> = {
  apparmor: "kernel.apparmor_restrict_unprivileged_userns is 1.",
  "clone-disabled": "kernel.unprivileged_userns_clone is 0.",
  "none-allowed": "user.max_user_namespaces is 0.",
};

function noNamespaces({ machine }: Host, restriction: Restriction): Diagnosis {
  const why = "Steam builds that container with user namespaces.";
  return {
    certainty: "high",
    message: "Your system forbids the container that Steam runs games in.",
    evidence: restriction === machine.limits.userNamespaces ? [RESTRICTIONS[restriction]] : [],
    fixes: [[manual("Allow Steam's container", why, ...allowNamespaces(machine, restriction))]],
  };
}

export const userNamespaces = rule({
  id: "user-namespaces",
  // The words around these may be translated.
  signs: {
    uidMap: ["setting up uid map", "Failed RTM_NEWADDR"],
    refused: [
      "No permissions to creat",
      "reating new namespace failed",
      "requires user namespaces",
      saying("bwrap: |CLONE_NEWUSER", "namespace|CLONE_NEWUSER", "fail|not permitted|denied"),
    ],
  },
  explains: ["steam-runtime", "disk-full"],
  // Ubuntu restricts them on every machine, and its own Steam package comes with an exception.
  survey: (host) => {
    const { userNamespaces: state } = host.machine.limits;
    return state === "allowed" || state === "apparmor" ? [] : [noNamespaces(host, state)];
  },
  check(facts, { uidMap, refused }) {
    const state = facts.machine.limits.userNamespaces;
    const lines = [...uidMap, ...refused];
    if (lines.length === 0 && (state === "allowed" || !facts.reported("start") || hasProtonLog(facts))) return null;
    const full = lines.some((line) => /No space|ENOSPC|max_user_namespaces/.test(line));
    const byLog = uidMap.length > 0 ? "apparmor" : full ? "none-allowed" : "clone-disabled";
    const found = noNamespaces(facts, state === "allowed" ? byLog : state);
    // A launch that leaves no log, though logging is on, stops before Proton runs.
    const stopsEarly = isOn(facts, "PROTON_LOG") && launchedSince(facts, lastChange(facts)?.appliedAt ?? 0);
    const certainty = lines.length > 0 ? "high" : state === "apparmor" && !stopsEarly ? "hint" : "medium";
    const message =
      certainty === "hint" ? "If no game starts at all, AppArmor may be stopping Steam's container." : found.message;
    return { ...found, certainty, message, evidence: [...found.evidence, ...lines, ...facts.report] };
  },
  examples: [
    {
      log: ["bwrap: setting up uid map: Keine Berechtigung"],
      logKind: "console",
      os: "debian",
      fix: /apparmor_parser/,
    },
    {
      log: ["bwrap: No permissions to creating new namespace"],
      logKind: "console",
      fix: /unprivileged_userns_clone = 1/,
    },
    {
      log: ["bwrap: Creating new namespace failed: nesting depth or /proc/sys/user/max_*_namespaces exceeded (ENOSPC)"],
      logKind: "console",
      fix: /max_user_namespaces = 15000/,
    },
    {
      problem: "does not start",
      options: "PROTON_LOG=1 %command%",
      log: ["Removing process 4242"],
      logKind: "console",
      arrange: (d) => Object.assign(d.machine.limits, { userNamespaces: "apparmor" }),
      fix: /apparmor_parser/,
    },
    { arrange: (d) => Object.assign(d.machine.limits, { userNamespaces: "apparmor" }), fix: null, silent: true },
  ],
});
