import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { matchesWildcard } from "../src/rules/wildcard.ts";
import { aGate, rulesOf, step } from "./support/gate.ts";

describe("wildcards", () => {
  test("agree with the regular expression that defines them", () => {
    const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
    const property = fc.property(text("ab *?é😀"), text("ab /\n😀"), (pattern, subject) => {
      const source = pattern
        .replaceAll("?", ".")
        .replaceAll("*", ".*")
        .replace(/ \.\*$/, "( .*)?");
      expect(matchesWildcard(pattern, subject)).toBe(new RegExp(`^${source}$`, "su").test(subject));
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  test("do not backtrack without end", () =>
    expect(matchesWildcard(`${"*a".repeat(30)}b`, "a".repeat(30_000))).toBe(false));
});

describe("shell lines", () => {
  const denying = aGate({ permission: { bash: { "*": "allow", "rm *": "deny" } } }).action;
  const listing = aGate({
    permission: { bash: { "*": "ask", "echo *": "allow", "env *": "allow", "find *": "allow" } },
  }).action;

  test.each([
    ...[
      "ls & rm a",
      "ls\nrm a",
      "ls || rm a",
      "(rm a)",
      "{ rm a; }",
      "f() { rm a; }",
      "if ls; then rm a; fi",
      "! time rm a",
    ],
    ...[
      "echo $(rm a)",
      "echo `rm a`",
      'echo "a $(rm a)"',
      "cat <(rm a)",
      "A=$(rm a)",
      "ls > $(rm a)",
      "echo $((1 + $(rm a)))",
    ],
    ...["cat <<E\n$(rm a)\nE", "[[ $(rm a) ]]", "for f in $(rm a); do ls; done", "echo $\u007bA:-$(rm a)}"],
    ...["/bin/rm a", "'r'm a", "\\rm a", "$'\\x72m' a", "RM a", "rm\t a", "A=1 rm a", "rm"],
    ...["sh -c 'ls; rm a'", "/bin/bash -ec \"sh -c 'rm a'\"", "env A=1 rm a", "timeout 5 /bin/rm a", "eval 'rm a'"],
    ...["ls | xargs -n1 rm", "find . -name a -exec rm {} +", "sudo -u b sh -c 'rm a'", "rm a; echo 'open"],
  ])("finds the denied command in %j", (line) => expect(denying("bash", line)).toBe("deny"));

  test.each(["$X a", "r? a", "{rm,a}", 'sh -c "$X"', "echo a | sh", "env ls", "sh -c 'echo \"'", "echo $(ls", "if ls"])(
    "asks about %j, which cannot be read",
    (line) => expect(denying("bash", line)).toBe("ask"),
  );

  test.each([
    "echo rm a",
    "echo '$(rm a)'",
    "cat <<'E'\n$(rm a)\nE",
    "ls # rm a",
    "rmdir a",
    "sh -c 'ls | wc'",
    "find . -name rm",
    "[ -f a ]",
    "",
  ])("allows %j", (line) => expect(denying("bash", line)).toBe("allow"));

  test.each(["echo $(id)", "PATH=. echo a", "PATH=.; echo a", "env id", "find . -exec id ;", "/tmp/echo a"])(
    "an allow does not stretch to %j",
    (line) => expect(listing("bash", line)).toBe("ask"),
  );

  test("with nothing restricted, a wrapper needs no question", () =>
    expect(aGate().action("bash", "find /game -exec file {} + | xargs echo")).toBe("allow"));

  test("an ask that only resembles the command never loosens a deny", () =>
    expect(aGate({ permission: { bash: { "*": "deny", "ls *": "ask" } } }).action("bash", "./ls")).toBe("deny"));

  test("lines past the limits are not allowed", () => {
    expect(aGate().action("bash", `echo ${"a".repeat(40_000)}`)).toBe("deny");
    expect(denying("bash", `${"$(".repeat(2000)}rm a${")".repeat(2000)}`)).not.toBe("allow");
  });

  test("an argv is read as it will run", () => {
    const { gate } = aGate({ permission: { apply_command: { "*": "allow", "rm *": "deny" } } });
    const judge = (...argv) => gate.judgeStep({ step: step("apply_command", { argv, writes: [] }) }).action;
    expect([judge("/bin/rm", "a"), judge("sh", "-c", "ls; rm a"), judge("echo", "; rm a")]).toEqual([
      "deny",
      "deny",
      "allow",
    ]);
  });
});

describe("URL patterns", () => {
  test.each([
    ["https://www.protondb.com/app/1", "allow"],
    ["https://github.com/valvesoftware/Proton/issues/1?page=2", "allow"],
    ["https://github.com/doitsujin/dxvk?tab=readme", "allow"],
    ["https://github.com/ValveSoftware-fans/a", "ask"],
    ["https://protondb.com.example.org/", "ask"],
    ["https://example.org/?.protondb.com/", "ask"],
    ["https://www.protondb.com:8443/", "ask"],
  ])("by default %s is %s", (url, expected) => expect(aGate().action("webfetch", url)).toBe(expected));

  test("a deny holds for each spelling of the address", () => {
    const webfetch = {
      "*": "allow",
      "https://example.org/private/*": "deny",
      "bücher.example": "deny",
      "*forum*": "deny",
    };
    const { action } = aGate({ permission: { webfetch } });
    const spellings = [
      "EXAMPLE.org./private/a",
      "example.org:8443/private/a",
      "example.org/%70rivate/a",
      "example.org//Private/a",
    ];
    for (const url of [...spellings, "xn--bcher-kva.example/a", "example.net/forum"])
      expect(action("webfetch", `https://${url}`)).toBe("deny");
    expect(action("webfetch", "https://example.org/public/a")).toBe("allow");
  });
});

describe("surfaces", () => {
  test("a judgement names its rule, file and reason", () => {
    const { gate } = aGate({
      permission: { winetricks: { "*": "allow", "dotnet*": { action: "deny", reason: "Too slow" } } },
    });
    expect(gate.judgeStep({ step: step("winetricks", { verbs: ["vcrun2022", "dotnet48"] }) })).toEqual({
      action: "deny",
      rule: 'winetricks "dotnet*": deny',
      source: "config.jsonc",
      reason: "Too slow",
    });
  });

  test("wildcard surfaces can be passed over", () => {
    const { gate } = aGate({ permission: { "*": "deny" } });
    const request = { surface: "webfetch", subject: "https://www.protondb.com/" };
    expect([gate.judge(request).action, gate.judge({ ...request, namedRulesOnly: true }).action]).toEqual([
      "deny",
      "allow",
    ]);
  });

  test("an MCP deny holds by server, and in pi's spelling", () => {
    const { action } = aGate({ permission: { mcp: { "*": "allow", shop: "deny", "my-wiki:edit-*": "deny" } } });
    expect(["shop:buy", "my_wiki:edit_page", "my-wiki:find"].map((name) => action("mcp", name))).toEqual([
      "deny",
      "deny",
      "allow",
    ]);
  });

  test("a wildcard deny leaves undo and instructions, which a named one closes", () => {
    const wide = aGate({ permission: { "*": "deny" } }).action;
    expect([wide("undo", "run"), wide("manual", "Click."), wide("bash", "ls")]).toEqual(["ask", "allow", "deny"]);
    expect(aGate({ permission: { manual: "deny" } }).action("manual", "Click.")).toBe("deny");
  });

  test.each([
    [{ websearch: "deny" }, true],
    [{ "*": "deny" }, true],
    [{ websearch: { "a*": "allow", "**": "deny", b: "deny" } }, true],
    [{ "*": "deny", websearch: { "proton *": "ask" } }, false],
    [{ websearch: { a: "deny" } }, false],
  ])("whether %j hides the tool", (permission, hidden) =>
    expect(aGate({ permission }).gate.whollyDenied("websearch")).toBe(hidden),
  );

  test("a subagent's rules can only restrict", () => {
    const { gate } = aGate({ permission: { websearch: "deny" } });
    const child = gate.narrowed(rulesOf({ bash: "deny", websearch: "allow", webfetch: "allow" }));
    const action = (through, surface, subject) => through.judge({ surface, subject }).action;
    expect(action(child, "websearch", "a")).toBe("deny");
    expect(action(child, "webfetch", "https://example.org/")).toBe("ask");
    expect(action(child, "skill", "plan")).toBe("allow");
    expect(action(child.narrowed(rulesOf({ bash: "allow" })), "bash", "ls")).toBe("deny");
    expect([child.whollyDenied("bash"), gate.whollyDenied("bash")]).toEqual([true, false]);
  });
});
