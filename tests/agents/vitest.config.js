export default {
  cacheDir: "../../node_modules/.vite",
  test: {
    reporters: ["verbose"],
    fileParallelism: false,
    testTimeout: 400_000,
    hookTimeout: 200_000,
  },
};
