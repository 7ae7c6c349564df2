import { aDossier, aGpu, NOW, valveProton } from "../../../plan/test/support/dossier.ts";
import { LOG_SIGNS } from "../../src/draft.ts";
import { problemFrom } from "../../src/problem.ts";
import { linesWith } from "../../src/rule.ts";

const intel = { vendor: "intel", pciId: "8086:3E9B", name: "Intel UHD Graphics 630", driver: "i915", integrated: true };
const nvidia = { vendor: "nvidia", pciId: "10DE:2520", name: "RTX 3060", driver: "nvidia", driverVersion: "580.95.05" };
const GPUS = {
  nvidia: [nvidia],
  intel: [intel],
  "hybrid-nvidia": [intel, { ...nvidia, drivesDisplay: false }],
  "hybrid-amd": [intel, { drivesDisplay: false }],
  deck: [{ pciId: "1002:163F", name: "Van Gogh", integrated: true }],
};

/** A log as the scanner would hand it over: only the lines that hold a sign, and its end. */
export const aLog = (lines, changes = {}) => ({
  kind: "proton",
  path: "/home/player/steam-4000000.log",
  bytes: lines.join("\n").length,
  modified: NOW - 1000,
  header: {},
  headerOnly: lines.length === 0,
  lines: linesWith(lines, LOG_SIGNS).map((text) => ({ text, count: 1 })),
  tail: lines.filter((line) => !line.includes("trace:")),
  skippedBytes: 0,
  ...changes,
});

/** The Dossier that an example describes. */
export function situation({ log, logKind = "proton", problem, options = "", bits, hardware, os, arrange }) {
  const dossier = aDossier({
    game: { launchOptions: options },
    setup: { tools: [valveProton(10), valveProton(9)] },
    problem: problem ? problemFrom(problem) : null,
    logs: log ? [aLog(log, { kind: logKind })] : [],
  });
  const { machine } = dossier;
  if (bits) dossier.folder.programs[0].bits = bits;
  if (hardware) {
    machine.gpus = GPUS[hardware].map(aGpu);
    const [driver] = machine.vulkan.drivers;
    machine.vulkan.drivers = machine.gpus.map(({ vendor }) => ({ ...structuredClone(driver), vendor }));
  }
  if (hardware === "deck") {
    Object.assign(machine, { device: { kind: "steam-deck", name: "Steam Deck" }, session: "gaming-mode" });
  }
  const family = os ?? (hardware === "deck" ? "steamos" : "arch");
  Object.assign(machine.os, { family, id: family, name: family });
  arrange?.(dossier);
  return dossier;
}

/** One fix, a step a line: its kind and its values. */
export const fixText = (plan, number = 1) =>
  plan.steps
    .filter((step) => step.fix === number)
    .map(({ kind, title, why, fix, confidence, sources, writes, unchecked, status, detail, from, ...values }) => {
      const source = kind === "set_executable" || kind === "copy_saves" ? [from] : [];
      return [kind, ...source, ...Object.values(values).flat()].join(" ").replace(/\s+/g, " ").trim();
    })
    .join("\n");
