import { FunfaError } from "@funfa/plan/error";
import { TOOL_REPOSITORIES, type ToolName } from "@funfa/plan/tools";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { decodeJson, Maybe, notUnderstood } from "./decode.ts";
import type { Ask } from "./http/ask.ts";
import type { Release, Repository } from "./web.ts";

const Reply = Type.Object({
  tag_name: Type.String(),
  assets: Type.Array(
    Type.Object({
      name: Type.String(),
      size: Type.Integer({ minimum: 0 }),
      state: Maybe(Type.String()),
      browser_download_url: Type.String(),
      digest: Maybe(Type.String()),
    }),
  ),
});

/** Tags and asset names become parts of URLs and paths. */
const isPlainName = (name: string): boolean => /^[A-Za-z0-9][\w.+-]{0,149}$/.test(name) && !name.includes("..");

const isRepository = (name: string): name is Repository => name.includes("/");

export const release = Effect.fnUntraced(function* (
  ask: Ask,
  tool: ToolName | Repository,
  tag: string | undefined,
): Effect.fn.Return<Release, FunfaError> {
  const repository = isRepository(tool) ? tool : TOOL_REPOSITORIES[tool];
  if (!/^[\w-]{1,39}\/(?!\.+$)[\w.-]{1,100}$/.test(repository)) {
    return yield* Effect.fail(new FunfaError("refused", `${JSON.stringify(repository)} is not a GitHub repository.`));
  }
  const next = `Its releases are listed at https://github.com/${repository}/releases.`;
  if (tag !== undefined && !isPlainName(tag)) {
    return yield* Effect.fail(new FunfaError("refused", `${JSON.stringify(tag)} is not a release tag.`, { next }));
  }
  const url = `https://api.github.com/repos/${repository}/releases/${tag ? `tags/${encodeURIComponent(tag)}` : "latest"}`;
  const text = yield* ask(url);
  if (text === null) {
    return yield* Effect.fail(new FunfaError("no_match", `${tool} has no release${tag ? ` ${tag}` : ""}.`, { next }));
  }
  const reply = yield* decodeJson(url, text, Reply);
  if (!isPlainName(reply.tag_name) || (tag && reply.tag_name !== tag)) return yield* Effect.fail(notUnderstood(url));

  const assets: Release["assets"] = [];
  for (const { name, size, state, browser_download_url, digest } of reply.assets) {
    if (!isPlainName(name) || (state ?? "uploaded") !== "uploaded") continue;
    const sha256 = /^sha256:([0-9a-f]{64})$/.exec(digest?.toLowerCase() ?? "")?.[1] ?? null;
    // A digest that cannot be read must not pass for none.
    if (digest && !sha256) return yield* Effect.fail(notUnderstood(url));
    assets.push({ name, bytes: size, url: browser_download_url, sha256 });
  }
  return { tag: reply.tag_name, assets };
});
