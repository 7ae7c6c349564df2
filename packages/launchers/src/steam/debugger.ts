import { FunfaError } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";
import { Effect, type Scope } from "effect";

const ADDRESS = "127.0.0.1:8080";
const CONTEXT_TITLES = ["SharedJSContext", "Steam Shared Context presented by Valve™", "Steam", "SP"];
const CONTEXT_URL = /^https:\/\/steamloopback\.host\/(?:routes\/|index\.html)/;

/** Runs JavaScript beside `SteamClient` and gives its value. */
export type Evaluate = (expression: string) => Effect.Effect<unknown, FunfaError>;

interface Reply {
  id?: number;
  result?: { result?: { value?: unknown }; exceptionDetails?: unknown };
}

/** Port 8080 is anybody's, so a page must have both Steam's title and its address. Throws unless Steam answers. */
async function findContext(signal: AbortSignal): Promise<string> {
  const response = await fetch(`http://${ADDRESS}/json`, { signal, proxy: false, redirect: "error", keepalive: false });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MB) throw new RangeError("too long to be Steam's list of pages");
    chunks.push(chunk);
  }
  const pages: { title: string; url: string; webSocketDebuggerUrl: string }[] = JSON.parse(
    Buffer.concat(chunks).toString(),
  );
  const page = CONTEXT_TITLES.flatMap((title) =>
    pages.filter((each) => each.title === title && CONTEXT_URL.test(each.url)),
  )[0];
  // Only the path is taken, so that the reply cannot send funfa elsewhere.
  return `ws://${ADDRESS}${new URL(page?.webSocketDebuggerUrl ?? "").pathname}`;
}

const silence = (): FunfaError =>
  new FunfaError("failed", "Steam stopped answering.", {
    next: "Check the game's Properties in Steam, then try again.",
  });

function evaluateOver(socket: WebSocket): Evaluate {
  let lastId = 0;
  return (expression) =>
    Effect.callback<unknown, FunfaError>((resume) => {
      const id = ++lastId;
      if (socket.readyState !== WebSocket.OPEN) return resume(Effect.fail(silence()));
      socket.onclose = () => resume(Effect.fail(silence()));
      socket.onmessage = ({ data }) => {
        const reply = Effect.runSync(
          Effect.orElseSucceed(
            Effect.try((): Reply | null => JSON.parse(data)),
            () => null,
          ),
        );
        if (reply?.id === id)
          resume(Effect.succeed(reply.result?.exceptionDetails ? undefined : reply.result?.result?.value));
      };
      const params = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
      socket.send(JSON.stringify({ id, method: "Runtime.evaluate", params }));
    }).pipe(Effect.timeoutOrElse({ duration: "5 seconds", orElse: () => Effect.fail(silence()) }));
}

/** Null unless Steam's debugger is already listening. funfa never opens that port. */
export const connectDebugger: Effect.Effect<Evaluate | null, never, Scope.Scope> = Effect.gen(function* () {
  const url = yield* Effect.tryPromise(findContext);
  const socket = yield* Effect.acquireRelease(
    Effect.try(() => new WebSocket(url)),
    (opened) => Effect.sync(() => opened.terminate()),
  );
  return yield* Effect.callback<Evaluate | null>((resume) => {
    socket.onopen = () => resume(Effect.succeed(evaluateOver(socket)));
    socket.onclose = () => resume(Effect.succeed(null));
  });
}).pipe(
  Effect.timeout("2 seconds"),
  Effect.orElseSucceed(() => null),
);
