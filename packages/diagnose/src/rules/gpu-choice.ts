import { removeVariable } from "@funfa/plan/launch-options/edit";
import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import type { Gpu } from "@funfa/plan/machine";
import { type Facts, failure, type Host, isOn } from "../facts.ts";
import { dependsOnVulkan, isSoftware, mainGpu, namesIntegrated } from "../gpus.ts";
import { addedByFunfa } from "../history.ts";
import { installCommand, kernelArguments, updateDriver } from "../remedies/distribution.ts";
import { changeOptions, guessOptions, manual, paste, setVariables, withVariables } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { saying } from "../wording.ts";

/** Takes variables out of the launch options, and overrides those that come from the session with `off`. */
function without(facts: Facts, names: string[], off: string): string {
  const inherited = names.filter((name) => facts.machine.environment.some((variable) => variable.name === name));
  return withVariables(
    names.reduce(removeVariable, facts.options),
    Object.fromEntries(inherited.map((name) => [name, off])),
  );
}

const setting = (facts: Facts, name: string): string => `${name}=${facts.variable(name)}`;

export const deviceFilter = rule({
  id: "device-filter",
  build: "windows",
  signs: { filtered: ["Skipping: Device filter", "Skipping: UUID filter"], noAdapters: ["No adapters found"] },
  explains: ["vulkan-missing", "vulkan-32bit", "wrong-gpu"],
  check(facts, { filtered, noAdapters }) {
    const names = ["DXVK_FILTER_DEVICE_NAME", "DXVK_FILTER_DEVICE_UUID", "VKD3D_FILTER_DEVICE_NAME"].filter(
      facts.variable,
    );
    // The linter has already taken out a filter for a make of card that is not here.
    if (names.length === 0 && facts.game.launchOptions.includes("_FILTER_DEVICE_")) return null;
    const alone = filtered.length > 0 && facts.machine.gpus.length < 2;
    const sure = noAdapters.length > 0 || alone;
    if (names.length === 0 ? filtered.length === 0 || !sure : !sure && !facts.reported("start")) return null;
    const options =
      names.length > 0 ? without(facts, names, "") : withVariables(facts.options, { DXVK_FILTER_DEVICE_NAME: "" });
    return {
      certainty: sure ? "high" : "medium",
      message: "A setting limits the game to a graphics card by name, and no card here matches it.",
      evidence: [...names.map((name) => setting(facts, name)), ...filtered, ...noAdapters, ...facts.report],
      fixes: [
        [changeOptions(facts, options, "Let the game use any graphics card", "It then picks the best one itself.")],
      ],
    };
  },
  examples: [
    {
      log: ["info:    Skipping: Device filter", "warn:  DXVK: No adapters found."],
      options: 'DXVK_FILTER_DEVICE_NAME="RX 580" mangohud %command%',
      fix: /^set_launch_options mangohud %command%$/,
    },
    {
      log: ["warn:  DXVK: No adapters found."],
      arrange: (d) =>
        d.machine.environment.push({ name: "DXVK_FILTER_DEVICE_NAME", value: "GTX", namesMissingFile: false }),
      fix: /^set_launch_options DXVK_FILTER_DEVICE_NAME=("")? %command%$/,
    },
    {
      log: ["info:    Skipping: Device filter"],
      options: "DXVK_FILTER_DEVICE_NAME=NVIDIA %command%",
      hardware: "hybrid-nvidia",
      fix: null,
      silent: true,
    },
  ],
});

export const staleRenderer = rule({
  id: "stale-renderer",
  build: "windows",
  signs: { errors: ["err:d3d:", "err:d3d11:", "err:d3d_shader:", "err:wgl:", "err:dxgi:"] },
  check(facts, { errors }) {
    const names = ["PROTON_USE_WINED3D", "PROTON_USE_WINED3D11", "PROTON_NO_D3D11", "PROTON_NO_D3D10"].filter(
      (name) => isOn(facts, name) && !addedByFunfa(facts, setting(facts, name)),
    );
    if (names.length === 0) return null;
    const troubled = facts.failing || errors.length > 0 || facts.reported("slow", "picture", "other");
    const why = "Proton's usual way of drawing is faster and runs more games.";
    return {
      certainty: troubled ? "medium" : "hint",
      message: `${names.join(" and ")} turns off Proton's usual way of drawing, which can slow or crash a game.`,
      evidence: [...names.map((name) => setting(facts, name)), ...errors, ...failure(facts)],
      fixes: [[changeOptions(facts, without(facts, names, "0"), `Remove ${names.join(" and ")}`, why)]],
    };
  },
  examples: [
    {
      problem: "crashes",
      options: "PROTON_USE_WINED3D=1 %command% -novid",
      fix: /^set_launch_options %command% -novid$/,
    },
    { options: "PROTON_USE_WINED3D=1 %command%", fix: null },
  ],
});

/** `refusals`: lines in which AMD's Vulkan driver turns the radeon kernel driver down. */
function wrongKernelDriver({ machine }: Host, refusals: string[] = []): Diagnosis[] {
  const gpu = machine.gpus.find(({ vendor, driver }) => vendor === "nvidia" && driver === null) ?? mainGpu(machine);
  const evidence = [`${gpu?.name} has the kernel driver: ${gpu?.driver ?? "none"}.`];
  if (gpu?.driver === "radeon" || refusals.length > 0) {
    const words = "radeon.si_support=0 amdgpu.si_support=1 radeon.cik_support=0 amdgpu.cik_support=1";
    const why = "Cards from the HD 7700 on get Vulkan through it. Older ones have none.";
    const step = manual("Switch the card to the amdgpu driver", why, ...kernelArguments(machine, words));
    const message = "Your AMD card runs on the old radeon driver, which has no Vulkan.";
    return [{ certainty: "high", message, evidence: refusals.length > 0 ? refusals : evidence, fixes: [[step]] }];
  }
  if (!gpu || (gpu.driver !== "nouveau" && gpu.driver !== null)) return [];
  const packages = new Map([
    ["arch", "nvidia-open-dkms nvidia-utils lib32-nvidia-utils"],
    ["fedora", "akmod-nvidia xorg-x11-drv-nvidia-libs.i686"],
    ["debian", "nvidia-driver"],
  ]).get(machine.os.family);
  const command =
    machine.os.id === "ubuntu" ? paste("sudo ubuntu-drivers install") : packages && installCommand(machine, packages);
  const how = [
    "Install NVIDIA's own driver from your distribution, then restart the computer.",
    ...(command ? [command] : []),
  ];
  const step = manual("Install NVIDIA's own driver", "It runs games several times faster.", ...how);
  return [
    {
      certainty: "medium",
      message: `Your NVIDIA card ${gpu.driver ? "runs on the slow nouveau driver" : "has no driver, or is switched off"}.`,
      evidence,
      fixes: [[step]],
    },
  ];
}

export const kernelDriver = rule({
  id: "kernel-driver",
  explains: ["vulkan-missing", "vulkan-32bit", "wrong-gpu"],
  signs: { refusals: ["DRM version is 2."] },
  survey: (host) => wrongKernelDriver(host),
  check(facts, { refusals }) {
    const needsVulkan = dependsOnVulkan(facts);
    const troubled = facts.failing || facts.reported("slow", "picture");
    return wrongKernelDriver(facts, facts.machine.gpus.length > 1 ? [] : refusals).map((found) =>
      troubled || (needsVulkan && found.certainty === "high") ? found : { ...found, certainty: "hint" },
    );
  },
  examples: [
    { arrange: (d) => Object.assign(d.machine.gpus[0] ?? {}, { driver: "radeon" }), fix: /amdgpu.si_support=1/ },
    {
      log: ["amdgpu_device_initialize: DRM version is 2.50.0 but this driver is only compatible with 3.x.x."],
      fix: /amdgpu.si_support=1/,
    },
    {
      problem: "very slow",
      hardware: "nvidia",
      arrange: (d) => Object.assign(d.machine.gpus[0] ?? {}, { driver: "nouveau" }),
      fix: /pacman -S --needed nvidia-open-dkms/,
    },
  ],
});

const offload = (gpu: Gpu): Record<string, string> =>
  gpu.driver === "nvidia"
    ? { __NV_PRIME_RENDER_OFFLOAD: "1", __VK_LAYER_NV_optimus: "NVIDIA_only", __GLX_VENDOR_LIBRARY_NAME: "nvidia" }
    : { DRI_PRIME: "1" };

const NAMES_A_CARD =
  /\b(?:[id]gpu|(?:integrated|onboard|built-in|dedicated|discrete|wrong|intel) (?:gpu|graphics|card|video|u?hd)|(?:not|isnt|doesnt|wont) (?:use|using|see|detect) (?:the |my )?(?:nvidia|amd|radeon|gpu))/;

const DRAWS_WRONGLY = /glitch|art[ei]fact|corrupt/;

export const wrongGpu = rule({
  id: "wrong-gpu",
  signs: {
    // DXVK 2.7 and later head only the device in use like this; earlier ones, every device that they see.
    listed: ["info:  Intel(R) ", "info:  AMD ", "info:  NVIDIA ", "info:  GeForce ", "info:  Quadro "],
    used: [
      "Device name:",
      "info:    Device : ",
      "Renderer: ",
      "OpenGL renderer",
      "GL_RENDERER",
      saying("(?:using|selected|chosen|picked) (?:\\w{1,12} )?(?:gpu|device|adapter)\\b"),
    ],
  },
  check(facts, { listed, used }) {
    const { gpus } = facts.machine;
    const [strong, weak] = [mainGpu(facts.machine), gpus.find((gpu) => gpu.integrated)];
    if (!strong || !weak || strong === weak) return null;
    const real = (used.length > 0 ? used : listed).filter(
      (line) => /intel|amd|radeon|nvidia|geforce|quadro|[gr]tx/i.test(line) && !isSoftware(line),
    );
    const logged = real.length > 0 && real.every(namesIntegrated);
    const suspected =
      real.length === 0 && (NAMES_A_CARD.test(facts.words) || (!strong.drivesDisplay && facts.reported("slow")));
    const guessed = real.length === 0 && !strong.drivesDisplay && (facts.failing || DRAWS_WRONGLY.test(facts.words));
    if (!logged && !suspected && !guessed) return null;
    const offloaded = parseLaunchOptions(facts.options).wrappers.some(({ value }) =>
      /prime-run$|switcherooctl$/.test(value),
    );
    const title = "Run it on the strong graphics card";
    const isSet = offloaded || Object.entries(offload(strong)).every(([name, value]) => facts.variable(name) === value);
    const options = withVariables(facts.options, offload(strong));
    const step = isSet ? null : guessOptions(facts, options, title, `This sends the game to ${strong.name}.`);
    if (!step && !logged) return null;
    return {
      certainty: logged ? "high" : suspected ? "medium" : "low",
      message: `The game ${logged ? "runs" : "may be running"} on the processor's weak built-in graphics.`,
      evidence: [...real, `This computer has ${weak.name} and ${strong.name}.`, ...failure(facts)],
      fixes: [[step]],
    };
  },
  examples: [
    { problem: "it only lists the Intel GPU", hardware: "hybrid-nvidia", fix: /__NV_PRIME_RENDER_OFFLOAD=1/ },
    { log: ["Renderer: Intel(R) UHD Graphics 620"], logKind: "given", hardware: "hybrid-amd", fix: /DRI_PRIME=1/ },
    { problem: "very slow", hardware: "hybrid-amd", fix: /^set_launch_options DRI_PRIME=1 %command%$/ },
    {
      log: ["info:    Device name:     : Intel(R) UHD Graphics 630 (CFL GT2)"],
      hardware: "hybrid-nvidia",
      fix: /^set_launch_options __NV_PRIME_RENDER_OFFLOAD=1 __VK_LAYER_NV_optimus=NVIDIA_only /,
    },
    {
      log: ["info:    Device name:     : NVIDIA GeForce RTX 3060"],
      hardware: "hybrid-nvidia",
      fix: null,
      silent: true,
    },
    { log: ["info:    Device name:     : Intel(R) UHD Graphics 630"], hardware: "intel", fix: null, silent: true },
    {
      problem: "does not start",
      hardware: "hybrid-amd",
      fix: /^set_launch_options DRI_PRIME=1 PROTON_LOG=1 %command%$/,
    },
    {
      log: ["Selected GPU 0: Intel(R) UHD Graphics 620"],
      logKind: "given",
      hardware: "hybrid-amd",
      fix: /DRI_PRIME=1/,
    },
    {
      log: ["info:  Creating device:", "info:  Intel(R) Iris(R) Xe Graphics (TGL GT2):"],
      hardware: "hybrid-amd",
      fix: /DRI_PRIME=1/,
    },
    {
      log: ["info:  NVIDIA GeForce RTX 3060:", "info:  Intel(R) UHD Graphics 630 (CFL GT2):"],
      hardware: "hybrid-nvidia",
      fix: null,
      silent: true,
    },
  ],
});

export const deviceLost = rule({
  id: "device-lost",
  signs: {
    lost: [
      "VK_ERROR_DEVICE_LOST",
      "DXGI_ERROR_DEVICE_REMOVED",
      "DXGI_ERROR_DEVICE_HUNG",
      "Device lost",
      ", vr -4.",
      "device being lost",
      saying(
        "\\b(?:0x)?887a000[56]\\b|Error_?Device_?Lost|\\bgpu (?:has )?(?:hung|crashed|reset)\\b|ring (?:gfx|comp)\\S{0,8} (?:timeout|reset)",
      ),
    ],
    kernel: ["NVRM: Xid", "amdgpu_job_timedout", "GPU reset begin", "GPU HANG", "because the context is lost"],
  },
  check(facts, seen) {
    const said = /device (?:was )?(?:lost|removed|hung)|gpu (?:hang|reset|crash)/.test(facts.words) ? facts.report : [];
    const lost = [...seen.lost, ...seen.kernel, ...said];
    if (lost.length === 0) return null;
    const update = updateDriver(
      facts,
      mainGpu(facts.machine),
      "Such hangs mostly come from the driver or from an unstable card.",
      "Undo any overclock or undervolt too. After the next crash, this shows what the card reported:",
      paste("sudo dmesg | grep -E 'Xid|amdgpu|i915'"),
    );
    const why = "It is slower, but avoids the part that hangs. DirectX 12 games cannot use it.";
    const openGl =
      facts.game.build === "native" || lost.some((line) => line.includes("vkd3d")) ? null : { PROTON_USE_WINED3D: "1" };
    return {
      certainty: "high",
      message:
        "The graphics card stopped answering while the game ran. That is a symptom, and its cause is hard to tell.",
      evidence: lost,
      fixes: [[{ ...update, confidence: "low" }], openGl && [setVariables(facts, openGl, "Draw with OpenGL", why)]],
    };
  },
  examples: [
    { log: ["err:   DxvkSubmissionQueue: Command submission failed: VK_ERROR_DEVICE_LOST"], fix: /overclock/ },
    {
      log: ["kernel: NVRM: Xid (PCI:0000:01:00): 109, pid=3158, CTX SWITCH TIMEOUT"],
      logKind: "given",
      fix: /overclock/,
    },
    { log: ["Present failed with 0x887A0006"], logKind: "given", fix: /overclock/ },
    { log: ["amdgpu 0000:0c:00.0: VRAM is lost due to GPU reset!"], logKind: "given", fix: /overclock/ },
  ],
});
