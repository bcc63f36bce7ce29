export const settingsEn = {
  settings: {
    title: "Settings",
    hint: "Changes take effect at once.",
  },
  pane: {
    models: "Models",
    plugins: "Plugins",
  },
};
