export default {
  cacheDir: "../node_modules/.vite",
  test: { environment: "happy-dom", css: true, testTimeout: 30_000 },
};
