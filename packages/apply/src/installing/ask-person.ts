import type { Gate, Request } from "@funfa/gate/gate";
import { Effect } from "effect";
import type { Done } from "../executor.ts";

/** Null on a yes; otherwise how the step ends. `why` leads the reason where nobody saw the question. */
export const withoutConsent = (gate: Gate, request: Request, why: string): Effect.Effect<Done | null> =>
  Effect.map(gate.permit({ ...request, needsPerson: true }), (decision) => {
    if (decision.allowed) return null;
    const { declined, reason } = decision;
    return declined ? { status: "declined", detail: reason } : { status: "denied", detail: `${why} ${reason}` };
  });
