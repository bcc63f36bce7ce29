import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  clearScreen: false,
  cacheDir: "../node_modules/.vite",
  // The port is `devUrl` in src-tauri/tauri.conf.json.
  server: { port: 1420, strictPort: true },
  // The CSP admits no font from a data: URL.
  build: { cssCodeSplit: false, assetsInlineLimit: 0, reportCompressedSize: false, chunkSizeWarningLimit: 1000 },
});
