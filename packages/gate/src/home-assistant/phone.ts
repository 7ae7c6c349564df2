import type { HomeAssistantConfig } from "@funfa/plan/config";
import { FunfaError } from "@funfa/plan/error";
import { formatDuration } from "@funfa/plan/units";
import { Deferred, Effect } from "effect";
import { callService, type HassEvent } from "home-assistant-js-websocket";
import type { Answer, Question } from "../approver.ts";
import { buttonsFor, LONGEST_MESSAGE_BYTES, messageFor } from "./notification.ts";
import { openConnection, trouble } from "./socket.ts";

const CLEAR_MS = 1500;
const BY = "you on your phone";

export interface Phone {
  config: HomeAssistantConfig;
  token: string;
  scrub(text: string): string;
}

const exchange = Effect.fnUntraced(function* ({ config, token, scrub }: Phone, question: Question) {
  const message = messageFor(question, scrub);
  if (Buffer.byteLength(JSON.stringify(message)) > LONGEST_MESSAGE_BYTES)
    return yield* Effect.fail(new FunfaError("refused", "This is too long for your phone to show in full."));
  const connection = yield* openConnection(config.url, token);
  const lost = trouble("closed the connection, so the question was lost");
  const command = (doing: string, send: () => Promise<unknown>): Effect.Effect<unknown, FunfaError> =>
    Effect.tryPromise({
      try: send,
      catch: (cause) => {
        const said = (cause as { message?: unknown } | null)?.message;
        return typeof said === "string" ? trouble(`would not ${doing}: ${scrub(said).replace(/\.$/, "")}`) : lost;
      },
    });
  const notify = (data: object) =>
    command(`call notify.${config.notify}`, () => callService(connection, "notify", config.notify, data));

  const answer = yield* Deferred.make<Answer, FunfaError>();
  const buttons = buttonsFor(question);
  const onTap = (event: Partial<HassEvent> | undefined): void => {
    const reply = buttons.find(({ action }) => action === event?.data?.action)?.reply;
    if (!reply || (config.userId && event?.context?.user_id !== config.userId)) return;
    const reason = event?.data?.reply_text;
    const said = reply === "reject" && typeof reason === "string" ? { reason } : {};
    Deferred.doneUnsafe(answer, Effect.succeed({ type: reply, by: BY, ...said }));
  };
  connection.addEventListener("disconnected", () => Deferred.doneUnsafe(answer, Effect.fail(lost)));
  yield* command("report taps, which takes an administrator's token", () =>
    connection.subscribeMessage(
      onTap,
      { type: "subscribe_events", event_type: "mobile_app_notification_action" },
      { resubscribe: false },
    ),
  );

  const tag = `funfa-${crypto.randomUUID()}`;
  yield* Effect.addFinalizer(() =>
    notify({ message: "clear_notification", data: { tag } }).pipe(
      Effect.interruptible,
      Effect.timeout(CLEAR_MS),
      Effect.ignore,
    ),
  );
  const actions = buttons.map(({ action, title, reply }) => ({
    action,
    title,
    authenticationRequired: reply !== "reject",
  }));
  yield* notify({ title: "funfa needs approval", message, data: { tag, ttl: 0, priority: "high", actions } });
  return yield* Deferred.await(answer);
}, Effect.scoped);

/** One question, over a connection and with nonces of its own, so that no tap outlives it. */
export function askPhone(phone: Phone, question: Question): Effect.Effect<Answer, FunfaError> {
  const duration = phone.config.timeoutSeconds * 1000;
  const late = trouble(`timed out: nobody answered on the phone within ${formatDuration(duration)}`);
  return Effect.timeoutOrElse(exchange(phone, question), { duration, orElse: () => Effect.fail(late) });
}
