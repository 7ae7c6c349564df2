import type { Events } from "@funfa/plan/event";
import { visibleLine } from "@funfa/plan/visible-text";
import { Effect, type Scope } from "effect";
import type { Phone } from "./phone.ts";

const POST_MS = 3000;
/** How long a run's end waits for the last states to arrive. */
const FAREWELL_MS = 1500;

type State = "idle" | "working" | "waiting_permission";

/** Publishes the run's state until the scope closes. Sensors are a courtesy, so a failure never disturbs the run. */
export const followWithSensors = Effect.fnUntraced(function* (
  { config, token, scrub }: Phone,
  events: Events,
): Effect.fn.Return<void, never, Scope.Scope> {
  const stop = new AbortController();
  let posted = Promise.resolve();

  async function post(entity: string, state: string, attributes: object): Promise<void> {
    const response = await fetch(`${config.url}/api/states/${entity}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ state, attributes }),
      // Either would hand the token to someone else.
      redirect: "error",
      proxy: false,
      signal: AbortSignal.any([stop.signal, AbortSignal.timeout(POST_MS)]),
    });
    // Home Assistant may ban an address that keeps presenting a bad token.
    if (response.status === 401) stop.abort();
    await response.body?.cancel();
  }

  function publish(state: State, request: object = {}): void {
    const pending = state === "waiting_permission" ? "on" : "off";
    posted = posted
      .then(() => post("sensor.funfa_state", state, { friendly_name: "funfa", ...request }))
      .then(() =>
        post("binary_sensor.funfa_permission_pending", pending, { friendly_name: "funfa is asking", ...request }),
      )
      .catch(() => undefined);
  }

  publish("working");
  const unfollow = events.follow((event) => {
    if (event.type === "question_answered") publish("working");
    if (event.type !== "question_asked") return;
    publish("waiting_permission", {
      type: event.surface,
      title: visibleLine(scrub(event.title)),
      pattern: event.pattern && visibleLine(scrub(event.pattern)),
      // A state outlives a funfa that was killed.
      expires: new Date(Date.now() + config.timeoutSeconds * 1000).toISOString(),
    });
  });
  yield* Effect.addFinalizer(() =>
    Effect.promise(async () => {
      unfollow();
      publish("idle");
      const timer = setTimeout(() => stop.abort(), FAREWELL_MS);
      await posted;
      clearTimeout(timer);
    }),
  );
});
