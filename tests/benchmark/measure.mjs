// Measures the parts that run.mjs prepared. Markdown goes to standard output, and JSON to a file.
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism, constants, cpus, loadavg, totalmem } from "node:os";
import { join } from "node:path";
import { Failure, say } from "../../scripts/lib/process.mjs";
import { withPart } from "./lib/bench.mjs";
import { markdown } from "./lib/report.mjs";

/** @type {import("./lib/options.mjs").Options} */
const options = JSON.parse(process.argv[2]);
const date = new Date().toISOString();
const machine = { cores: availableParallelism(), cpu: cpus()[0].model, gibibytes: Math.round(totalmem() / 2 ** 30) };
const results = { date, machine, options, parts: /** @type {Record<string, object>} */ ({}) };
const resultsFile = join(options.folder, "results", `${date.slice(0, 19).replaceAll(":", "-")}.json`);
mkdirSync(join(options.folder, "results"), { recursive: true });

// Exiting, unlike dying of the signal, stops the measured programs and removes their homes.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

const corpus = `seed ${options.seed}${options.corpus ? " and a given main corpus" : ""}`;
console.log(
  `Measured on ${date.slice(0, 10)} with ${corpus}, on Linux with ${machine.cores} cores (${machine.cpu}) and ` +
    `${machine.gibibytes} GiB of memory.\n`,
);
for (const name of options.parts) {
  const [load, began] = [loadavg()[0], performance.now()];
  say(`Measuring ${name}. The load average is ${load.toFixed(1)}.`);
  try {
    const tables = await withPart(name, options, (part, bench) => part.measure(bench));
    for (const table of tables) console.log(markdown(table));
    results.parts[name] = { load, seconds: (performance.now() - began) / 1000, tables };
  } catch (error) {
    console.error(`The part ${name} failed:`, error instanceof Failure ? error.message : error);
    results.parts[name] = { load, error: String(error) };
    process.exitCode = 1;
  }
  writeFileSync(resultsFile, JSON.stringify(results, null, 1));
}
say(`The figures are also in ${resultsFile}`);
