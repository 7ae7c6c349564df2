import { expect, test } from "bun:test";
import { explain } from "../src/error.ts";

const denied = Object.assign(new Error("EACCES"), { code: "EACCES", path: "/game/a.sav" });

test.each([
  ["finish this step", "Could not finish this step (/game/a.sav): permission was denied."],
  ["read /game/a.sav", "Could not read /game/a.sav: permission was denied."],
  ["read a.sav", "Could not read a.sav: permission was denied."],
])("a system error names its file once: %s", (doing, message) => expect(explain(denied, doing).message).toBe(message));
