import { FunfaError } from "@funfa/plan/error";

export const refusal = (reason: string, next?: string): FunfaError => new FunfaError("refused", reason, { next });
