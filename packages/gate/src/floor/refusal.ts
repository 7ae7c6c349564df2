import { FunfaError } from "@funfa/plan/error";

export const refusal = (reason: string, next?: string): FunfaError => new FunfaError("refused", reason, { next });

/** For a check that the validator makes too: the gate does not count on having been reached through it. */
export function refuseFor([reason]: string[]): void {
  if (reason) throw refusal(reason);
}
