import { expect, test } from "bun:test";
import { hasPlaceholder, makeScrubber, secretsIn } from "../src/scrub.ts";

const scrub = makeScrubber({
  home: "/home/zoë k",
  accounts: ["zed_42", "76561198000000001"],
  secrets: ['s3cr"et/value'],
});

test.each([
  ["/home/zoë k/.steam /var/home/zoë k", "~/.steam ~"],
  [String.raw`L"Z:\\home\\zoë k\\a" z:\home\Zoë K\b`, String.raw`L"~\\a" ~\b`],
  ["/home/other/a /run/media/other/SD /media/other", "/home/<user>/a /run/media/<user>/SD /media/<user>"],
  [String.raw`Z:\\home\\other\\a`, String.raw`Z:\\home\\<user>\\a`],
  ["ZED_42 signed in; prezed_42 and zed_420 did not", "<user> signed in; prezed_42 and zed_420 did not"],
  ["76561198123456789 [U:1:5] userdata/1234/ id 39734273", "<steam-id> <steam-id> userdata/<steam-id>/ id <user>"],
  [String.raw`s3cr"et/value s3cr\"et/value s3cr%22et%2Fvalue`, "<secret> <secret> <secret>"],
  [`sk-ant-${"a".repeat(20)} ghp_${"b".repeat(36)} Bearer ${"c".repeat(20)}`, "<secret> <secret> Bearer <secret>"],
  ["'-AUTH_PASSWORD=abcdef', '-epicusername=Zo'", "'-AUTH_PASSWORD=<secret>', '-epicusername=<user>'"],
  ['token=x password: y "apiKey": "abcd"', 'token=<secret> password: <secret> "apiKey": "<secret>"'],
  ["https://me:pw@host/ a.b@mail.example.org", "https://<secret>@host/ <email>"],
])("scrubs %s", (text, expected) => {
  expect(scrub(text)).toBe(expected);
  expect(hasPlaceholder(expected)).toBe(expected.includes("<"));
});

test.each([
  "https://a.example/home/page and data/media/intro.bik",
  "/run/media/mmcblk0p1/steamapps C:\\users\\steamuser",
  "app 1245620, shortcut 13830554367541346304, task-scheduler-for-the-game",
  "ui/icon@2x.png",
  `sha256 ${"ab".repeat(32)}`,
])("leaves %s alone", (text) => expect(scrub(text)).toBe(text));

test("an account with an everyday name goes only where it stands as a name", () => {
  const onDeck = makeScrubber({ home: "/home/deck", accounts: ["deck", "player"], secrets: [""] });
  expect(onDeck("The player's Steam Deck: /home/deck/a /home/decker /run/media/deck/SD USER=deck")).toBe(
    "The player's Steam Deck: ~/a /home/<user> /run/media/<user>/SD USER=<user>",
  );
});

test("secrets are found by their variables' names", () => {
  const env = {
    A_API_KEY: "12345678",
    GITHUB_TOKEN: "abcdefgh",
    A_TOKEN_FILE: "/a/b/c/d/e",
    KEYBOARD: "abcdefghi",
    B_KEY: "1",
  };
  expect(secretsIn(env)).toEqual(["12345678", "abcdefgh"]);
});
