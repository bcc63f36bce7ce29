import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { capture, Failure, run, say } from "./process.mjs";

/** @typedef {{ name: string, debian: string, isPresent: () => boolean }} SystemPackage */

/** @param {string} program */
function onPath(program) {
  return () => (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/** @type {SystemPackage[]} */
export const BUILD_PACKAGES = [
  {
    name: "a C and C++ compiler",
    debian: "build-essential",
    isPresent: onPath("c++"),
  },
  { name: "pkg-config", debian: "pkg-config", isPresent: onPath("pkg-config") },
  {
    name: "WebKitGTK 4.1 with its headers (Fedora: webkit2gtk4.1-devel, Arch: webkit2gtk-4.1)",
    debian: "libwebkit2gtk-4.1-dev",
    isPresent: () => capture("pkg-config", ["--exists", "webkit2gtk-4.1"]) !== null,
  },
];

/** @type {SystemPackage[]} */
export const TEST_PACKAGES = [
  {
    name: "WebKitWebDriver",
    debian: "webkit2gtk-driver",
    isPresent: onPath("WebKitWebDriver"),
  },
  { name: "xvfb-run", debian: "xvfb", isPresent: onPath("xvfb-run") },
  { name: "xauth", debian: "xauth", isPresent: onPath("xauth") },
  { name: "xdotool", debian: "xdotool", isPresent: onPath("xdotool") },
  {
    name: "a Chinese font",
    debian: "fonts-noto-cjk",
    isPresent: () => Boolean(capture("fc-list", [":lang=zh"])),
  },
];

/**
 * Installs the missing ones on Debian and Ubuntu, and names them elsewhere.
 * @param {SystemPackage[]} packages Linux packages. Other systems come with their web view.
 */
export async function ensureSystemPackages(packages) {
  if (process.platform === "darwin" && capture("xcode-select", ["-p"]) === null) {
    throw new Failure("Threadkeep needs Apple's command line tools. Install them with: xcode-select --install");
  }
  if (process.platform === "win32") {
    say("On Windows, Threadkeep needs the Microsoft C++ Build Tools and the WebView2 runtime.");
  }
  const missing = process.platform === "linux" ? packages.filter((entry) => !entry.isPresent()) : [];
  if (missing.length === 0) return;

  if (!isDebianFamily()) {
    const list = missing.map((entry) => `  - ${entry.name}`).join("\n");
    throw new Failure(`Install these with your package manager, then try again:\n${list}`);
  }
  const names = missing.map((entry) => entry.debian);
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && !onPath("sudo")()) {
    throw new Failure(`Run this as root, then try again:\n  apt-get install ${names.join(" ")}`);
  }
  say(`Installing system packages with ${isRoot ? "" : "sudo "}apt-get: ${names.join(" ")}`);
  const aptGet = (/** @type {string[]} */ args) =>
    run(isRoot ? "env" : "sudo", ["DEBIAN_FRONTEND=noninteractive", "apt-get", ...args]);
  // One broken third-party source fails the update, though the packages we need are still there.
  await aptGet(["update"]).catch((/** @type {Failure} */ failure) => {
    if (failure.exitCode !== APT_ERROR) throw failure;
  });
  await aptGet(["install", "--yes", "--no-install-recommends", ...names]);
}

const APT_ERROR = 100;

function isDebianFamily() {
  const release = "/etc/os-release";
  return existsSync(release) && /^ID(_LIKE)?=.*\b(debian|ubuntu)\b/m.test(readFileSync(release, "utf8"));
}
