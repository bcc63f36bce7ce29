import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { capture, Failure, npm, ROOT, run, say } from "./process.mjs";
import { ensureSystemPackages } from "./system-packages.mjs";

const APP = ["-p", "threadkeep-desktop", "-p", "threadkeep", "--features", "tauri/custom-protocol"];

/**
 * Checks the toolchain, then installs the system and npm packages that are missing.
 * @param {import("./system-packages.mjs").SystemPackage[]} systemPackages
 */
export async function setUp(systemPackages) {
  const node = JSON.parse(read("package.json")).engines.node;
  requireVersion("Node", process.versions.node, node, "Get it from https://nodejs.org.");
  requireRust();

  await ensureSystemPackages(systemPackages);
  if (!npmPackagesMatchLock()) {
    say("Installing npm packages.");
    await run(...npm("ci", "--include=dev", "--no-audit", "--no-fund"));
  }
}

/** The app embeds the built UI, so a needless build here would cost a Rust build as well. */
export async function buildUi() {
  const stamp = join(ROOT, "node_modules/.cache/threadkeep-ui");
  // `ui` holds the output too, so a build that is missing or was made by hand is noticed.
  const state = () => digest(["package.json", "package-lock.json", "icons", "ui"]);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === state()) return;
  say("Building the UI.");
  await run(...npm("run", "build:ui"));
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, state());
}

/**
 * Builds the window and the command, and returns the folder that holds them.
 * @param {"debug" | "release"} profile
 */
export async function buildBinaries(profile) {
  await buildUi();
  say("Building the app. The first build takes several minutes.");
  await run("cargo", ["build", ...(profile === "release" ? ["--release"] : []), ...APP]);
  return outputFolder(profile);
}

/** Builds a release of the benchmark's empty app, and returns the program. Naming the app too shares its libraries. */
export async function buildEmptyApp() {
  await run("cargo", ["build", "--release", ...APP, "-p", "empty-app", "--bin", "empty-app"]);
  return join(outputFolder("release"), "empty-app");
}

/** Builds a release of the command alone, which needs no web view, and returns the folder that holds it. */
export async function buildCommand() {
  requireRust();
  say("Building the command line. The first build takes several minutes.");
  await run("cargo", ["build", "--release", "-p", "threadkeep"]);
  return outputFolder("release");
}

/**
 * Cargo's settings can move the target folder.
 * @param {string} profile
 */
export function outputFolder(profile) {
  const metadata = JSON.parse(capture("cargo", ["metadata", "--no-deps", "--format-version", "1"]) ?? "{}");
  return join(metadata.target_directory, profile);
}

/** Compares the lock with npm's own record of what it installed. Optional packages may be for other platforms. */
function npmPackagesMatchLock() {
  /** @type {(path: string) => Record<string, { version: string, optional?: boolean }>} */
  const packagesIn = (path) => JSON.parse(read(path)).packages;
  const record = "node_modules/.package-lock.json";
  if (!existsSync(join(ROOT, record))) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn("package-lock.json")).every(([path, { version, optional }]) =>
    installed[path] ? installed[path].version === version : optional || path === "",
  );
}

function requireRust() {
  const rust = /^rust-version = "(.*)"/m.exec(read("Cargo.toml"))?.[1] ?? "";
  requireVersion(
    "Rust",
    capture("rustc", ["--version"]),
    rust,
    "Get it from https://rustup.rs, or run `rustup update`.",
  );
}

/** @param {string} path */
function read(path) {
  return readFileSync(join(ROOT, path), "utf8");
}

/**
 * @param {string} tool
 * @param {string | null} found Text that holds the installed version.
 * @param {string} needed Text that holds the oldest version that works.
 * @param {string} advice
 */
function requireVersion(tool, found, needed, advice) {
  const [have, need = ""] = [found, needed].map((text) => text?.match(/\d+(\.\d+)*/)?.[0]);
  if (have && have.localeCompare(need, "en", { numeric: true }) >= 0) return;
  throw new Failure(`Threadkeep needs ${tool} ${need} or later, and found ${have ?? "none"}. ${advice}`);
}

/** @param {string[]} paths */
function digest(paths) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap(filesUnder)) hash.update(`${file}\0`).update(readFileSync(join(ROOT, file)));
  return hash.digest("hex");
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesUnder(path) {
  const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(join(ROOT, path))
    .filter((name) => name !== "node_modules" && !name.includes(".test."))
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}
