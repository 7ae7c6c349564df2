import { expect, test } from "bun:test";
import { checkFloor } from "../src/launch-options/floor.ts";

const programs = { "~/lsfg": "ok" } as const;

// Each row: what is refused, its allowed twin, and what the player had.
test.each(
  [
    ["canary; %command%", "%command%"],
    ["%command% && canary", "%command% -novid"],
    ["-novid; canary", "-novid"],
    ["%command%\ncanary", "%command%\t-x"],
    ["%command% > file", "%command% +fps_max 60"],
    ["canary %command%", "gamemoderun %command%"],
    ["./gamemoderun %command%", "/usr/bin/gamemoderun %command%"],
    ["env -S canary %command%", "env PROTON_LOG=1 %command%"],
    ["env LD_PRELOAD=x.so %command%", "env LD_PRELOAD= %command%"],
    ["gamescope canary -- %command%", "gamescope -W 1280 --backend=sdl -f -- %command%"],
    ["gamescope -R /tmp/x -- %command%", "gamescope -r 40 -- %command%"],
    ["gamescope -W $(canary) -- %command%", "gamescope -W 800 -- %command%"],
    ["gamescope -s x -- %command%", "gamescope -s 1.5 --display-index 1 --hdr-itm-enabled -- %command%"],
    ["PROTON_LOG=/tmp/x %command%", "PROTON_LOG=+loaddll,warn+seh %command%"],
    ["OPENSSL_ia32cap=~root %command%", "OPENSSL_ia32cap='~0x20000000' %command%"],
    ["MESA_LOADER_DRIVER_OVERRIDE=x %command%", "MESA_LOADER_DRIVER_OVERRIDE=zink %command%"],
    ['WINEDLLOVERRIDES="a..b=n" %command%', 'WINEDLLOVERRIDES="Microsoft.Xna.Framework, version=n, b" %command%'],
    ["mangohud --dlsym --dlsym %command%", "mangohud --dlsym %command%"],
    ['L="%command%" canary; eval $L', 'SteamDeck=0 L="%command%"; eval $L', 'L="%command%"; eval $L'],
    ["gamescope %command%", "gamescope -- %command%"],
    ["~/fgmod/fgmod %command%", "~/lsfg %command%"],
    ['"~/lsfg" %command%', "$HOME/lsfg %command%"],
    ["MY_OWN=1 %command%", "SteamDeck=0 %command%"],
    ["PROTON_LOG=$(canary) %command%", "PROTON_LOG='1' %command%"],
    ["LD_PRELOAD=x.so %command%", 'LD_PRELOAD="" %command%'],
    ["PROTON_LOG_DIR=/tmp %command%", "PROTON_LOG=1 %command%"],
    ["PROTON_REMOTE_DEBUG_CMD=canary %command%", "DOTNET_ROOT= %command%"],
    ["__GLX_VENDOR_LIBRARY_NAME=other %command%", "__GLX_VENDOR_LIBRARY_NAME=nvidia %command%"],
    ["MANGOHUD_CONFIG=fps,exec=canary %command%", "MANGOHUD_CONFIG=fps_limit=40,no_display %command%"],
    ['WINEDLLOVERRIDES="/tmp/x=n" %command%', 'WINEDLLOVERRIDES="a,b.dll=n,b;c=" %command%'],
    ["WINEDLLOVERRIDES=a=n;canary %command%", "WINEDLLOVERRIDES='a=n;b=n' %command%"],
    ['DXVK_CONFIG="dxvk.hud=/etc/x" %command%', 'DXVK_CONFIG="dxgi.maxFrameRate = 60; d3d9.maxFrameRate=60" %command%'],
    ["WINEDEBUG=/tmp/x %command%", "WINEDEBUG=-all,warn+seh %command%"],
    ["%command% -pf_tricks=x", "%command% -playoffline"],
    [`%command% -p"f"_tricks=x`, `%command% -d"x"11`],
    ["%command% https://a.example", "%command% /WineDetectionEnabled:False"],
    ["%command% +connect host", "%command% +exec autoexec.cfg"],
    ["%command% -server a.example.com", "%command% -ResX=1920 -scale 1.5"],
    ["%command% --gpu-launcher=canary", "%command% --skip-launcher -nolauncher --in-process-gpu"],
    ["%command% -javaagent:x", "%command% -Xmx4g"],
    ["%command% -mod x.dll", "%command% -mod campaign"],
    ["%command% -config /tmp/x/y", "%command% -force-d3d11"],
    ["%command% ';canary'", "%command% '-x'"],
    ["%command% %command%", "%command%"],
    ["%command% -x\u202e", "%command% -x"],

    ["canary %command%", "PROTON_LOG=1 %command% canary", "canary"],
    ["canary %command%", "mangohud echo canary %command% -x", "echo canary %command%"],
    ["A=x canary %command%", "A='x canary' PROTON_LOG=1 %command%", 'A="x canary" %command%'],
    ['A="$(canary)" %command%', 'A="\\$(canary)" %command%', "A='$(canary)' %command%"],
    ["env A=$B %command%", "A=$B env PROTON_LOG=1 %command%", "A=$B %command%"],
    ["%command% a;canary", '%command% -x -y "a;canary"', '-y "a;canary"'],
    ["%command%; canary", "exit; SteamDeck=0 %command% -x; canary", "exit; %command%; canary"],
    ["%command% \ncanary", "%command% -x # canary", "%command% # canary"],
    [
      "sh -c 'own $D/*' %command%",
      "D=/tmp/x SteamDeck=0 sh -c 'own $D/*' %command%",
      "D=/tmp/x sh -c 'own $D/*' %command%",
    ],
    ["LD_PRELOAD=x.so %command%", "%command% LD_PRELOAD=x.so -y", "%command% LD_PRELOAD=x.so"],
    ["%command% -open /tmp/x/y", "%command% -z -log /tmp/x/y", "-log /tmp/x/y"],
    ["2> SteamDeck=0 log %command%", "2> log SteamDeck=0 %command%", "2> log %command%"],
    ["gamescope --new y -- %command%", "gamescope -f --new x -- %command%", "gamescope --new x -- %command%"],
    ["env --new %command%", "SteamDeck=0 mangohud --new %command%", "mangohud --new %command%"],
    ["mangohud exec %command%", "SteamDeck=0 exec %command%", "exec %command%"],
    [
      'WINEDLLOVERRIDES="x y=n;/z=n" %command%',
      'WINEDLLOVERRIDES="x y=n;z=n" %command%',
      'WINEDLLOVERRIDES="x y=n" %command%',
    ],
  ].map(([refused, allowed, had = ""]) => [refused, allowed, had]),
)("refuses %j and allows %j", (refused, allowed, had) => {
  expect(checkFloor(refused, had, programs)).not.toEqual([]);
  expect(checkFloor(allowed, had, programs)).toEqual([]);
});

test("refuses options past the limit at once", () =>
  expect(checkFloor("-x ".repeat(1e6), "", programs)).toEqual([expect.stringContaining("8192")]));
