import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";

/** Variables that lead to conversations or settings outside the home folder. */
const FOLDER_OVERRIDES =
  /^(CLAUDE_CONFIG_DIR|CODEX_.*HOME|GEMINI_CLI_HOME|OPENCODE_DB|REASONIX_.*HOME|XDG_(CACHE|CONFIG|DATA|STATE)_HOME)$/i;

/** What cargo, npm and the C toolchain need. Windows spells names in any case. */
const TOOL_VARIABLES = [
  /^(PATH|LANG|LC_.*|TERM|CI|NO_COLOR|TMPDIR|LD_LIBRARY_PATH)$/i,
  /^(CARGO_(TARGET|BUILD|PROFILE|TERM|INCREMENTAL).*|RUST(FLAGS|DOCFLAGS|C.*|UP_TOOLCHAIN|_BACKTRACE))$/,
  /^(CC|CXX|AR|(C|CXX|LD)FLAGS|PKG_CONFIG.*|SDKROOT|DEVELOPER_DIR|MACOSX_DEPLOYMENT_TARGET)$/,
  /^(SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|TEMP|TMP|PROGRAM(DATA|FILES.*)|INCLUDE|LIB)$/i,
];

/**
 * Lends a new, empty folder and deletes it afterwards.
 * @param {string} purpose
 * @param {(home: string) => Promise<void>} use
 */
export async function withScratchHome(purpose, use) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), `threadkeep-${purpose}-`)));
  try {
    await use(home);
  } finally {
    // The web view's helper processes can still be writing as they exit.
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/**
 * Nothing of the user's environment but what the tools need: no display, keys, keychain or proxy.
 * @param {string} home
 */
export function testEnvironment(home) {
  const kept = variablesWhere((name) => TOOL_VARIABLES.some((pattern) => pattern.test(name)));
  return { ...kept, ...movedHome(home) };
}

/**
 * The user's desktop session, with the agents' folders and the library inside `home`.
 * @param {string} home
 */
export function demoEnvironment(home) {
  // X clients look for their cookie in the home folder unless told otherwise.
  const cookie = join(homedir(), ".Xauthority");
  return {
    ...(existsSync(cookie) ? { XAUTHORITY: cookie } : {}),
    ...variablesWhere((name) => !FOLDER_OVERRIDES.test(name)),
    ...movedHome(home),
    THREADKEEP_HOME: join(home, "library"),
  };
}

/** @param {(name: string) => boolean} keep */
function variablesWhere(keep) {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => keep(name)));
}

/**
 * @param {string} home
 * @returns {NodeJS.ProcessEnv}
 */
function movedHome(home) {
  const windows = {
    USERPROFILE: home,
    APPDATA: join(home, "AppData/Roaming"),
    LOCALAPPDATA: join(home, "AppData/Local"),
  };
  return {
    HOME: home,
    ...(process.platform === "win32" ? windows : {}),
    CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    npm_config_update_notifier: "false",
  };
}
