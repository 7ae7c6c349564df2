import type { Decision } from "@funfa/gate/gate";
import { FunfaError } from "@funfa/plan/error";
import type { Static, TSchema } from "@sinclair/typebox";
import { Effect } from "effect";

/** Gives the text that the model reads. A failure's message goes to the model too. */
export type Work = Effect.Effect<string, FunfaError>;

export interface Tool<Parameters extends TSchema = TSchema> {
  name: string;
  description: string;
  parameters: Parameters;
  /** Asked before each message to the model. */
  hidden?(): boolean;
  /** Its calls run one at a time, each judged after the last has finished. */
  sequential?: boolean;
  /** Runs in the gate's hook. It fails with the reason for refusing, or gives exactly the work that was allowed. */
  admit(input: Static<Parameters>): Effect.Effect<Work, FunfaError>;
}

export const defineTool = <Parameters extends TSchema>(tool: Tool<Parameters>): Tool => tool;

export const refuse = (reason: string): Effect.Effect<never, FunfaError> =>
  Effect.fail(new FunfaError("refused", reason));

/** Gives `allowed` if the gate agrees. */
export const ifPermitted = <A>(asking: Effect.Effect<Decision>, allowed: A): Effect.Effect<A, FunfaError> =>
  Effect.flatMap(asking, (decision) => {
    if (decision.allowed) return Effect.succeed(allowed);
    return refuse(`${decision.declined ? "The player said no" : "Denied"}: ${decision.reason}`);
  });
