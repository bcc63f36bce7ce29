// `npm run screenshot`: photographs the real window on the demo library, for the README.
import { main, npm, run } from "./lib/process.mjs";
import { buildBinaries, setUp } from "./lib/setup.mjs";
import { BUILD_PACKAGES, TEST_PACKAGES } from "./lib/system-packages.mjs";

await main(async () => {
  await setUp([...BUILD_PACKAGES, ...TEST_PACKAGES]);
  const binaries = process.env.E2E_BINARIES ?? (await buildBinaries("debug"));
  const env = { ...process.env, E2E_BINARIES: binaries, E2E_SCREENSHOT: "docs/images/window.png" };
  await run("xvfb-run", ["-a", "-s", "-screen 0 1280x900x24", ...npm("run", "test:e2e", "demo").flat()], env);
});
