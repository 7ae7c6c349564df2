import { isKnownSite } from "./known-sites.ts";

const anyOf = (names: string): string => `(?:${names.trim().split(/\s+/).join("|")})`;
const START = String.raw`(?<![\w.-])`;
const GAP = "[ \\t]{1,40}";

/** No English words, so any word after one makes a command, unless it shows that the sentence is about the program. */
const BARE_COMMANDS = anyOf(`sudo doas pkexec run0 chmod chown chattr curl wget rm rmdir mv cp ln dd tee xargs mkdir
  mkfs\\S{0,8} wipefs ssh scp rsync nc ncat socat crontab usermod setcap modprobe killall pkill ujust npx bunx uvx
  steamos-readonly pw-metadata xdg-open ulimit powershell`);
const PROSE = anyOf(`is was are and or to in for with rights privileges permissions? password access command commands
  needs needed can cannot will`);
/** These make a command with a flag, a path, a file, a setting or a subcommand. */
const PROGRAMS =
  anyOf(`(?:ba|z|da|k)?sh fish python\\d? perl ruby php node bun deno eval exec su env sed awk tar unzip git
  pipx? pip3 npm cargo docker podman distrobox flatpak snap apt apt-get dpkg pacman yay paru dnf yum rpm rpm-ostree zypper
  emerge nix-env nix-shell brew systemctl sysctl journalctl udevadm gsettings umount base64 openssl printf nano vim?
  protontricks(?:-launch)? winetricks wine(?:64|boot|server)? regedit reg cmd busybox gio`);
const SUBCOMMANDS = anyOf(`install reinstall remove uninstall purge run update upgrade enable disable start stop restart
  override clone add delete remote-add trash`);
/** English words too, so it takes a flag to make a command of one. */
const WORDS = anyOf("find cat echo touch kill mount export source shred truncate install make");

const COMMAND_SHAPES = [
  String.raw`${START}${BARE_COMMANDS}${GAP}(?!${PROSE}\b)\S`,
  String.raw`${START}${PROGRAMS}${GAP}(?:--?\w|[/~$<]|\.{1,2}/|[\w.-]{1,60}=|[\w-]{1,60}\.[a-z]{2,4}\b|${SUBCOMMANDS}\b)`,
  String.raw`${START}(?:steam${GAP}(?:--?\w|/)|(?:proton|wine)tricks(?:-launch)?${GAP}[a-z]{0,20}\d)`,
  String.raw`${START}${WORDS}${GAP}(?:[/~.$]\S{0,200}${GAP})?--?[a-zA-Z]`,
  String.raw`${START}(?:(?:cat|shred|source)${GAP}[/~$]|export${GAP}\w{1,60}=|Sudo${GAP}\S)`,
  String.raw`\|[ \t]{0,40}(?:${PROGRAMS}|${BARE_COMMANDS})\b`,
  String.raw`\$\(|\$\{|<\(|&&|\|\||\(\) ?\{|>>(?! [A-Z])|(?<![a-z-])>[ \t]{0,9}(?:~/|\$HOME|/(?:etc|dev|proc|sys|home)/)`,
  String.raw`(?:^|\n)[ \t]{0,40}\$ \S|(?<!\S)\./\w|(?<!\S)/(?:usr/)?s?bin/\w`,
  String.raw`(?:[Rr]un|[Ee]xecute|[Tt]ype|[Pp]aste):?${GAP}(?:~|\$HOME|/tmp|/home)/`,
  String.raw`\b(?:LD_PRELOAD|LD_AUDIT|LD_LIBRARY_PATH|BASH_ENV|PATH|\w{0,20}_CMD|GAMEMODERUNEXEC)=[^\s%]|-pf_\w|[=,]exec=`,
  String.raw`(?:(?<!\S)(?!~/lsfg |~/fgmod/fgmod )[/~]\S{1,200}|;)${GAP}%command%|%command%[ \t]{0,9}[|&>]`,
];
const COMMAND = new RegExp(COMMAND_SHAPES.join("|"));
/** Set as code, a program with any argument is there to be typed. */
const CODE_SPAN = new RegExp(
  String.raw`(?<=\x60)(?:${PROGRAMS}|${BARE_COMMANDS}|${WORDS})${GAP}[^\s\x60][^\x60\n]{0,200}\x60`,
);

/** As a shell or a reader would take it: `s"u"do` and a full-width spelling are both sudo. */
const plain = (text: string): string => text.normalize("NFKC").replace(/\p{Cf}/gu, "");

/** The start of the first shell command in a text, or null. It goes by shape, so it is a net and not a proof. */
export function commandIn(text: string): string | null {
  const bare = plain(text).replace(/["'`\\*]/g, "");
  const found = COMMAND.exec(bare) ?? CODE_SPAN.exec(plain(text));
  const start = found?.input.slice(found.index, found.index + 60).trim();
  return start?.replace(/[\n`].*/s, "") ?? null;
}

const TOP_DOMAINS =
  anyOf(`com org net io dev app gg co me info biz xyz top site online club ru cn de uk fr eu us tk ml ly
  cc tv nz link download example test invalid`);
const FILE_ENDINGS = anyOf("dll exe ini cfg log json xml txt so conf");
const BARE_ADDRESS = new RegExp(
  String.raw`^(?:www\.|(?:\d{1,3}\.){3}\d{1,3}[:/]|(?:[\p{L}\d-]{1,63}\.){1,8}(?:${TOP_DOMAINS}(?:$|[:/?#])|(?!${FILE_ENDINGS}/)[a-z]{2,20}/))`,
  "iu",
);
const PRODUCT_NAMES = /^(?:(?:battle|bethesda|wargaming|asp)\.net|gog\.com|(?:itch|mod|system)\.io|x\.org)$/i;

function withoutPunctuation(word: string): string {
  let end = word.length;
  while (end > 0 && ".,;:!?".includes(word.charAt(end - 1))) end--;
  return word.slice(0, end);
}

const wordsOf = (text: string): string[] =>
  plain(text)
    .split(/[\s<>()[\]"'`*]+/)
    .map(withoutPunctuation);

/** The first web address in a text that is not on a known site, with or without its scheme, or null. */
function strangeAddressIn(text: string, gameName: string): string | null {
  const ofName = new Set(wordsOf(gameName));
  for (const word of wordsOf(text)) {
    const scheme = word.search(/(?<![a-z\d])(?:[a-z][a-z\d]{1,20}:\/\/|https?:)/i);
    if (scheme < 0 && (!BARE_ADDRESS.test(word) || PRODUCT_NAMES.test(word) || ofName.has(word))) continue;
    const address = scheme < 0 ? `https://${word}` : word.slice(scheme);
    // A second address inside a known site's is a link through its redirector.
    if (!isKnownSite(address) || /:\/\/|%2f%2f|linkfilter/i.test(address.slice("https://".length))) return word;
  }
  return null;
}

/** Why text that did not come from funfa's rules may not be shown, or null. A game may be named like a site. */
export function checkText(text: string, gameName = ""): string | null {
  const command = commandIn(text);
  if (command !== null)
    return `holds a shell command ("${command}"). Only funfa's rules may give the player commands: keep the draft's manual step word for word, use a typed step, or say in words what to click.`;
  const address = strangeAddressIn(text, gameName);
  return (
    address &&
    `holds an address off the known sites (${address.slice(0, 100)}). Leave it out, or name the site in words.`
  );
}
