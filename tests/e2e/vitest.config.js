// Every wait is for a condition, so the limits only have to outlast a loaded machine.
export default {
  cacheDir: "../../node_modules/.vite",
  test: {
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: Number(process.env.E2E_PATIENCE_MS ?? 45_000), interval: 60 } },
  },
};
