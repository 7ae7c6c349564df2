// Runs dist/funfa in a pty on a made-up Steam library, and writes docs/run.svg and the README's transcript.
import { join } from "node:path";
import { inTerminal, repository } from "../apps/cli/test/support/funfa.ts";
import { BROTHERHOOD, steamHome } from "../packages/launchers/test/support/steam-home.ts";
import { removeScratch } from "../packages/plan/test/support/scratch.ts";

const COLOURS = new Map([
  ["1", 'font-weight="bold" fill="#ffffff"'],
  ["2", 'fill="#8b949e"'],
  ["31", 'fill="#ff7b72"'],
  ["32", 'fill="#56d364"'],
  ["33", 'fill="#e3b341"'],
  ["36", 'fill="#79c0ff"'],
]);
const LINE_HEIGHT = 19;

const files = { "winhttp.dll": "", "BepInEx/core/BepInEx.dll": "" };
const steam = steamHome({ games: [BROTHERHOOD, { id: "264710", name: "Subnautica", launchOptions: "-nolog", files }] });
const args = ["subnautica", "--problem", "mods do not load", "--offline", "--no-agent"];
const run = inTerminal(args, { home: steam.home, env: { FUNFA_FAKE_HARDWARE: "steam-deck" } });
await run.choose("Apply this fix?", "Yes");
const { raw } = await run.finish();
removeScratch();

// What stays on the screen: status lines are overwritten, and the menu folds into its answer.
const settled = (text: string): string[] => text.split("\r\n").map((line) => line.split("\r\x1b[2K").at(-1) ?? "");
const lineStart = (mark: string): number => raw.lastIndexOf("\r\n", raw.indexOf(mark));
const lines = [
  `$ funfa ${args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`,
  ...settled(raw.slice(0, lineStart("◆"))).slice(0, -1),
  ...settled(raw.slice(raw.indexOf("◇"))).slice(0, -1),
];

function svgLine(line: string, row: number): string {
  const spans = `0m${line}`.split("\x1b[").map((piece) => {
    const [, code = "", text = ""] = /^([\d;?]*)[a-zA-Z](.*)/s.exec(piece) ?? [];
    return text && `<tspan ${COLOURS.get(code) ?? ""}>${Bun.escapeHTML(text)}</tspan>`;
  });
  return `<text x="16" y="${(row + 1.5) * LINE_HEIGHT}" xml:space="preserve">${spans.join("")}</text>`;
}

await Bun.write(
  join(repository, "docs/run.svg"),
  `<svg xmlns="http://www.w3.org/2000/svg" width="710" height="${(lines.length + 2) * LINE_HEIGHT}" font-family="DejaVu Sans Mono, Menlo, monospace" font-size="14" fill="#d1d7e0">
<title>funfa fixing a game's mods</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${lines.map(svgLine).join("\n")}
</svg>
`,
);
const readme = Bun.file(join(repository, "README.md"));
const transcript = `\`\`\`console\n${Bun.stripANSI(lines.join("\n"))}\n\`\`\``;
await readme.write((await readme.text()).replace(/```console\n[\s\S]*?\n```/, () => transcript));
