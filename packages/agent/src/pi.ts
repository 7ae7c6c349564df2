import type * as PiModule from "@earendil-works/pi-coding-agent";

export type Pi = typeof PiModule;

/** pi reads its settings from the process's environment as it loads, so it is imported here and nowhere else. */
export async function loadPi(): Promise<Pi> {
  // No catalogue refreshes or helper downloads. Requests to the model still go out.
  process.env.PI_OFFLINE = "1";
  // Otherwise pi reads any package.json that lies beside the binary, and crashes on a malformed one.
  process.env.PI_PACKAGE_DIR = "/nonexistent";
  const [pi, oauth, bedrock] = await Promise.all([
    import("@earendil-works/pi-coding-agent"),
    import("@earendil-works/pi-ai/lazy-oauth"),
    import("@earendil-works/pi-ai/lazy-bedrock-provider"),
  ]);
  // pi's usual loaders import by computed path, which a compiled binary cannot follow.
  oauth.registerLazyOAuthFlows();
  bedrock.registerLazyBedrockProvider();
  return pi;
}

type LoaderOptions = Pick<
  ConstructorParameters<Pi["DefaultResourceLoader"]>[0],
  "systemPrompt" | "additionalExtensionPaths" | "extensionFactories" | "eventBus"
>;

/**
 * What a session is built from, holding only what is passed in. By default pi would load extensions, settings and
 * instructions from the current folder and from its own, and keep the conversation on disk.
 */
export async function closedSurroundings(pi: Pi, agentDir: string, options: LoaderOptions = {}) {
  const cwd = "/";
  const settingsManager = pi.SettingsManager.inMemory(
    {
      // Both make paid requests of their own, outside the budget.
      cacheWarming: "off",
      compaction: { enabled: false },
      // The rules' plan is ready, so an outage is not worth waiting out.
      retry: { enabled: true, maxRetries: 1, baseDelayMs: 500, maxAgentDelayMs: 1000 },
    },
    { projectTrusted: false },
  );
  const resourceLoader = new pi.DefaultResourceLoader({
    cwd,
    agentDir,
    settingsManager,
    noExtensions: true,
    noSkills: true,
    noPromptTemplates: true,
    noThemes: true,
    noContextFiles: true,
    appendSystemPrompt: [],
    systemPrompt: "",
    ...options,
  });
  await resourceLoader.reload();
  return { cwd, agentDir, settingsManager, resourceLoader, sessionManager: pi.SessionManager.inMemory(cwd) };
}
