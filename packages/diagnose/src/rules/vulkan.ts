import { removeVariable } from "@funfa/plan/launch-options/edit";
import { variableValue } from "@funfa/plan/launch-options/parse";
import type { Gpu } from "@funfa/plan/machine";
import { type Facts, failure, type Host, isOn, NO_GRAPHICS } from "../facts.ts";
import {
  dependsOnVulkan,
  driversOf,
  isPastUpdates,
  isSoftware,
  mainGpu,
  predatesVulkan,
  SOME_GPU,
  vulkanMinor,
} from "../gpus.ts";
import { installVulkan, unsetVariable, updateDriver } from "../remedies/distribution.ts";
import { changeOptions, setVariables, useTool, valveBuild } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { saying } from "../wording.ts";

const SIGNS = {
  noInstance: [
    "VK_KHR_surface not supported",
    "wine_vkCreateInstance",
    "create Vulkan instance",
    "vkCreateInstance failed",
    "Failed to load vulkan library",
    "Failed to create instance",
    "Unable to initialize Vulkan",
    "Failed to load libvulkan",
    "Failed to load Wine graphics driver supporting Vulkan",
    "vkGetInstanceProcAddr not found",
    "VK_ERROR_INCOMPATIBLE_DRIVER",
    "Found no drivers!",
    saying("vkCreateInstance", "fail|error"),
    saying(
      "(?:lib|wine)vulkan\\.(?:so|dll)|vulkan-1\\.dll",
      "cannot open shared|fail\\w{0,3} to (?:load|init)|not load",
    ),
    saying("\\bno (?:\\w{1,12} )?vulkan (?:\\w{1,12} )?(?:driver|device|support)|Failed to detect any valid GPUs"),
  ],
  noAdapters: ["No adapters found"],
  devices: ["Device name:", "info:    Device : ", "Found device: ", " adapter: ", "info:    Driver : "],
  noGraphics: [NO_GRAPHICS],
  builds: ["Build: x86 "],
  passedOver: ["Skipping: Software driver"],
};

type Seen = Record<keyof typeof SIGNS, string[]>;

/** The lines that show that no real graphics card could be reached through Vulkan. */
function noVulkan({ game }: Facts, { noInstance, noAdapters, devices, passedOver }: Seen): string[] {
  const failed = noInstance.filter((line) => !line.includes("wine_vkCreateInstance") || /res=-|Failed/.test(line));
  if (devices.some((line) => !isSoftware(line))) return [];
  // DXVK skips the software device only when there is a real one.
  const used = devices.filter(
    (line) => !line.includes("Skipping") && !(line.includes("Found") && passedOver.length > 0),
  );
  return [...failed, ...(game.launchOptions.includes("_FILTER_DEVICE_") ? [] : noAdapters), ...used];
}

/** The word sizes for which the card has no driver or no loader. A Flatpak does not use the system's. */
function missingBits({ machine, packaging }: Host, gpu: Gpu): number[] {
  const { vulkan } = machine;
  if (!vulkan || packaging !== "native" || gpu.vendor === "other" || predatesVulkan(gpu)) return [];
  const bits = driversOf(machine, gpu).flatMap((driver) => driver.bits);
  const wanted = machine.cpu.arch === "x86_64" ? [64, 32] : [64];
  return wanted.filter((size) => !bits.includes(size) || !vulkan.loaderBits.includes(size));
}

function absent(host: Host, gpu: Gpu, bits: 32 | 64): Omit<Diagnosis, "certainty"> {
  const part = host.machine.vulkan?.loaderBits.includes(bits) ? "driver" : "loader";
  return {
    message:
      bits === 64
        ? "Vulkan, which Proton draws games with, is not installed for your graphics card."
        : "The 32-bit half of your Vulkan driver is missing, so 32-bit games and launchers cannot draw.",
    evidence: [`No ${bits}-bit Vulkan ${part} was found for ${gpu.name}.`],
    fixes: [[installVulkan(host, gpu, { only32: bits === 32 })]],
  };
}

const NO_SURFACE = "info:  Required Vulkan extension VK_KHR_surface not supported";
const NO_ADAPTERS = "warn:  DXVK: No adapters found. Please check your device filter settings";
const DRIVER_LISTS = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"];

const staleList = ({ name, value }: { name: string; value: string }): Diagnosis => ({
  certainty: "high",
  message: `${name} tells games to use a Vulkan driver that is not there.`,
  evidence: [`${name}=${value}`],
  fixes: [[unsetVariable(name)]],
});

const staleLists = ({ machine }: Host): Diagnosis[] =>
  machine.environment
    .filter(({ name, namesMissingFile }) => DRIVER_LISTS.includes(name) && namesMissingFile)
    .map(staleList);

export const vulkanDriverList = rule({
  id: "vulkan-driver-list",
  signs: SIGNS,
  explains: ["vulkan-missing", "vulkan-32bit"],
  survey: staleLists,
  check(facts, seen) {
    const lines = noVulkan(facts, seen);
    const name = DRIVER_LISTS.find((list) => facts.variable(list));
    if (!name) return null;
    const diagnosis = staleList({ name, value: facts.variable(name) ?? "" });
    const evidence = [...diagnosis.evidence, ...lines];
    if (variableValue(facts.options, name) === null) {
      return lines.length > 0 || staleLists(facts).length > 0 ? { ...diagnosis, evidence } : null;
    }
    if (lines.length === 0 && !facts.reported("start")) return null;
    const why = "Without it, the game finds the installed driver by itself.";
    const remove = changeOptions(facts, removeVariable(facts.options, name), `Remove ${name}`, why);
    return { ...diagnosis, certainty: lines.length > 0 ? "high" : "medium", evidence, fixes: [[remove]] };
  },
  examples: [
    {
      log: [NO_SURFACE],
      arrange: (d) =>
        d.machine.environment.push({ name: "VK_ICD_FILENAMES", value: "/a.json", namesMissingFile: true }),
      fix: /^manual .*grep -rs VK_ICD_FILENAMES/,
    },
    {
      log: [NO_SURFACE],
      options: "VK_ICD_FILENAMES=/a.json %command% -novid",
      fix: /^set_launch_options %command% -novid$/,
    },
  ],
});

export const vulkanMissing = rule({
  id: "vulkan-missing",
  signs: SIGNS,
  explains: ["vulkan-32bit", "wrong-gpu", "cpu-cores"],
  survey(host) {
    const gpu = mainGpu(host.machine);
    return gpu && missingBits(host, gpu).includes(64) ? [{ certainty: "high", ...absent(host, gpu, 64) }] : [];
  },
  check(facts, seen) {
    const gpu = mainGpu(facts.machine) ?? SOME_GPU;
    const [lines, missing] = [noVulkan(facts, seen), missingBits(facts, gpu)];
    if (missing.includes(64)) {
      const found = absent(facts, gpu, 64);
      const needed = dependsOnVulkan(facts);
      const certainty = needed || lines.length > 0 ? "high" : facts.problem ? "medium" : "hint";
      return { ...found, certainty, evidence: [...found.evidence, ...lines] };
    }
    // A log in which only the software device appears, even as skipped, is worth a guess when the player has trouble.
    const onlySoftware = seen.devices.every(isSoftware) && facts.reported("start", "slow") ? seen.devices : [];
    const evidence = lines.length > 0 ? lines : onlySoftware;
    if (evidence.length === 0 || missing.includes(32)) return null;
    const message = evidence.some(isSoftware)
      ? "The game finds no graphics card, only the processor's slow stand-in for one, so the Vulkan driver is broken."
      : "The game cannot start Vulkan, which Proton draws games with.";
    const only32 = facts.is32Bit || seen.builds.length > 0;
    return {
      certainty: lines.length > 0 ? "high" : "low",
      message,
      evidence,
      fixes: [[installVulkan(facts, gpu, { only32, again: true })]],
    };
  },
  examples: [
    { arrange: (d) => d.machine.vulkan?.drivers.pop(), fix: /pacman -S --needed vulkan-radeon lib32-vulkan-radeon / },
    {
      hardware: "nvidia",
      os: "fedora",
      arrange: (d) => d.machine.vulkan?.loaderBits.splice(0),
      fix: /dnf install xorg-x11-drv-nvidia-libs.x86_64 .*vulkan-loader.x86_64/,
    },
    {
      log: ["info:    Device name:     : llvmpipe (LLVM 15.0.7, 256 bits)"],
      hardware: "intel",
      fix: /pacman -S vulkan-intel /,
    },
    {
      log: [NO_SURFACE],
      arrange: (d) => Object.assign(d.setup, { packaging: "flatpak" }),
      fix: /^manual .* flatpak update$/,
    },
    { log: [NO_SURFACE], hardware: "deck", fix: /^manual (?!.*pacman).*Check For Updates/ },
    {
      log: [
        "info:  Found device: AMD Radeon RX 6800",
        "info:  Found device: llvmpipe",
        "info:    Skipping: Software driver",
      ],
      fix: null,
      silent: true,
    },
    { log: ["warn:  Skipping CPU adapter: llvmpipe (LLVM 15.0.7, 256 bits)"], fix: null, silent: true },
    {
      log: ["info:  llvmpipe (LLVM 17.0.6, 256 bits):", "info:    Driver : llvmpipe 0.0.1"],
      fix: /pacman -S vulkan-radeon /,
    },
    { log: ["info:    Driver : radv 24.0.5", "info:    Driver : llvmpipe 0.0.1"], fix: null, silent: true },
    { log: ["libvulkan.so.1: cannot open shared object file"], logKind: "console", fix: /vulkan-icd-loader/ },
  ],
});

export const vulkan32Bit = rule({
  id: "vulkan-32bit",
  signs: SIGNS,
  explains: ["cpu-cores", "wrong-gpu"],
  survey(host) {
    const gpu = mainGpu(host.machine);
    return gpu && missingBits(host, gpu).join() === "32" ? [{ certainty: "medium", ...absent(host, gpu, 32) }] : [];
  },
  check(facts, seen) {
    const gpu = mainGpu(facts.machine);
    if (!gpu || missingBits(facts, gpu).join() !== "32") return null;
    const [lines, found] = [[...noVulkan(facts, seen), ...seen.noGraphics], absent(facts, gpu, 32)];
    const small = facts.game.build === "native" ? undefined : facts.folder?.programs.find(({ bits }) => bits === 32);
    const troubled = facts.failing || facts.reported("slow", "picture");
    // Whatever device a 32-bit game found, it was not this card.
    const sure = lines.length > 0 || (facts.is32Bit && (troubled || seen.devices.length > 0));
    return {
      ...found,
      certainty: sure
        ? "high"
        : facts.is32Bit || (small && troubled)
          ? "medium"
          : facts.reported("start")
            ? "low"
            : "hint",
      evidence: [...found.evidence, ...(small ? [`${small.path} is a 32-bit program.`] : []), ...lines],
    };
  },
  examples: [
    {
      log: ["info:  Build: x86 gcc 10.3.0", NO_SURFACE],
      os: "debian",
      arrange: (d) => d.machine.vulkan?.drivers[0]?.bits.shift(),
      fix: /add-architecture i386.*apt install mesa-vulkan-drivers:i386 libvulkan1:i386/,
    },
    {
      log: ["info:    Device name:     : Intel(R) UHD Graphics 630"],
      bits: 32,
      hardware: "hybrid-nvidia",
      arrange: (d) => d.machine.vulkan?.drivers[1]?.bits.shift(),
      fix: /lib32-nvidia-utils/,
    },
    { bits: 32, os: "suse", arrange: (d) => d.machine.vulkan?.drivers[0]?.bits.shift(), fix: /libvulkan_radeon-32bit/ },
    { arrange: (d) => d.machine.vulkan?.drivers[0]?.bits.shift(), fix: null },
    {
      log: ["Failed to create D3D9 device"],
      logKind: "given",
      arrange: (d) => d.machine.vulkan?.drivers[0]?.bits.shift(),
      fix: /lib32-vulkan-radeon/,
    },
  ],
});

function tooOld(host: Host, gpu: Gpu, evidence: string[]): Diagnosis {
  const isPast = isPastUpdates(gpu) || predatesVulkan(gpu);
  const fixes = isPast ? [] : [[updateDriver(host, gpu, "Today's Proton needs a recent one.")]];
  const message = isPast
    ? "Your graphics card is too old for Vulkan 1.3, which Proton 8 and later draw with."
    : "Your graphics driver is too old for this Proton.";
  return { certainty: "high", message, evidence, fixes };
}

function declaredTooOld({ machine, packaging }: Host, gpu: Gpu): string[] {
  if (predatesVulkan(gpu)) return [`${gpu.name} has no Vulkan.`];
  const minor = packaging === "native" || gpu.vendor === "nvidia" ? vulkanMinor(machine, gpu) : null;
  return minor !== null && minor < 3 ? [`The driver of ${gpu.name} offers Vulkan 1.${minor}.`] : [];
}

/** DXVK 2.7, which GE-Proton has from 10-10 and Valve's newest builds too, refuses NVIDIA's 535 series. */
function behindDxvk({ tool }: Facts, gpu: Gpu): string[] {
  const isRecent = tool !== null && (tool.version?.[0] ?? 10) >= 10;
  const isBehind = gpu.vendor === "nvidia" && Number.parseInt(gpu.driverVersion ?? "", 10) < 550;
  return isRecent && isBehind ? [`NVIDIA's driver is version ${gpu.driverVersion}.`] : [];
}

export const vulkanTooOld = rule({
  id: "vulkan-too-old",
  build: "windows",
  signs: {
    skipped: ["Skipping Vulkan 1.", "Skipping: Device does not support", "Skipping: Unsupported Vulkan"],
    noAdapters: SIGNS.noAdapters,
    devices: SIGNS.devices,
  },
  explains: ["vulkan-missing", "wrong-gpu", "cpu-cores"],
  survey(host) {
    const gpu = mainGpu(host.machine);
    const evidence = gpu ? declaredTooOld(host, gpu) : [];
    return gpu && evidence.length > 0 ? [tooOld(host, gpu, evidence)] : [];
  },
  check(facts, seen) {
    if (isOn(facts, "PROTON_USE_WINED3D")) return null;
    const gpu = mainGpu(facts.machine) ?? SOME_GPU;
    // Newer DXVK does not name the device in the line that skips it, and that may be the software one.
    const isUnclear = seen.noAdapters.length === 0 && seen.devices.some(isSoftware);
    const skipped = seen.skipped.filter((line) => !isSoftware(line) && !(isUnclear && line.includes("Skipping: ")));
    // Skipping an old built-in chip is harmless while another card is left.
    const logged = skipped.length > 0 && (seen.noAdapters.length > 0 || facts.failing || facts.machine.gpus.length < 2);
    const declared = (facts.tool?.version?.[0] ?? 8) >= 8 || predatesVulkan(gpu) ? declaredTooOld(facts, gpu) : [];
    const behind = facts.reported("start") || seen.noAdapters.length > 0 ? behindDxvk(facts, gpu) : [];
    if (!logged && declared.length + behind.length === 0) return null;
    const found = tooOld(facts, gpu, [...declared, ...behind, ...skipped, ...seen.noAdapters, ...failure(facts)]);
    const lacks13 = declared.length > 0 || isPastUpdates(gpu) || skipped.some((line) => /Vulkan 1\.[0-2]/.test(line));
    const older = useTool(facts, valveBuild(facts, lacks13 ? 7 : 9), "It asks less of the graphics driver.");
    const openGl = setVariables(
      facts,
      { PROTON_USE_WINED3D: "1" },
      "Draw with OpenGL",
      "It is slower, but needs no Vulkan.",
    );
    const sure = logged || seen.noAdapters.length > 0 || (declared.length > 0 && facts.failing);
    return {
      ...found,
      certainty: sure ? "high" : "medium",
      fixes: [...(found.fixes ?? []), predatesVulkan(gpu) ? null : [older], [openGl]],
    };
  },
  examples: [
    {
      log: ["info:    Skipping: Device does not support required feature 'maintenance5'", NO_ADAPTERS],
      hardware: "nvidia",
      fix: /^manual Update the graphics driver.*pacman -Syu/,
    },
    {
      log: ["warn:  Skipping Vulkan 1.2 adapter: GeForce GTX 770", NO_ADAPTERS],
      hardware: "nvidia",
      arrange: (d) => Object.assign(d.machine.gpus[0] ?? {}, { pciId: "10DE:1184" }),
      fix: /^set_proton proton_7$/,
    },
    {
      log: [
        "info:  Found device: AMD Radeon RX 6800",
        "info:  Found device: llvmpipe",
        "info:    Skipping: Device does not support required feature 'maintenance6'",
      ],
      fix: null,
      silent: true,
    },
    {
      log: ["warn:  Skipping Vulkan 1.2 adapter: Intel(R) HD Graphics"],
      hardware: "hybrid-nvidia",
      fix: null,
      silent: true,
    },
    {
      hardware: "nvidia",
      arrange(d) {
        Object.assign(d.machine.gpus[0] ?? {}, { pciId: "10DE:0DE0" });
        d.machine.vulkan?.drivers.pop();
      },
      fix: /^set_launch_options PROTON_USE_WINED3D=1 %command%$/,
    },
  ],
});
