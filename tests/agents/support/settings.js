// What makes each agent talk to the mock model, skip its first-run questions and stay offline.

export function variables(url) {
  return {
    MOCK_API_KEY: "mock-key",
    ANTHROPIC_API_KEY: "mock-key",
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    GEMINI_API_KEY: "mock-key",
    GEMINI_MODEL: "gemini-2.5-pro",
    GOOGLE_GEMINI_BASE_URL: url,
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  };
}

/** Files by their path in the home folder. */
export function settings(url, trustedFolders) {
  return {
    ".claude.json": JSON.stringify({
      hasCompletedOnboarding: true,
      theme: "dark",
      customApiKeyResponses: { approved: ["mock-key"], rejected: [] },
      projects: Object.fromEntries(trustedFolders.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
    }),
    ".codex/config.toml": `
      model_provider = "mock"
      check_for_update_on_startup = false
      analytics = { enabled = false }
      features = { daemon_auto_start = false, daemon_updates = false, plugins = false, apps = false }
      model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses" }
      ${trustedFolders.map((folder) => `projects.${JSON.stringify(folder)}.trust_level = "trusted"`).join("\n")}`,
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    }),
    ".config/opencode/opencode.json": JSON.stringify({
      model: "anthropic/claude-sonnet-4-5",
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: "mock-key" } } },
    }),
    ".reasonix/.env": "MOCK_API_KEY=mock-key\n",
    ".reasonix/config.toml": `
      default_model = "mock/chat"
      [telemetry]
      cli_metrics = "off"
      [[providers]]
      name = "mock"
      kind = "openai"
      base_url = "${url}/v1"
      models = ["chat"]
      api_key_env = "MOCK_API_KEY"`,
  };
}
