import { removeVariable } from "@funfa/plan/launch-options/edit";
import type { Machine } from "@funfa/plan/machine";
import { type Facts, failure } from "../facts.ts";
import { sysctl } from "../remedies/distribution.ts";
import { changeOptions, manual } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { saying } from "../wording.ts";

const SIGNS = {
  failed: [
    "Memory allocation failed",
    "Failed to allocate device memory",
    "Out of device memory",
    "VK_ERROR_OUT_OF_DEVICE_MEMORY",
    "ut of video memory",
    saying("(?:out ?of|not enough|insufficient) ?(?:(?:video|gpu|device|graphics) ?(?:memory|ram)|vram)"),
    saying("d3d|texture", "E_OUTOFMEMORY|\\b(?:0x)?8007000e"),
  ],
  spilled: ["falling back to system memory"],
  heaps: [" MB allocated, "],
  unmapped: ["mmap() error ", "mmap error ", "out of memory for ", "base & page_mask"],
  exhausted: [
    "std::bad_alloc",
    "VK_ERROR_MEMORY_MAP_FAILED",
    "Mapping memory failed",
    "ailed to map memory",
    "VK_ERROR_OUT_OF_HOST_MEMORY",
    "out of virtual memory",
    saying("\\bout of (?:memory|address space)|E_OUTOFMEMORY|\\b(?:0x)?8007000e|(?:cannot|could not) allocate memory"),
  ],
  builds: ["Build: x86 "],
};

type Seen = Record<keyof typeof SIGNS, string[]>;

const is32Bit = (facts: Facts, seen: Seen): boolean =>
  facts.is32Bit || (seen.builds.length > 0 && !facts.folder?.programs[0]?.bits);

const failures = (seen: Seen): string[] => seen.failed.filter((line) => !seen.spilled.includes(line));

/** Wine also fails to map a range that is merely taken, and then picks another. */
const failedMaps = ({ unmapped }: Seen): string[] =>
  unmapped.filter((line) => !/error (?:File exists|Invalid|Operation|Permission)/.test(line));

/** Whether the fullest of DXVK's heaps is near its budget; null when the log lists none. */
function heapIsFull({ heaps }: Seen): boolean | null {
  const shares = heaps.flatMap((line) => {
    const megabytes = (what: string): number => Number(new RegExp(`\\b(\\d{1,7}) MB ${what}`).exec(line)?.[1]);
    const [used, budget] = [
      megabytes("allocated \\(driver") || megabytes("allocated"),
      megabytes("budget") || megabytes("(?:total|available)"),
    ];
    // A heap of 256 MB is only the processor's window into the card, and fills up harmlessly.
    return budget > 256 ? used / budget : [];
  });
  return shares.length > 0 ? Math.max(...shares) > 0.8 : null;
}

const lowerTextures = (why: string, ...more: string[]) => [
  manual("Lower the texture quality", why, "In the game's graphics settings, lower the texture quality.", ...more),
];

const DXVK_FAILED = "err:   DxvkMemoryAllocator: Memory allocation failed";
const heap = (used: number): string =>
  `err:   Heap 0: ${used} MB allocated, ${used} MB used, ${used} MB allocated (driver), 3900 MB budget (driver), 4096 MB total`;

export const videoMemory = rule({
  id: "out-of-vram",
  signs: SIGNS,
  explains: ["device-lost", "cpu-cores"],
  check(facts, seen) {
    const [failed, full] = [failures(seen), heapIsFull(seen)];
    if (is32Bit(facts, seen) && !full) return null;
    if (failed.length + seen.spilled.length === 0) return null;
    // A failed allocation that fell back to system memory only costs speed.
    const survived = seen.spilled.length > 0 && !failed.some((line) => /Out of|OUT_OF|Dxvk/.test(line));
    const direct12 = [...failed, ...seen.spilled].some((line) => line.includes("vkd3d"));
    const older = direct12 ? ["If the game offers DirectX 11, choose that: it needs less video memory."] : [];
    const troubled = facts.failing || facts.reported("slow");
    return {
      certainty: survived ? (troubled ? "medium" : "hint") : full === false ? "medium" : "high",
      message: `The graphics card ran out of memory${survived ? ", which slows the game down" : ""}.`,
      evidence: [...failed, ...seen.spilled, ...seen.heaps.slice(0, 1), ...facts.report],
      fixes: [
        lowerTextures("Textures take up most of a card's memory.", ...older, "Close other programs before you play."),
      ],
    };
  },
  examples: [
    {
      log: ["warn:vkd3d_allocate_device_memory: Failed to allocate device memory, vr -2."],
      fix: /texture.*DirectX 11/,
    },
    { log: [DXVK_FAILED, heap(3800)], bits: 32, fix: /^manual .*lower the texture/ },
    { log: ["warn:vkd3d_allocate_device_memory: Memory allocation failed, falling back to system memory."], fix: null },
    { problem: "it says that it is out of video RAM", fix: /lower the texture/ },
    { log: ["LogD3D12RHI: Error: Reset failed with error E_OUTOFMEMORY"], logKind: "given", fix: /lower the texture/ },
  ],
});

export const addressSpace = rule({
  id: "address-space",
  build: "windows",
  signs: SIGNS,
  explains: ["cpu-cores", "device-lost"],
  check(facts, seen) {
    const said = /out of (?:virtual )?memory|address space/.test(facts.words) ? facts.report : [];
    const lines = [...failures(seen), ...failedMaps(seen), ...seen.exhausted, ...said];
    if (!is32Bit(facts, seen) || heapIsFull(seen) || lines.length === 0) return null;
    // Proton gives 32-bit games the whole 4 GB unasked, so the switch only matters where it was turned off.
    const whole = removeVariable(facts.options, "PROTON_FORCE_LARGE_ADDRESS_AWARE");
    const halved = facts.variable("PROTON_FORCE_LARGE_ADDRESS_AWARE") === "0";
    return {
      certainty: "high",
      message: "The game is a 32-bit program, and used up the 4 GB that such a program can reach.",
      evidence: [...lines, ...seen.heaps.slice(0, 1)],
      fixes: [
        halved ? [changeOptions(facts, whole, "Give the game all 4 GB", "A launch option halves its memory.")] : null,
        lowerTextures(
          "More memory in the computer cannot help, but smaller textures do.",
          "Remove any texture mods too.",
        ),
      ],
    };
  },
  examples: [
    {
      log: ["err:   DxvkMemoryAllocator: Mapping memory failed with VK_ERROR_MEMORY_MAP_FAILED"],
      bits: 32,
      fix: /lower the texture/,
    },
    {
      log: ["err:virtual:try_map_free_area mmap() error File exists, range 0x10000-0x20000"],
      bits: 32,
      fix: null,
      silent: true,
    },
    { log: [DXVK_FAILED, heap(1200)], bits: 32, fix: /^manual .*lower the texture/ },
    {
      log: ["err:virtual:try_map_free_area mmap() error Cannot allocate memory, range 0x10000-0x20000"],
      bits: 32,
      options: "PROTON_FORCE_LARGE_ADDRESS_AWARE=0 %command% -w",
      fix: /^set_launch_options %command% -w$/,
    },
    { log: ["CreateTexture failed: E_OUTOFMEMORY"], logKind: "given", bits: 32, fix: /lower the texture/ },
  ],
});

const ENOUGH_MAPS = 1048576;

function fewMaps(machine: Machine): Diagnosis[] {
  const count = machine.limits.maxMapCount;
  if (count === null || count >= 262144) return [];
  const why = "Fedora, Arch and SteamOS already allow this many.";
  return [
    {
      certainty: "medium",
      message: "Your system allows a program too few pieces of memory, which crashes large games as they load.",
      evidence: [`vm.max_map_count is ${count}.`],
      fixes: [
        [manual("Raise the memory limit vm.max_map_count", why, ...sysctl(machine, "vm.max_map_count", ENOUGH_MAPS))],
      ],
    },
  ];
}

export const mapCount = rule({
  id: "max-map-count",
  signs: SIGNS,
  survey: ({ machine }) => fewMaps(machine),
  check(facts, seen) {
    const lines = [...failedMaps(seen), ...seen.exhausted, ...(heapIsFull(seen) === false ? failures(seen) : [])];
    // A game runs into the limit once it has loaded a lot, so one that merely does not start is more likely something else.
    const fits =
      lines.length + facts.crashes.length > 0 || facts.reported("crash") || /\bload|memory/.test(facts.words);
    if (lines.length === 0 && (!(fits || facts.failing) || facts.is32Bit)) return null;
    return fewMaps(facts.machine).map((found) => ({
      ...found,
      certainty: lines.length > 0 && !facts.is32Bit ? "high" : fits ? "medium" : "low",
      evidence: [...found.evidence, ...lines, ...failure(facts)],
    }));
  },
  examples: [
    {
      problem: "crashes on loading screens",
      arrange: (d) => Object.assign(d.machine.limits, { maxMapCount: 65530 }),
      fix: /echo 'vm.max_map_count = 1048576' \| sudo tee \/etc\/sysctl.d\//,
    },
    {
      log: ["virtual.c:1907: create_view: Assertion `!((UINT_PTR)base & page_mask)' failed."],
      arrange: (d) => Object.assign(d.machine.limits, { maxMapCount: 65530 }),
      fix: /vm.max_map_count = 1048576/,
    },
    { arrange: (d) => Object.assign(d.machine.limits, { maxMapCount: 65530 }), fix: null, silent: true },
    {
      problem: "the EA app does not start",
      arrange: (d) => Object.assign(d.machine.limits, { maxMapCount: 65530 }),
      fix: /^manual .*EA app/,
    },
  ],
});
