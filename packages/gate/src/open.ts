import type { FunfaError } from "@funfa/plan/error";
import { once } from "@funfa/plan/once";
import { isWithin } from "@funfa/plan/places";
import { Effect } from "effect";
import { type Ground, landingClaims, requestClaims, stepClaims, subjectsOf } from "./claims.ts";
import { type Desk, deniedBy, openDesk, ruleName } from "./consent.ts";
import { checkDownload } from "./floor/downloads.ts";
import { openPathFloor } from "./floor/paths.ts";
import { refusal } from "./floor/refusal.ts";
import { checkUrl, resolvePublic } from "./floor/url.ts";
import type { Gate, GateOptions, Judgement, StepRequest, Territory } from "./gate.ts";
import { type Assessment, assess, deniesEverything, floorDenial, type Policy } from "./policy.ts";
import { openReview } from "./review.ts";
import { DEFAULT_RULES } from "./rules/evaluate.ts";
import { sandboxProblem } from "./sandbox.ts";
import { titleOf } from "./surfaces.ts";

const SANDBOXED = new Set(["bash", "apply_command"]);

/** The disk is first looked at when a path is judged. */
function groundOf(options: GateOptions, territory: Territory): Ground {
  return {
    home: options.places.home,
    downloads: options.config.downloads,
    paths: once(() => openPathFloor({ ...options, territory })),
  };
}

function gateOver(options: GateOptions, policy: Policy, desk: Desk): Gate {
  const { places, territory } = options;
  const ground = groundOf(options, territory);
  // `funfa permissions check` may be asked about `mods/a.ini` with no game in mind.
  const { folder, prefix } = territory;
  const anyGame = groundOf(options, { ...territory, folder: folder ?? "/game", prefix: prefix ?? "/prefix" });

  const assessStep = (request: StepRequest): Assessment =>
    assess(policy, () => {
      const claims = stepClaims(request, ground);
      const problem = SANDBOXED.has(request.step.kind) ? sandboxProblem(places) : null;
      if (problem) throw refusal(`No command can be run safely: ${problem}.`);
      return claims;
    });

  function logRefusal(surface: string, subject: string, judgement: Judgement): FunfaError {
    const decision = deniedBy(judgement);
    desk.record({ surface, subject }, judgement, decision);
    return refusal(decision.reason);
  }

  return {
    ...openReview(desk, policy, assessStep),
    judge(request) {
      const rules = policy.rules.filter(({ surface }) => !request.namedRulesOnly || surface === request.surface);
      return assess({ ...policy, rules }, () => requestClaims(request, anyGame)).judgement;
    },
    judgeStep: (request) => assessStep(request).judgement,
    permit: (request) =>
      desk.decide(policy, {
        surface: request.surface,
        subject: request.subject,
        title: request.title ?? titleOf(request.surface),
        facts: request.facts ?? [{ label: "Exactly", value: request.subject, exact: true }],
        assess: () => assess(policy, () => requestClaims(request, ground)),
      }),
    noteRefusal: (step, reason) => void logRefusal(step.kind, subjectsOf(step).join(" "), floorDenial(refusal(reason))),
    whollyDenied: (surface) =>
      deniesEverything(policy, surface) || (SANDBOXED.has(surface) && sandboxProblem(places) !== null),
    checkHop(url, { download, redirectedFrom }) {
      try {
        return download ? checkDownload(url, redirectedFrom, ground.downloads) : checkUrl(url);
      } catch (cause) {
        logRefusal(download ? "download" : "webfetch", url, floorDenial(cause));
        throw cause;
      }
    },
    resolveHost: (host) =>
      Effect.tapError(resolvePublic(host, options.lookup), (error) =>
        Effect.sync(() => error.code === "refused" && logRefusal("webfetch", host, floorDenial(error))),
      ),
    resolveWritable(path) {
      let real = "";
      const { judgement } = assess(policy, () => {
        const landing = ground.paths().land(path);
        real = landing.real;
        return landingClaims("edit", landing, ground.home, true);
      });
      const opened = judgement.action === "ask" && [...desk.opened].some((folder) => isWithin(real, folder));
      if (judgement.action === "allow" || opened) return real;
      const reason = `${path} leads to ${real}, which ${ruleName(judgement)} keeps closed.`;
      throw logRefusal("edit", path, { reason, ...judgement });
    },
    narrowed: (rules) => gateOver(options, { ...policy, narrowings: [...policy.narrowings, rules] }, desk),
    get territory() {
      return ground.paths().territory;
    },
  };
}

/** Reads nothing and writes nothing until it is used. `defaults: false` leaves out funfa's own rules. */
export function openGate(options: GateOptions & { defaults?: boolean }): Gate {
  const rules = [...(options.defaults === false ? [] : DEFAULT_RULES), ...options.config.permission];
  return gateOver(options, { rules, narrowings: [], grants: [] }, openDesk(options));
}
