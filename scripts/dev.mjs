// `npm run dev`: opens a debug build that reloads when the UI or the Rust changes.
import { join } from "node:path";
import { withChosenHome } from "./lib/launch.mjs";
import { main, ROOT, run } from "./lib/process.mjs";
import { setUp } from "./lib/setup.mjs";
import { BUILD_PACKAGES } from "./lib/system-packages.mjs";

await main(() =>
  withChosenHome("npm run dev", async (env) => {
    await setUp(BUILD_PACKAGES);
    await run(process.execPath, [join(ROOT, "node_modules/@tauri-apps/cli/tauri.js"), "dev"], env);
  }),
);
