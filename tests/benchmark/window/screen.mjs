// A virtual display whose pixels can be read at any moment, without asking the program that draws them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";

const [WIDTH, HEIGHT] = [1280, 900];
/** A part of the list that is below every menu and header. */
const LIST = { left: 36, right: 120, top: 200, bottom: 700 };

export async function startScreen(folder) {
  const options = ["-displayfd", "3", "-nolisten", "tcp", "-fbdir", folder, "-screen", "0", `${WIDTH}x${HEIGHT}x24`];
  const server = spawn("Xvfb", [...options, "-noreset"], { stdio: ["ignore", "ignore", "ignore", "pipe"] });
  const exit = once(server, "exit");
  process.on("exit", () => server.kill());
  const [number] = await Promise.race([once(server.stdio[3], "data"), exit]);
  if (server.exitCode !== null) throw new Error("Xvfb did not start.");

  // An XWD file: a header, a table of 12 bytes a colour, and then 4 bytes a pixel.
  const file = openSync(join(folder, "Xvfb_screen0"));
  const header = Buffer.alloc(100);
  readSync(file, header, 0, header.length, 0);
  const firstPixel = header.readUInt32BE(0) + 12 * header.readUInt32BE(76);
  const scanline = Buffer.alloc(4 * (LIST.right - LIST.left));

  function hasText(y) {
    readSync(file, scanline, 0, scanline.length, firstPixel + 4 * (y * WIDTH + LIST.left));
    let [hasInk, hasPaper] = [false, false];
    for (let green = 1; green < scanline.length; green += 4) {
      hasInk ||= scanline[green] < 150;
      hasPaper ||= scanline[green] > 200;
    }
    return hasInk && hasPaper;
  }

  return {
    display: `:${String(number).trim()}`,
    /** Counts bands of dark text on a light ground. A row's placeholder is too pale to count. */
    linesOfText() {
      let [lines, wasText] = [0, false];
      for (let y = LIST.top; y < LIST.bottom; y += 3) {
        const isText = hasText(y);
        if (isText && !wasText) lines++;
        wasText = isText;
      }
      return lines;
    },
    async stop() {
      closeSync(file);
      server.kill();
      await exit;
    },
  };
}
