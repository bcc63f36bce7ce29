export const settingsZh = {
  settings: {
    title: "设置",
    hint: "更改会立即生效。",
  },
  pane: {
    general: "通用",
    sources: "来源",
    storage: "存储",
    models: "模型",
    plugins: "插件",
  },
};
