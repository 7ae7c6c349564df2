export const TOKEN = "synthetic-home-assistant-token-0123456789";

/**
 * A loopback stand-in that speaks Home Assistant's documented WebSocket and REST messages. Its replies are synthetic.
 * `mode` makes it misbehave; `onNotification` plays the person with the phone.
 */
export function startHomeAssistant({ mode = "", onNotification = (_notification, _server) => {} } = {}) {
  const subscribers = new Map();
  const sockets = new Set();
  const [notifications, cleared, states] = [[], [], []];

  function receive(socket, message) {
    const send = (reply) => socket.send(JSON.stringify(reply));
    const fail = (code, text) =>
      send({ id: message.id, type: "result", success: false, error: { code, message: text } });
    const succeed = () => send({ id: message.id, type: "result", success: true, result: null });
    if (message.type === "auth") {
      if (message.access_token === TOKEN) return send({ type: "auth_ok", ha_version: "2026.12.0" });
      send({ type: "auth_invalid", message: "Invalid access token or password" });
      return socket.close();
    }
    if (message.type === "subscribe_events") {
      if (mode === "not-admin") return fail("unauthorized", "Unauthorized");
      if (message.event_type === "mobile_app_notification_action") subscribers.set(socket, message.id);
      return succeed();
    }
    if (message.domain !== "notify" || message.service !== "mobile_app_phone")
      return fail("not_found", "Service not found.");
    succeed();
    const sent = message.service_data;
    if (sent.message === "clear_notification") return cleared.push(sent.data.tag);
    const button = (title) => sent.data.actions.find((action) => action.title.startsWith(title))?.action;
    notifications.push({ ...sent, button });
    onNotification(notifications.at(-1), stand);
  }

  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request, server) {
      const { pathname } = new URL(request.url);
      if (pathname === "/api/websocket" && server.upgrade(request)) return;
      if (request.headers.get("authorization") !== `Bearer ${TOKEN}`) return new Response("", { status: 401 });
      states.push({ entity: pathname.replace("/api/states/", ""), ...(await request.json()) });
      return Response.json({});
    },
    websocket: {
      open(socket) {
        sockets.add(socket);
        if (mode !== "silent") socket.send(JSON.stringify({ type: "auth_required", ha_version: "2026.12.0" }));
      },
      message: (socket, text) => void receive(socket, JSON.parse(text)),
      close(socket) {
        sockets.delete(socket);
        subscribers.delete(socket);
      },
    },
  });

  const stand = {
    url: `http://127.0.0.1:${server.port}`,
    notifications,
    cleared,
    states,
    sockets,
    statesOf: (entity) => states.filter((posted) => posted.entity === entity).map((posted) => posted.state),
    tap(action, { user = "owner", ...data } = {}) {
      const event = {
        event_type: "mobile_app_notification_action",
        data: { action, ...data },
        context: { user_id: user },
      };
      for (const [socket, id] of subscribers) socket.send(JSON.stringify({ id, type: "event", event }));
    },
    [Symbol.dispose]: () => void server.stop(true),
  };
  return stand;
}

export async function until(condition) {
  while (!condition()) await Bun.sleep(5);
}
