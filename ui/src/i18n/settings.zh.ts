export const settingsZh = {
  settings: {
    title: "设置",
    hint: "更改会立即生效。",
  },
  pane: {
    models: "模型",
    plugins: "插件",
  },
};
