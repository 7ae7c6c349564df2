import { describe, expect, test } from "bun:test";
import { chmodSync, cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Value } from "@sinclair/typebox/value";
import { MachineSchema } from "../../plan/src/machine.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { programState } from "../src/machine.ts";
import { machineFolder } from "./support/machine-folder.ts";
import { machineOf, placesWith } from "./support/machines.ts";
import { elfFile } from "./support/pe-file.ts";

const read = (changes = {}, options = {}) => machineOf(machineFolder(changes), options);

test("a healthy desktop", () => {
  expect(read()).toMatchObject({
    device: { kind: "desktop", name: "Example Tower" },
    os: { id: "arch", name: "Arch Linux", version: null, family: "arch", kernel: "6.17.1" },
    cpu: { name: "Example CPU", arch: "x86_64", threads: 16, level: 3 },
    memory: { totalMb: 32000, swapMb: 8192 },
    gpus: [
      { vendor: "amd", pciId: "1002:73BF", driver: "amdgpu", vramMb: 8192, integrated: false, drivesDisplay: true },
    ],
    vulkan: { loaderBits: [64, 32], drivers: [{ name: "radeon", apiVersion: "1.4.318", bits: [64, 32] }] },
    limits: { maxMapCount: 1048576, openFiles: 524288, ntsync: false, userNamespaces: "allowed" },
    programs: { gamemoderun: "ok", mangohud: "ok", protontricks: "ok" },
  });
});

test("what cannot be read is unknown, not faulty", () => {
  const root = scratch();
  put(join(root, "proc/meminfo"), "junk");
  put(join(root, "proc/sys/vm/max_map_count"), "");
  expect(machineOf(root)).toMatchObject({
    device: { kind: "unknown" },
    memory: { totalMb: null },
    cpu: { threads: null, level: null },
    vulkan: null,
    limits: { maxMapCount: null, openFiles: null },
  });
});

test.each([
  [["Valve", "Jupiter", "Jupiter"], "steam-deck", "Steam Deck LCD"],
  [["Valve", "Galileo", "Galileo"], "steam-deck", "Steam Deck OLED"],
  [["Valve", "Fremont", "Fremont"], "desktop", "Steam Machine"],
  [["ASUSTeK COMPUTER INC.", "ROG Ally X RC72LA_RC72LA", "RC72LA"], "handheld", "ROG Ally X"],
  [["LENOVO", "83L3", "LNVNB161216"], "handheld", "Legion Go S"],
  [["AYANEO", "AIR Plus", "AB05"], "handheld", "AYANEO AIR Plus"],
  [["ASUS", "System Product Name", "PRIME B550"], "desktop", "ASUS PRIME B550"],
])("%j is a %s, even on SteamOS", (dmi, kind, name) => {
  expect(read({ dmi, os: "steamos" }).device).toEqual({ kind, name });
});

test("a mouse's battery does not make a laptop", () => {
  const battery = { "sys/class/power_supply/hidpp/type": "Battery\n" };
  expect(read({ files: battery }).device.kind).toBe("laptop");
  expect(read({ files: { ...battery, "sys/class/power_supply/hidpp/scope": "Device\n" } }).device.kind).toBe("desktop");
});

test.each([
  [{ "kernel/apparmor_restrict_unprivileged_userns": 1 }, "apparmor"],
  [{ "kernel/unprivileged_userns_clone": 0 }, "clone-disabled"],
  [{ "user/max_user_namespaces": 0 }, "none-allowed"],
  [{ "kernel/unprivileged_userns_clone": 1, "kernel/apparmor_restrict_unprivileged_userns": 0 }, "allowed"],
])("user namespaces with %j are %s", (sysctl, wanted) => {
  expect(read({ sysctl }).limits.userNamespaces).toBe(wanted);
});

describe("graphics cards", () => {
  test("a hybrid laptop, named from pci.ids", () => {
    const ids =
      "10de  NVIDIA\n\t2520  GA106M [GeForce RTX 3060 Mobile]\n8086  Intel\n\t0001  X\n9004  Adaptec\n\t46a6  Not it\n";
    const files = { "usr/share/hwdata/pci.ids": `# list\n${ids}`, "usr/lib/libgallium-25.2.6-arch1.1.so": "" };
    expect(read({ gpus: ["8086:46A6", "10DE:2520"], files }).gpus).toMatchObject([
      { name: "Intel graphics (8086:46A6)", driverVersion: "Mesa 25.2.6", integrated: true, drivesDisplay: true },
      { name: "NVIDIA GeForce RTX 3060 Mobile", driverVersion: "580.95.05", integrated: false, drivesDisplay: false },
    ]);
  });

  test("NVIDIA's driver is not asked about a sleeping card", () => {
    const nameWhen = (status: string) => {
      const files = {
        "proc/driver/nvidia/gpus/0000:00:00.0/information": "Model: \t NVIDIA GeForce RTX 4080\n",
        "sys/class/drm/card1/device/power/runtime_status": status,
      };
      return read({ gpus: ["10DE:2704"], files }).gpus[0].name;
    };
    expect([nameWhen("active"), nameWhen("suspended")]).toEqual([
      "NVIDIA GeForce RTX 4080",
      "NVIDIA graphics (10DE:2704)",
    ]);
  });

  test("a card whose driver did not load is found, but not one given to a virtual machine", () => {
    const files = {
      "sys/bus/pci/devices/0000:00:00.0/uevent": "DRIVER=amdgpu\nPCI_CLASS=30000\nPCI_ID=1002:73BF\n",
      "sys/bus/pci/devices/0000:01:00.0/uevent": "PCI_CLASS=30200\nPCI_ID=10DE:25A2\n",
      "sys/bus/pci/devices/0000:01:00.1/uevent": "PCI_CLASS=40300\nPCI_ID=10DE:2291\n",
      "sys/bus/pci/devices/0000:02:00.0/uevent": "DRIVER=vfio-pci\nPCI_CLASS=30000\nPCI_ID=10DE:2704\n",
    };
    expect(read({ files }).gpus).toMatchObject([{ driver: "amdgpu" }, { pciId: "10DE:25A2", driver: null }]);
  });

  test("the card with a screen drives the display, and the screen tells its size and HDR", () => {
    const edid = Buffer.alloc(256);
    edid.set([2, 3, 10, 0, 0x41, 16, 0xe3, 6, 0b101, 1], 128);
    const files = {
      "sys/class/drm/card1-HDMI-A-1/status": "disconnected\n",
      "sys/class/drm/card2-DP-1/status": "connected\n",
      "sys/class/drm/card2-DP-1/modes": "3440x1440\n1920x1080\n",
      "sys/class/drm/card2-DP-1/edid": edid,
      "sys/class/drm/card2-DP-2/status": "connected\n",
      "sys/class/drm/card2-DP-2/edid": Buffer.alloc(128),
    };
    const machine = read({ gpus: ["1002:164E", "1002:744C"], files });
    expect(machine.gpus.map((gpu) => gpu.drivesDisplay)).toEqual([false, true]);
    expect(machine.displays).toEqual([
      { connector: "DP-1", resolution: "3440x1440", hdr: true },
      { connector: "DP-2", resolution: null, hdr: false },
    ]);
  });
});

describe("Vulkan", () => {
  test.each(["arch", "ubuntu", "fedora"])("word sizes come from the libraries on %s", (os) => {
    for (const gpus of [["1002:73BF"], ["10DE:2704"]]) {
      expect(read({ os, gpus }).vulkan.drivers[0].bits).toEqual([64, 32]);
      expect(read({ os, gpus, vulkanBits: [64] }).vulkan.drivers[0].bits).toEqual([64]);
    }
  });

  test("a manifest whose library is gone has no word size, and a corrupt one is passed over", () => {
    const root = machineFolder({
      files: { "etc/vulkan/icd.d/cut.json": '{"ICD": {', "etc/vulkan/icd.d/null.json": "null" },
    });
    rmSync(join(root, "usr/lib32/libvulkan_radeon.so"));
    expect(machineOf(root).vulkan.drivers).toMatchObject([{ name: "radeon", bits: [64] }]);
  });

  test("libraries are found through $LIB and ld.so.conf", () => {
    const manifest = (library_path: string) => JSON.stringify({ ICD: { library_path } });
    const files = {
      "etc/vulkan/icd.d/amd_icd.json": manifest("/usr/$LIB/amdvlk.so"),
      "usr/lib32/amdvlk.so": elfFile(32),
      "etc/vulkan/icd.d/nvidia_icd.json": manifest("libGLX_nvidia.so.0"),
      "etc/ld.so.conf.d/nvidia.conf": "# driver\n/opt/nvidia\n",
      "opt/nvidia/libGLX_nvidia.so.0": elfFile(64),
    };
    expect(read({ vulkanBits: [], files }).vulkan.drivers).toMatchObject([
      { vendor: "amd", bits: [32] },
      { vendor: "nvidia", bits: [64] },
    ]);
  });

  test.skipIf(
    !existsSync("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json") && !existsSync("/usr/share/vulkan/icd.d/lvp_icd.json"),
  )("this computer's own Mesa drivers are read (needs mesa-vulkan-drivers)", () => {
    const machine = machineOf("", { folders: ["/tmp"] });
    const driver = (name: string) => machine.vulkan.drivers.find((each) => each.name === name);
    const working = { apiVersion: expect.stringMatching(/^1\.\d+\.\d+$/), bits: expect.arrayContaining([64]) };
    expect(driver("radeon")).toMatchObject({ vendor: "amd", software: false, ...working });
    expect(driver("lvp")).toMatchObject({ vendor: "other", software: true, ...working });
    expect(machine.vulkan.loaderBits).toContain(64);
    expect([machine.faked, Value.Check(MachineSchema, machine)]).toEqual([null, true]);
  });
});

describe("drives", () => {
  test("a folder lies on the deepest, latest mount above its real path", () => {
    const base = scratch();
    const [card, other] = [put(join(base, "SD Card/x")), put(join(base, "SD Card 2/x"))];
    symlinkSync(card, join(base, "link"));
    const mounts = [
      { at: join(base, "SD Card"), filesystem: "autofs" },
      { at: join(base, "SD Card"), filesystem: "exfat", options: "ro,noexec,uid=1000,username=someone" },
      { at: "/unused", filesystem: "vfat" },
    ];
    expect(read({ mounts }, { folders: [join(base, "link"), other] }).drives).toEqual([
      {
        mountPoint: "/",
        filesystem: "ext4",
        options: ["rw", "relatime"],
        freeBytes: expect.any(Number),
        holds: [other],
      },
      {
        mountPoint: join(base, "SD Card"),
        filesystem: "exfat",
        options: ["ro", "noexec", "uid=1000"],
        freeBytes: expect.any(Number),
        holds: [join(base, "link")],
      },
    ]);
  });
});

describe("programs", () => {
  test("wrappers, Flatpaks and Decky's scripts are listed", () => {
    const home = scratch();
    put(join(home, "lsfg"), "", 0o755);
    put(join(home, ".local/share/flatpak/app/com.github.Matoking.protontricks/current"));
    const layer = "org.freedesktop.Platform.VulkanLayer.MangoHud";
    const root = machineFolder({ programs: ["mangohud"], files: { [`var/lib/flatpak/runtime/${layer}/x86_64`]: "" } });
    chmodSync(join(root, "usr/bin/mangohud"), 0o644);
    expect(machineOf(root, { home }).programs).toEqual({
      mangohud: "not-executable",
      "~/lsfg": "ok",
      "com.github.Matoking.protontricks": "ok",
      [layer]: "ok",
    });
  });

  test.each([
    ["mangohud", "ok"],
    ["/usr/bin/mangohud", "ok"],
    ["gamescope", null],
    ["ls", null],
    ["/bin/ls", null],
    ["constructor", null],
    ["bash", "ok"],
    ["~/bin/wrap", "ok"],
    ["$HOME/bin/wrap", "ok"],
    ["./bin/wrap", "ok"],
    ["~/notes", "not-executable"],
    ["~/bin", null],
    ["$UNKNOWN/wrap", "ok"],
  ])("the state of %s is %p", (word, state) => {
    const home = scratch();
    put(join(home, "bin/wrap"), "", 0o755);
    put(join(home, "notes"));
    expect(programState(placesWith(machineFolder(), {}, home), word, home)).toBe(state);
  });
});

describe("where the player plays", () => {
  const wayland = { XDG_SESSION_TYPE: "wayland" };
  test.each([
    ["steamos", wayland, undefined, "gaming-mode"],
    ["steamos", wayland, "desktop", "wayland"],
    ["arch", wayland, undefined, "wayland"],
    ["arch", { DISPLAY: ":0" }, undefined, "x11"],
    ["arch", { XDG_CURRENT_DESKTOP: "gamescope" }, undefined, "gaming-mode"],
    ["arch", wayland, "gaming-mode", "gaming-mode"],
    ["bazzite", {}, undefined, "unknown"],
  ])("on %s with %j and %p configured is %s", (os, env, playsIn, wanted) => {
    expect(read({ os }, { env, playsIn }).session).toBe(wanted);
  });

  test("controllers are the devices with a pad's buttons", () => {
    const device = (id: string, name: string, keys: string) =>
      `I: Bus=0003 Vendor=${id.replace(":", " Product=")} Version=1\nN: Name="${name}"\nH: Handlers=event3 js0\nB: KEY=${keys}\n\n`;
    const devices = [
      device("045e:028e", "Xbox 360 pad", "7cdb000000000000 0 0 0 0"),
      device("28de:11ff", "Steam's virtual pad", "7cdb000000000000 0 0 0 0"),
      device("046d:c08b", "Mouse", "ffff0000 0 0 0 0"),
    ];
    expect(read({ files: { "proc/bus/input/devices": devices.join("") } }).controllers).toEqual([
      { name: "Xbox 360 pad", usbId: "045e:028e" },
    ]);
  });

  test("only variables that affect games are kept", () => {
    const env = {
      VK_ICD_FILENAMES: "/usr/share/vulkan/icd.d/gone.json",
      VK_DRIVER_FILES: "/usr/share/vulkan/icd.d/radeon_icd.i686.json",
      PROTON_PASS_PASSWORD: "secret",
    };
    expect(read({}, { env }).environment).toEqual([
      { name: "VK_ICD_FILENAMES", value: env.VK_ICD_FILENAMES, namesMissingFile: true },
      { name: "VK_DRIVER_FILES", value: env.VK_DRIVER_FILES, namesMissingFile: false },
    ]);
  });
});

describe.skipIf(noShared)("files from real machines", () => {
  const real = (path: string) => readFileSync(shared("data/steam", path));

  test.each([
    ["hardware/os-release/arch", "arch"],
    ["hardware/os-release/cachyos", "arch"],
    ["hardware/os-release/debian_13", "debian"],
    ["hardware/os-release/ubuntu_2404", "debian"],
    ["hardware/os-release/fedora_43", "fedora"],
    ["hardware/os-release/nobara", "fedora"],
    ["hardware/os-release/nixos", "nixos"],
    ["hardware/os-release/steamos", "steamos"],
    ["restricted/os-release-bazzite", "atomic"],
    ["restricted/os-release-chimeraos", "atomic"],
  ])("%s is of the family %s", (path, family) => {
    expect(read({ files: { "etc/os-release": real(path) } }).os.family).toBe(family);
  });

  test.each([
    ["vangogh", { pciId: "1002:163F", integrated: true }],
    ["phoenix", { integrated: true, vramMb: 4096 }],
    ["rx6900xt", { integrated: false, vramMb: 16368, slot: "0000:0c:00.0" }],
    ["b580", { vendor: "intel", driver: "xe", integrated: false }],
    ["rtx4080", { vendor: "nvidia", vramMb: null }],
  ])("the card %s", (name, wanted) => {
    const root = machineFolder({ gpus: [] });
    cpSync(shared("data/steam/hardware/drm", name), join(root, "sys/class/drm/card1/device"), { recursive: true });
    chmodSync(join(root, "sys/class/drm/card1/device"), 0o755);
    expect(machineOf(root).gpus).toMatchObject([wanted]);
  });

  test("a mount table", () => {
    const files = { "proc/self/mountinfo": real("hardware/mountinfo") };
    expect(read({ files }, { folders: ["/home/nobody", "/run/lock/x"] }).drives).toMatchObject([
      { mountPoint: "/", filesystem: "ext4" },
      { mountPoint: "/run/lock", filesystem: "tmpfs", options: expect.arrayContaining(["noexec"]) },
    ]);
  });
});
