// Runs a program under WebKitWebDriver.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { remote } from "webdriverio";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program in a process group of its own. `stop` kills the whole group. */
export function startGroup(program, args, env) {
  const child = spawn(program, args, { env, detached: true, stdio: "ignore" });
  const exit = once(child, "exit");
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const kill = () => isRunning() && process.kill(-child.pid, "SIGKILL");
  process.on("exit", kill);
  async function stop() {
    process.off("exit", kill);
    kill();
    await exit;
  }
  return { pid: child.pid, isRunning, stop };
}

/** The program inherits the driver's environment and process group. */
export async function drive(binary, args, env) {
  const port = await freePort();
  const automated = { ...env, TAURI_WEBVIEW_AUTOMATION: "true" };
  const driver = startGroup("WebKitWebDriver", [`--port=${port}`, "--host=127.0.0.1"], automated);
  try {
    while (driver.isRunning() && !(await fetch(`http://127.0.0.1:${port}/status`).catch(() => null)))
      await setTimeout(50);
    const capabilities = { "webkitgtk:browserOptions": { binary, args } };
    return { ...driver, browser: await remote({ hostname: "127.0.0.1", port, capabilities, logLevel: "silent" }) };
  } catch (error) {
    await driver.stop();
    throw error;
  }
}
