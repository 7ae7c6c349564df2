import { FunfaError } from "@funfa/plan/error";

const QUOTED_CHARACTERS = 200;

/** pi passes on only each provider's own words. The first match holds. */
const CAUSES = [
  {
    sign: /\b402\b|quota|billing|credit|balance|usage.?limit|allowance/i,
    fault: "says that the account's credit or quota is used up",
    next: "Add credit on the provider's site, or sign in to another with funfa login.",
  },
  {
    sign: /\b40[13]\b|api.?key|unauthori[sz]ed|authenticat|invalid_grant|oauth|not configured/i,
    fault: "did not accept the key or sign-in",
    next: "Sign in again with funfa login.",
  },
  {
    sign: /\b429\b|rate.?limit|too many requests/i,
    fault: "is limiting how often it may be asked",
    next: "Try again in a few minutes.",
  },
  {
    sign: /\b5\d\d\b|overloaded|unavailable|server.?error/i,
    fault: "is down or overloaded",
    next: "Try again later.",
  },
  {
    sign: /connect|network|fetch failed|timed? ?out|socket|ENOTFOUND/i,
    fault: "could not be reached",
    next: "Check the network connection.",
  },
];

export function explainProviderError(provider: string, said: string): FunfaError {
  const { fault, next } = CAUSES.find(({ sign }) => sign.test(said)) ?? {
    fault: "did not answer the request",
    next: "Try again, or name another model in FUNFA_PI_MODEL.",
  };
  // Providers repeat the key that they refuse, and this text ends up in bug reports.
  const quote = said
    .replace(/[\w*-]{24,}/g, "…")
    .replace(/\s+/g, " ")
    .slice(0, QUOTED_CHARACTERS);
  return new FunfaError("model", `The model's provider, ${provider}, ${fault} (${quote.trim()}).`, { next });
}
