import { writeDemoHome } from "../demo/index.mjs";
import { demoEnvironment, withScratchHome } from "./environment.mjs";
import { Failure, say } from "./process.mjs";

/**
 * Calls `launch` with the environment for the app: the user's own, or a throwaway home after `--demo`.
 * @param {string} command How the user runs this script, for the usage line.
 * @param {(env: NodeJS.ProcessEnv) => Promise<void>} launch
 */
export async function withChosenHome(command, launch) {
  const args = process.argv.slice(2);
  const unknown = args.find((arg) => arg !== "--demo");
  if (unknown) throw new Failure(`Unknown option ${unknown}\nUsage: ${command} [-- --demo]`, 2);
  // Without the bare `--`, npm takes the option for itself and hands it on as a variable.
  if (args.length === 0 && !process.env.npm_config_demo) return launch(process.env);

  await withScratchHome("demo", (home) => {
    writeDemoHome(home);
    say(`The demo lives in ${home}, which is deleted when the app closes.`);
    return launch(demoEnvironment(home));
  });
}
