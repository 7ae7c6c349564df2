import { asVariable } from "./parse.ts";
import type { Word } from "./words.ts";

const WINDOWS_SWITCH = /^\/[A-Za-z][\w:=-]*$/;
const PLAIN = /^[\w+-][\w+=.,:-]{0,199}$/;
const ADDRESS =
  /(?:^|[=,:])(?:https?|ftp|file|steam|data|javascript|[a-z]):|localhost|\d\.\d{1,3}\.\d{1,3}\.\d|\.\.|\w\.[a-z]{2,}:\d/i;
/** A dot and letters at the end name a file or a host. Settings files are harmless, as are a few engines' dotted options. */
const NAMES_FILE =
  /\.(?!(?:cfg|ini)(?:$|[,:]))(?:[a-z][a-z\d]{0,5}|online|network|website|download|appimage)(?:$|[,:])/i;

/** Flags of protonfixes, Chromium, Java, Node, Unity's Doorstop, Unreal and Source that load code or open a way in. */
const LOADS_CODE = new RegExp(
  `^[-+/]*(?:pf[_-]|(?:gpu|utility|renderer|zygote|ppapi|plugin|nacl)[\\w-]{0,20}(?:launcher|prefix|path)|${[
    "browser-subprocess",
    "remote-(?:debugging|allow)",
    "inspect",
    "disable-web-security",
    "proxy",
    "host-r",
    "load[-_]?(?:extension|plugin|lib|dll|module)",
    "plugin[-_]?load",
    "require$",
    "js-flags",
    "java-?agent",
    "agent(?:lib|path)",
    "xx:[+-]?on",
    "xbootclasspath",
    "xrun",
    "d(?:java|jdk|com\\.sun|log4j)",
    "(?:jar|cp|classpath)(?:$|=)",
    "doorstop",
    "inject",
    "dll(?:$|[=:])",
    "exec(?:cmds|ute)",
    "(?:eval|run|cmd|command|shell|script|python|lua)(?:$|[=:_])",
    "connect",
    "netcon",
    "rcon",
    "(?:sv_|cl_)(?:allow)?download",
  ].join("|")})`,
  "i",
);

/** Why a word is no plain argument, or null. A plain one stays plain even if a wrapper hands it to a shell again. */
export function whyNotPlain(word: Word): string | null {
  if (LOADS_CODE.test(word.value)) return "makes the game or Proton load or run outside code";
  if (word.expands || !(PLAIN.test(word.value) || WINDOWS_SWITCH.test(word.value)))
    return "holds a path, a URL, a blank or shell syntax";
  return ADDRESS.test(word.value) || NAMES_FILE.test(word.value) ? "names a file or a network address" : null;
}

/** Each flag with the values that follow it. */
export function argumentGroups(args: readonly Word[]): Word[][] {
  const groups: Word[][] = [];
  for (const word of args) {
    const last = groups.at(-1);
    if (!last || /^[-+]/.test(word.value) || WINDOWS_SWITCH.test(word.value) || asVariable(word)) groups.push([word]);
    else last.push(word);
  }
  return groups;
}
