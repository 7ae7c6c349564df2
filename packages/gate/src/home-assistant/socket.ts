import { FunfaError } from "@funfa/plan/error";
import { Effect, type Scope } from "effect";
import { type Connection, createConnection, type HaWebSocket } from "home-assistant-js-websocket";

const CONNECT_SECONDS = 10;

export const trouble = (what: string): FunfaError => new FunfaError("network", `Home Assistant ${what}.`);

function messageIn(event: MessageEvent): { type?: string; ha_version?: string } | null {
  try {
    return JSON.parse(event.data);
  } catch {
    return null;
  }
}

/** The library's own handshake cannot be called off, so a silent server would keep its socket open for ever. */
const signIn = (socket: WebSocket, url: string, token: string): Effect.Effect<HaWebSocket, FunfaError> =>
  Effect.callback((resume) => {
    socket.addEventListener("close", () => resume(Effect.fail(trouble(`could not be reached at ${url}`))));
    socket.addEventListener("message", (event) => {
      const message = messageIn(event);
      if (message?.type === "auth_required") socket.send(JSON.stringify({ type: "auth", access_token: token }));
      if (message?.type === "auth_invalid") resume(Effect.fail(trouble("refused the token")));
      if (message?.type === "auth_ok")
        resume(Effect.succeed(Object.assign(socket, { haVersion: message.ha_version ?? "" })));
      if (message) return;
      // The library would throw on it, outside any handler.
      event.stopImmediatePropagation();
      socket.close();
    });
  });

/** A signed-in connection that is never re-opened: a tap made while it was down would be lost. */
export const openConnection = Effect.fnUntraced(function* (
  url: string,
  token: string,
): Effect.fn.Return<Connection, FunfaError, Scope.Scope> {
  const socket = yield* Effect.acquireRelease(
    Effect.sync(() => new WebSocket(`${url.replace(/^http/, "ws")}/api/websocket`)),
    (socket) => Effect.sync(() => socket.terminate()),
  );
  const signedIn = yield* Effect.timeoutOrElse(signIn(socket, url, token), {
    duration: CONNECT_SECONDS * 1000,
    orElse: () => Effect.fail(trouble(`did not answer at ${url}`)),
  });
  const connection = yield* Effect.acquireRelease(
    Effect.promise(() => createConnection({ createSocket: async () => signedIn })),
    (connection) => Effect.sync(() => connection.close()),
  );
  connection.addEventListener("disconnected", () => connection.close());
  return connection;
});
