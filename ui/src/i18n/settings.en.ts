export const settingsEn = {
  settings: {
    title: "Settings",
    hint: "Changes take effect at once.",
  },
  pane: {
    general: "General",
    sources: "Sources",
    storage: "Storage",
    models: "Models",
    plugins: "Plugins",
  },
};
