import { expect, test } from "bun:test";
import { isMisspelt, isTitled, pickGame, rankGames, sameTitle } from "../src/name-match.ts";

const library = (...names: string[]) => names.map((name, index) => ({ id: `${1000 + index}`, name }));

const GAMES = library(
  ...`Assassin's Creed Brotherhood|Assassin's Creed® Odyssey|Assassin's Creed II|ELDEN RING|Cyberpunk 2077|Portal|Portal 2
DARK SOULS™ III|Sekiro™: Shadows Die Twice|God of War Ragnarök|ABZÛ|Ōkami HD|鬼谷八荒 Tale of Immortal|太吾绘卷 The Scroll Of Taiwu
NieR:Automata™|The Witcher 3: Wild Hunt|Baldur's Gate 3|The Elder Scrolls V: Skyrim Special Edition|Red Dead Redemption 2
HELLDIVERS™ 2|DOOM|DOOM Eternal|S.T.A.L.K.E.R.: Shadow of Chernobyl|Grand Theft Auto V|FINAL FANTASY VII REMAKE|Mega Man X
Mega Man 10|Half-Life 2: Episode One|Left 4 Dead 2|The Forest|Sons of the Forest|Ratchet & Clank|Rift|Shades|Мор. Утопия
ペルソナ５ ザ・ロイヤル|Warhammer 40,000: Darktide|It Takes Two|+++|Battle.net|Røki`.split(/[|\n]/),
);

test.each([
  ["assassins creed brotherhood", "Assassin's Creed Brotherhood", true],
  ["  Assassin’s  Creed: Brotherhood ", "Assassin's Creed Brotherhood", true],
  ["1000", "Assassin's Creed Brotherhood", true],
  ["assassins creed 2", "Assassin's Creed II", true],
  ["portal", "Portal", true],
  ["portal ii", "Portal 2", true],
  ["doom", "DOOM", true],
  ["dark souls 3", "DARK SOULS™ III", true],
  ["darksouls3", "DARK SOULS™ III", true],
  ["abzu", "ABZÛ", true],
  ["roki", "Røki", true],
  ["nier automata", "NieR:Automata™", true],
  ["mega man x", "Mega Man X", true],
  ["mega man 10", "Mega Man 10", true],
  ["forest", "The Forest", true],
  ["ratchet and clank", "Ratchet & Clank", true],
  ["battlenet", "Battle.net", true],
  ["+++", "+++", true],
  ["ac brotherhood", "Assassin's Creed Brotherhood", false],
  ["ac2", "Assassin's Creed II", false],
  ["brotherhood assassin creed", "Assassin's Creed Brotherhood", false],
  ["asassins creed brotherhod", "Assassin's Creed Brotherhood", false],
  ["bg3", "Baldur's Gate 3", false],
  ["rdr2", "Red Dead Redemption 2", false],
  ["red dead 2", "Red Dead Redemption 2", false],
  ["gtav", "Grand Theft Auto V", false],
  ["gta 5", "Grand Theft Auto V", false],
  ["ff7", "FINAL FANTASY VII REMAKE", false],
  ["ffvii", "FINAL FANTASY VII REMAKE", false],
  ["l4d2", "Left 4 Dead 2", false],
  ["gow ragnarok", "God of War Ragnarök", false],
  ["skyrim se", "The Elder Scrolls V: Skyrim Special Edition", false],
  ["witcher wild hunt", "The Witcher 3: Wild Hunt", false],
  ["elden rign", "ELDEN RING", false],
  ["eldenrign", "ELDEN RING", false],
  ["cyberpank", "Cyberpunk 2077", false],
  ["cyber", "Cyberpunk 2077", false],
  ["sekira", "Sekiro™: Shadows Die Twice", false],
  ["hell divers", "HELLDIVERS™ 2", false],
  ["okami", "Ōkami HD", false],
  ["stalker", "S.T.A.L.K.E.R.: Shadow of Chernobyl", false],
  ["warhammer 40000", "Warhammer 40,000: Darktide", false],
  ["warhammer 40k", "Warhammer 40,000: Darktide", false],
  ["protal", "Portal", false],
  ["dooom", "DOOM", false],
  ["sekiro goty", "Sekiro™: Shadows Die Twice", false],
  ["Cyberpunk 2077: Ultimate Edition", "Cyberpunk 2077", true],
  ["portal 1", "Portal", false],
  ["鬼谷八荒", "鬼谷八荒 Tale of Immortal", false],
  ["八荒", "鬼谷八荒 Tale of Immortal", false],
  ["ペルソナ5", "ペルソナ５ ザ・ロイヤル", false],
  ["мор", "Мор. Утопия", false],
])("%s means %s", (query, name, exact) => {
  expect(pickGame(query, GAMES)).toMatchObject({ type: "one", game: { name }, exact });
});

test.each([
  ...[
    "portal 3",
    "dark souls 2",
    "dark souls ii",
    "ds2",
    "cyberpunk 2078",
    "witcher 2",
    "half life 1",
    "left 4 dead 3",
  ],
  ...["elden ring nightreign", "doom 3", "postal 2", "raft", "hades", "黑神话", "", "?", "2", "of", "x".repeat(10_000)],
])("query %# picks nothing", (query) => {
  expect(pickGame(query, GAMES).type).not.toBe("one");
});

test("several good matches are all offered", () => {
  const pick = pickGame("assassins creed", GAMES);
  expect(pick.type === "several" && pick.games.length).toBe(3);
});

test("one word of a title does not outrank the start of another", () => {
  const games = library("Star Wars", "Starfield", "Tom Clancy's Starling");
  expect(pickGame("star", games)).toEqual({ type: "several", games: games.slice(0, 2) });
});

test("a name that fits only as a misspelling is known as one", () => {
  const [game] = library("Overlord II");
  expect(["overload", "overlord", "over", "zork"].map((query) => isMisspelt(query, game))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test("a game owned in two places is a question, however each store writes it", () => {
  expect(pickGame("dark souls 3", library("DARK SOULS™ III", "Dark Souls 3", "Dark Souls III Soundtrack"))).toEqual({
    type: "several",
    games: library("DARK SOULS™ III", "Dark Souls 3"),
  });
});

test("a ranking holds only matches, the exact title first", () => {
  expect(rankGames("doom", library("DOOM Eternal", "Dome", "Odom", "DOOM")).map((game) => game.name)).toEqual([
    "DOOM",
    "DOOM Eternal",
  ]);
});

test.each([
  ["Rocket League®", "rocket league", true],
  ["The Witcher 3: Wild Hunt - Complete Edition", "The Witcher® 3: Wild Hunt", true],
  ["Skyrim Special Edition", "Skyrim", false],
  ["Ratchet and Clank 3", "Ratchet & Clank III", true],
  ["Ōkami", "okami", true],
  ["X(TM) Rebirth", "The X-Rebirth", true],
  ["D&D", "d and d", true],
  ["Portal", "Portal 2", false],
  ["!!", "??", false],
])("sameTitle(%p, %p) is %p", (a, b, same) => {
  expect([sameTitle(a, b), isTitled(a)(b), isTitled(b)(a)]).toEqual([same, same, same]);
});
