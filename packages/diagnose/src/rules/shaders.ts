import { CRASH_SIGNS, type Facts, failure } from "../facts.ts";
import { installVerbs } from "../remedies/steps.ts";
import { linesWith, rule } from "../rule.ts";
import { saying } from "../wording.ts";

/** The versions of a DLL that Wine supplied, by its `loaddll` lines, or else those that the game imports. */
function versionsInUse(facts: Facts, loaded: string[], pattern: RegExp): string[] {
  const builtin = loaded.filter((line) => line.includes("builtin"));
  const named = (texts: string[]): string[] => texts.flatMap((text) => pattern.exec(text.toLowerCase())?.[0] ?? []);
  return [named(builtin), named(facts.imports)].find((found) => found.length > 0) ?? [];
}

/** Those of `lines` that a log's crash follows at once. */
const beforeCrash = ({ freshLogs }: Facts, lines: string[]): string[] =>
  freshLogs.flatMap(({ tail }) =>
    tail.filter((line, at) => lines.includes(line) && linesWith(tail.slice(at + 1, at + 3), CRASH_SIGNS).length > 0),
  );

export const shaderCompiler = rule({
  id: "shader-compiler",
  build: "windows",
  signs: {
    errors: [
      "err:d3dcompiler:",
      ": E5000: ",
      ": E5005: ",
      ": E5017: ",
      "error X3501",
      /:\d{1,6}: E5\d{3}: /,
      saying("\\bD3DCompile(?:2|FromFile)?\\b|ImGui_ImplDX1\\d_CreateDeviceObjects", "fail"),
    ],
    gaps: ["fixme:d3dcompiler:", "fixme:hlsl_parser:"],
    // Games also log the failures of shaders that they can do without.
    told: ["ailed to compile shader", "ompilation failed", ": error X3", ": error X4"],
    loaded: ["\\d3dcompiler_4", "\\D3DCOMPILER_4", "\\D3DCompiler_4"],
  },
  explains: ["cpu-cores"],
  check(facts, { errors, gaps, told, loaded }) {
    const troubled = facts.failing || facts.reported("picture", "other");
    const unsupported = gaps.filter((line) => line.includes("not yet supported"));
    const shown = [
      ...errors,
      ...unsupported,
      ...(troubled ? told.filter((line) => /shader|hlsl/i.test(line)) : []),
      ...(/(?:fail\w{0,3} to|could ?not|couldnt|cant|cannot) compile (?:\w{1,12} )?shader/.test(facts.words)
        ? facts.report
        : []),
      ...(troubled ? gaps.filter((line) => /stub|implemented/i.test(line)) : []),
      ...beforeCrash(facts, gaps).filter((line) => !line.includes("Skipping")),
    ];
    if (shown.length === 0) return null;
    const versions = versionsInUse(facts, loaded, /d3dcompiler_4[2367]/);
    // The versions are not interchangeable. Where the log names none, these two serve nearly every game.
    const verbs = versions.length > 0 ? versions : ["d3dcompiler_43", "d3dcompiler_47"];
    return {
      certainty: errors.length > 0 || (troubled && unsupported.length > 0) ? "high" : "medium",
      message: "Proton's own shader compiler cannot build this game's graphics effects.",
      evidence: shown,
      fixes: [[installVerbs(facts, verbs, "Microsoft's shader compiler")]],
    };
  },
  examples: [
    { log: [":284:38: E5000: Failed to evaluate constant expression."], fix: /^winetricks .*d3dcompiler_47$/ },
    {
      log: [
        'trace:loaddll:build_module Loaded L"C:\\\\windows\\\\system32\\\\d3dcompiler_47.dll" at 798E0000: native',
        'trace:loaddll:build_module Loaded L"C:\\\\windows\\\\system32\\\\D3DCOMPILER_46.dll" at 797E0000: builtin',
        "0130:err:d3dcompiler:D3DCompile2 Failed to compile shader, vkd3d result -5.",
      ],
      fix: /^winetricks d3dcompiler_46$/,
    },
    { log: ["Pixel shader error: error X3501: 'main': entrypoint not found"], fix: /d3dcompiler_47$/ },
    { problem: "a box says Failed to Compile Shader", fix: /d3dcompiler_47$/ },
    { log: ["Failed to compile shader water_low"], logKind: "given", fix: null, silent: true },
    { log: ["0130:fixme:d3dcompiler:d3dcompiler_shader_reflection_GetMinFeatureLevel stub!"], fix: null, silent: true },
    { log: ["water.fx:12:5: E5002: Invalid type."], logKind: "given", fix: /d3dcompiler_47$/ },
    { log: ["ImGui_ImplDX12_CreateDeviceObjects call failed!"], logKind: "given", fix: /d3dcompiler_47$/ },
  ],
});

export const d3dxStub = rule({
  id: "d3dx-stub",
  build: "windows",
  signs: {
    stubs: ["fixme:d3dx", "err:d3dx"],
    told: [saying("\\bD3DX\\d{0,2}(?:Create|Compile|Assemble)\\w{0,40}", "fail|E_NOTIMPL|80004001")],
    loaded: ["\\d3dx11_4", "\\D3DX11_4"],
  },
  check(facts, { stubs: all, told, loaded }) {
    const placeholders = all.filter((line) =>
      /stub|(?:not (?:yet )?|un)(?:implemented|supported)|err:d3dx/i.test(line),
    );
    const stubs = [...new Set([...placeholders, ...told, ...beforeCrash(facts, all)])];
    // These hand back nothing where the game expects a shader or a texture.
    const isFatal = (line: string): boolean => /ompile|Create\w{0,30}From/.test(line);
    const beforeTheEnd = facts.freshLogs.some(({ tail }) => {
      const at = tail.findLastIndex((line) =>
        stubs.some((stub) => line.includes(stub.slice(Math.max(0, stub.indexOf(":d3dx"))))),
      );
      const after = tail.slice(at + 1, at + 4);
      return at >= 0 && (after.some((line) => /exception/i.test(line)) || (!after.length && isFatal(tail[at] ?? "")));
    });
    if (stubs.length === 0 || !(facts.failing || beforeTheEnd || facts.reported("picture"))) return null;
    const eleven = versionsInUse(facts, loaded, /d3dx11_4[23]/);
    const verbs = stubs.flatMap((line) => {
      if (/d3dx11/i.test(line)) return eleven.length > 0 ? eleven : ["d3dx11_42", "d3dx11_43"];
      return /d3dx10/i.test(line) ? "d3dx10" : "d3dx9";
    });
    return {
      certainty: beforeTheEnd || stubs.some(isFatal) ? "high" : "medium",
      message: "The game uses a part of DirectX that Proton only has a placeholder for.",
      evidence: [...stubs.slice(-2), ...failure(facts)],
      fixes: [[installVerbs(facts, verbs, "Microsoft's DirectX helper libraries")]],
    };
  },
  examples: [
    {
      log: [
        "0130:fixme:d3dx:ID3DXEffectCompilerImpl_CompileEffect iface 00EE0560, flags 0 stub!",
        "0130:warn:seh:dispatch_exception backtrace: --- Exception 0xc0000005.",
      ],
      fix: /^winetricks d3dx9$/,
    },
    {
      log: [
        'trace:loaddll:build_module Loaded L"C:\\\\windows\\\\system32\\\\d3dx11_42.dll" at 79C80000: builtin',
        "0130:fixme:d3dx:D3DX11CreateShaderResourceViewFromMemory device 0x1, stub!",
      ],
      problem: "crashes on the first level",
      fix: /^winetricks d3dx11_42$/,
    },
    { log: ["0130:fixme:d3dx:ID3DXFontImpl_PreloadTextW stub!"], fix: null, silent: true },
    { log: ["D3DXCreateEffectFromFile failed (0x80004001)"], logKind: "given", fix: /^winetricks d3dx9$/ },
    {
      log: ["fixme:d3dx:d3dx_parse_state Unknown state 3.", "Unhandled page fault on read access to 0"],
      fix: /^winetricks d3dx9$/,
    },
  ],
});
