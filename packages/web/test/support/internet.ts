import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { put, scratch } from "../../../plan/test/support/scratch.ts";

export type Handler = (request: Request, url: URL) => Response | Promise<Response>;

interface Seen {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string;
}

const openssl = (folder: string, args: string) =>
  execFileSync("openssl", args.split(" "), { cwd: folder, stdio: "pipe" });
const NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";

let authority: { folder: string; leaves: Map<string, { key: string; cert: string }> } | undefined;

function certificateAuthority() {
  if (authority) return authority;
  const folder = scratch();
  openssl(folder, `req -x509 ${NEW_KEY} -keyout ca.key -out ca.pem -days 2 -subj /CN=funfa-test-authority`);
  openssl(folder, `req -new ${NEW_KEY} -keyout leaf.key -out leaf.csr -subj /CN=funfa-test-host`);
  authority = { folder, leaves: new Map() };
  return authority;
}

/** The file of the authority that signs every stand-in host's certificate. */
export const authorityFile = () => join(certificateAuthority().folder, "ca.pem");

export function certificateFor(host: string) {
  const { folder, leaves } = certificateAuthority();
  let leaf = leaves.get(host);
  if (!leaf) {
    put(join(folder, "leaf.ext"), `subjectAltName=DNS:${host}`);
    const cert = openssl(
      folder,
      "x509 -req -in leaf.csr -CA ca.pem -CAkey ca.key -days 2 -extfile leaf.ext",
    ).toString();
    leaf = { key: readFileSync(join(folder, "leaf.key"), "utf8"), cert };
    leaves.set(host, leaf);
  }
  return leaf;
}

/**
 * A loopback CONNECT proxy that answers for real https host names and forwards nothing. A host with no route cannot be
 * reached, and a path with none is a 404. It runs in the test's process, so start programs with `spawn`, not `spawnSync`.
 */
export async function startInternet() {
  const routes: { prefix: string; handler: Handler }[] = [];
  const servers = new Map<string, Bun.Server<undefined>>();
  const sockets = new Set<Socket>();
  const requests: Seen[] = [];
  const connects: string[] = [];

  const answer = async (host: string, request: Request) => {
    const { pathname, search } = new URL(request.url);
    const url = new URL(`https://${host}${pathname}${search}`);
    const body = request.body ? await request.clone().text() : "";
    requests.push({ method: request.method, url: url.href, headers: request.headers.toJSON(), body });
    const route = routes.findLast(({ prefix }) => url.href.startsWith(prefix));
    return route ? route.handler(request, url) : new Response("<html>Not found</html>", { status: 404 });
  };

  const track = (socket: Socket) => {
    sockets.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => sockets.delete(socket));
  };

  const proxy = createServer((client) => {
    track(client).once("data", (head) => {
      const target = head.toString().split(" ")[1] ?? "";
      connects.push(target);
      const port = servers.get(target.replace(/:443$/, ""))?.port;
      if (!port) return client.end("HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n");
      const upstream = track(connect(port, "127.0.0.1"));
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      client.pipe(upstream).pipe(client);
      client.on("close", () => upstream.destroy());
      upstream.on("close", () => client.end());
    });
  });
  await new Promise<void>((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  const { port } = proxy.address() as { port: number };

  const stop = () => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
    for (const server of servers.values()) server.stop(true);
  };

  return {
    env: {
      HTTPS_PROXY: `http://127.0.0.1:${port}`,
      NODE_EXTRA_CA_CERTS: authorityFile(),
      NO_PROXY: "127.0.0.1,localhost",
    },
    /** Every request that arrived, in order. */
    requests,
    /** Every `host:port` that was asked for, reachable or not. */
    connects,
    /** Answers every URL that starts with `prefix`. A later route wins. A value that is no function is sent as JSON. */
    serve(prefix: string, reply: Handler | object) {
      const { host } = new URL(prefix);
      routes.push({ prefix, handler: typeof reply === "function" ? (reply as Handler) : () => Response.json(reply) });
      if (servers.has(host)) return;
      const fetch = (request: Request) => answer(host, request);
      // A body that throws stands for a dropped connection, which is no fault of the test.
      const error = () => new Response(null, { status: 500 });
      servers.set(
        host,
        Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, tls: certificateFor(host), fetch, error }),
      );
    },
    /** Cuts every open connection, as a lost network does. */
    dropConnections() {
      for (const socket of sockets) socket.destroy();
    },
    stop,
    [Symbol.dispose]: stop,
  };
}

export type Internet = Awaited<ReturnType<typeof startInternet>>;

export const hang: Handler = () => new Promise(() => {});

export const redirectTo =
  (location: string): Handler =>
  () =>
    new Response(null, { status: 302, headers: { location } });

/** Serves a file as a CDN does, with an ETag and `Range: bytes=N-`. */
export function serveBytes(content: Uint8Array | Blob): Handler {
  const blob = content instanceof Blob ? content : new Blob([content]);
  const headers = { etag: `"${blob.size}"`, "accept-ranges": "bytes" };
  return (request) => {
    const from = /^bytes=(\d+)-$/.exec(request.headers.get("range") ?? "")?.[1];
    if (!from) return new Response(blob, { headers });
    const range = `bytes ${from}-${blob.size - 1}/${blob.size}`;
    return new Response(blob.slice(Number(from)), { status: 206, headers: { ...headers, "content-range": range } });
  };
}

export interface Asset {
  name: string;
  content: Uint8Array | string;
  /** The published digest, "sha256:<hex>". By default the true one; null for none. */
  digest?: string | null;
  /** Answers in place of the asset host, for truncated, slow or corrupted downloads. */
  serve?: Handler;
}

/**
 * Publishes a synthetic GitHub release as the repository's latest, with its assets behind GitHub's redirect.
 * `sha512sums` adds the `<stem>.sha512sum` file that GE-Proton and proton-cachyos publish beside each archive.
 */
export function publishRelease(
  internet: Internet,
  release: { repository: string; tag: string; assets: Asset[]; sha512sums?: boolean },
) {
  const { repository, tag } = release;
  const sums = (release.sha512sums ? release.assets : []).map<Asset>(({ name, content }) => ({
    name: `${name.replace(/\.tar\.\w+$/, "")}.sha512sum`,
    content: `${createHash("sha512").update(content).digest("hex")}  ${name}\n`,
  }));
  const assets = [...release.assets, ...sums].map(({ name, content, digest, serve }) => {
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    const url = `https://github.com/${repository}/releases/download/${tag}/${name}`;
    const stored = `https://release-assets.githubusercontent.com/github-production-release-asset/${crypto.randomUUID()}`;
    internet.serve(url, redirectTo(`${stored}?sig=synthetic`));
    internet.serve(stored, serve ?? serveBytes(bytes));
    return {
      name,
      size: bytes.length,
      content_type: "application/octet-stream",
      state: "uploaded",
      browser_download_url: url,
      digest: digest === undefined ? `sha256:${createHash("sha256").update(bytes).digest("hex")}` : digest,
    };
  });
  const html_url = `https://github.com/${repository}/releases/tag/${tag}`;
  const reply = { tag_name: tag, name: tag, draft: false, prerelease: false, html_url, body: "Synthetic.", assets };
  internet.serve(`https://api.github.com/repos/${repository}/releases/latest`, reply);
  internet.serve(`https://api.github.com/repos/${repository}/releases/tags/${tag}`, reply);
  return reply;
}
