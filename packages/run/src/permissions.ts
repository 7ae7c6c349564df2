import { resolve } from "node:path";
import type { Judgement } from "@funfa/gate/gate";
import { SURFACES } from "@funfa/gate/surfaces";
import { checkFloor } from "@funfa/plan/launch-options/floor";
import { expandHome } from "@funfa/plan/places";
import type { Session } from "./session.ts";

export interface PermissionQuery {
  surface: string;
  subject: string;
  headless: boolean;
  defaults: boolean;
  gameDir?: string | undefined;
}

export function checkPermission(
  session: Session,
  { surface, subject, headless, defaults, gameDir }: PermissionQuery,
): Judgement {
  if (!SURFACES.includes(surface))
    session.notice(`"${surface}" is none of funfa's surfaces, so only a plugin's tool could have it.`);
  // The validator holds this line of the floor, and every plan meets it before the gate.
  const [reason] = surface === "set_launch_options" ? checkFloor(subject, "", session.machine().programs) : [];
  if (reason) return { action: "deny", rule: "floor", source: "floor", reason };
  const folder = gameDir ? resolve(expandHome(gameDir, session.places.home)) : null;
  const judgement = session
    .gateWith({ run: "", game: { folder, prefix: null }, approvers: [], defaults })
    .judge({ surface, subject });
  return headless && judgement.action === "ask"
    ? { ...judgement, action: "deny", reason: "There is nobody to ask." }
    : judgement;
}
