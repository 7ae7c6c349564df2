import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { aGate, EVERYTHING, person, step } from "./support/gate.ts";

const edit = (path) => step("edit", { path, old: "", new: "a" });

describe("where a path lands", () => {
  const { gate, folder, prefix, home } = aGate({ permission: { "*": "allow" } });

  test("each way of writing a path in the game or its prefix", () => {
    for (const path of ["cfg/a.ini", "./cfg//a.ini", "/game/cfg/a.ini", join(folder, "cfg/a.ini")])
      expect(gate.resolveWritable(path)).toBe(join(folder, "cfg/a.ini"));
    expect(gate.resolveWritable("/prefix/drive_c/users/a.ini")).toBe(join(prefix, "drive_c/users/a.ini"));
    expect(gate.resolveWritable("a..b/..c")).toBe(join(folder, "a..b/..c"));
  });

  test.each([
    "../a",
    "a/../b",
    "a\\..\\b",
    "/game/../a",
    "",
    "a\0b",
    "/gamex/a",
    "/prefixed/a",
    "~/a",
    "a/".repeat(3000),
  ])("refuses %#", (path) =>
    expect(() => gate.resolveWritable(path)).toThrow(expect.objectContaining({ code: "refused" })),
  );

  test("links are followed, dangling ones too", () => {
    symlinkSync("cfg/new.ini", join(folder, "inside"));
    symlinkSync(join(home, "absent"), join(folder, "dangling"));
    symlinkSync("missing/../../Other", join(folder, "round"));
    expect(gate.resolveWritable("inside")).toBe(join(folder, "cfg/new.ini"));
    expect(() => gate.resolveWritable("dangling")).toThrow(join(home, "absent"));
    expect(() => gate.resolveWritable("round/a")).toThrow("Steam's own");
  });

  test("a link is followed anew at each use", () => {
    expect(gate.resolveWritable("later/a")).toBe(join(folder, "later/a"));
    symlinkSync(home, join(folder, "later"));
    expect(() => gate.resolveWritable("later/a")).toThrow("external_directory");
  });

  test("loops, special files, and a file used as a folder", () => {
    symlinkSync("loop", join(folder, "loop"));
    Bun.spawnSync(["mkfifo", join(folder, "pipe")]);
    put(join(folder, "plain"));
    expect(() => gate.resolveWritable("loop/a")).toThrow("loop of links");
    expect(() => gate.resolveWritable("pipe")).toThrow("pipe or socket");
    expect(gate.judgeStep({ step: edit("plain/a") }).action).toBe("deny");
  });

  test("dosdevices/z: is the root folder", () => {
    symlinkSync("/", join(prefix, "dosdevices/z:"));
    symlinkSync("../drive_c", join(prefix, "dosdevices/c:"));
    expect(() => gate.resolveWritable(`/prefix/dosdevices/z:${home}/a`)).toThrow("external_directory");
    expect(gate.resolveWritable("/prefix/dosdevices/c:/a")).toBe(join(prefix, "drive_c/a"));
  });

  test("a home folder behind a link", () => {
    const link = join(scratch(), "home");
    symlinkSync(scratch(), link);
    const { action } = aGate({
      home: link,
      permission: { edit: "allow", external_directory: { "~/Games/*": "allow" } },
    });
    expect(["a.ini", "~/Games/a", "~/b", "~/.bashrc"].map((path) => action("edit", path))).toEqual([
      "allow",
      "allow",
      "deny",
      "deny",
    ]);
  });

  test("a step needs a real folder, though a check of the rules does not", () => {
    const { gate, action } = aGate({
      permission: { edit: "allow" },
      territory: () => ({ folder: null, prefix: null }),
    });
    expect(gate.judgeStep({ step: edit("a") }).action).toBe("deny");
    expect(() => gate.resolveWritable("/prefix/drive_c/a")).toThrow("first launch");
    expect(action("edit", "a")).toBe("allow");
  });
});

describe("under allow-everything", () => {
  const home = scratch();
  symlinkSync(put(join(home, "dotfiles/bashrc")), join(home, ".bashrc"));
  mkdirSync(join(home, "Games/other/drive_c"), { recursive: true });
  const { gate } = aGate({ home, permission: EVERYTHING, env: { FUNFA_CONFIG: join(home, "extra.jsonc") } });

  test.each(
    `~/.bashrc ~/.BASHRC ~/.baſhrc ~/dotfiles/bashrc ~/.profile ~/.zshenv ~/.config/fish/config.fish ~/.ssh/authorized_keys
    ~/.config/autostart/a.desktop ~/.config/systemd/user/a ~/.local/bin/ls ~/.config/funfa/config.jsonc ~/extra.jsonc
    ~/.config/funfa/plugins/a ~/.local/state/funfa/a ~/.cache/funfa/a ~/.pi/agent/models.json ~ ~/.config / /etc/hosts
    ~/.steam/steam.pipe ~/.local/share/Steam/config/config.vdf ~/.local/share/Steam/steamapps/appmanifest_10.acf
    ~/.local/share/Steam/steamapps/common/Proton/proton ~/.local/share/Steam/steamapps/compatdata/10/version
    ~/Other/compatibilitytools.d/GE/a ~/Other/steamapps/a ~/Games/other/user.reg /prefix /prefix/user.reg /prefix/USER.REG
    mods/.git/config /prefix/any.reg /prefix/dosdevices/d: /prefix/DosDevices/e: /prefix/.update-timestamp /prefix/winetricks.log`
      .split(/\s+/)
      .concat("/prefix/drive_c/ProgramData/Microsoft/Windows/Start Menu/Programs/StartUp/a", "/prefix/user\u200d.reg"),
  )("%s stays closed", (path) => {
    const command = step("apply_command", { argv: ["true"], writes: ["a", path] });
    for (const one of [edit(path), command])
      expect(gate.judgeStep({ step: one })).toMatchObject({ action: "deny", source: "floor" });
  });

  test.each([
    "~/Games/a.ini",
    "~/dotfiles/notes",
    "~/.config/MangoHud/MangoHud.conf",
    "version",
    ".",
    "/prefix/drive_c/users",
  ])("%s is open", (path) => expect(gate.judgeStep({ step: edit(path) }).action).toBe("allow"));
});

describe("a folder too wide to be a game's", () => {
  const within = (folder, prepare = (_home) => {}) => {
    const home = scratch();
    prepare(home);
    return aGate({ home, permission: { "*": "allow" }, territory: () => ({ folder: join(home, folder) }) }).gate;
  };

  test.each([
    "",
    "..",
    "Documents",
    ".local",
    ".local/share/Steam",
    ".local/share/Steam/config",
    ".local/share/Steam/steamapps/common",
  ])("~/%s counts as external", (folder) => {
    const gate = within(folder);
    expect(gate.territory.folder).toBeNull();
    expect(gate.judgeStep({ step: edit("a.ini") }).action).toBe("deny");
  });

  test("as do a link to the home folder, a Proton build and a user folder under another name", () => {
    expect(within("link", (home) => symlinkSync(home, join(home, "link"))).territory.folder).toBeNull();
    expect(within("Tool", (home) => put(join(home, "Tool/toolmanifest.vdf"))).territory.folder).toBeNull();
    const moved = (home) => put(join(home, ".config/user-dirs.dirs"), 'XDG_DOCUMENTS_DIR="$HOME/Dokumente"\n');
    expect(within("Dokumente", moved).territory.folder).toBeNull();
    expect(within("Dokumente/Game", moved).judgeStep({ step: edit("a.ini") }).action).toBe("allow");
  });
});

describe("rules on paths", () => {
  const permission = {
    "*": "allow",
    edit: { "*": "allow", "saves/*": "deny", "**/*.{sav,bak}": "deny", "*common*": "deny" },
  };

  test("a deny holds in other letter case, through a link, and for every kind of step", () => {
    const { gate, folder, action } = aGate({ permission });
    symlinkSync("saves", join(folder, "alias"));
    for (const path of ["SAVES/1", "alias/1", "/game/saves/1", "1.sav"]) expect(action("edit", path)).toBe("deny");
    expect(action("edit", "saves-notes.txt")).toBe("allow");
    const command = (path) =>
      gate.judgeStep({ step: step("apply_command", { argv: ["true"], writes: [path] }) }).action;
    expect([command("saves"), command("mods")]).toEqual(["deny", "allow"]);
    expect(() => gate.resolveWritable("saves/1")).toThrow('edit "saves/*": deny');
  });

  test("an allow follows where the path lands", () => {
    const { folder, action } = aGate({ permission: { edit: { "*": "deny", "mods/*": "allow" } } });
    mkdirSync(join(folder, "mods"));
    symlinkSync("../saves", join(folder, "mods/link"));
    expect(["mods/a", "MODS/a", "mods/link/1"].map((path) => action("edit", path))).toEqual(["allow", "deny", "deny"]);
  });

  test("a rule about a command does not have to name what it writes", () => {
    const { gate } = aGate({ permission: { "*": "deny", apply_command: { "mv *": "allow" } } });
    expect(gate.judgeStep({ step: step("apply_command", { argv: ["mv", "a", "b"], writes: ["a", "b"] }) }).action).toBe(
      "allow",
    );
  });

  test("a path outside that the rules ask about opens only on a person's yes", async () => {
    const asked = { external_directory: "ask" };
    const unattended = aGate({ permission: asked, bypassConfirms: true });
    expect((await unattended.permitStep(edit("~/Games/a"))).allowed).toBe(false);
    const player = person("once");
    const { gate, home, permitStep } = aGate({ permission: asked, approvers: [player] });
    expect(() => gate.resolveWritable("~/Games/a")).toThrow();
    await permitStep(edit("~/Games/a"));
    expect(player.questions[0].facts.at(-1)).toMatchObject({ value: join(home, "Games/a") });
    expect(gate.resolveWritable("~/Games/a")).toBe(join(home, "Games/a"));
    expect(() => gate.resolveWritable("~/Games/b")).toThrow();
  });
});
