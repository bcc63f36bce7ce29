// Writes one share of a corpus. Each session has its own seed, so the number of workers changes no byte.
import { parentPort, workerData } from "node:worker_threads";
import { Author } from "./author.mjs";
import { FORMATS } from "./formats/index.mjs";
import { GIANT_NEEDLE, plant } from "./needles.mjs";
import { planProjects, planSessions } from "./plan.mjs";
import { Random } from "./random.mjs";
import { loadText } from "./text.mjs";

const FIRST_DAY = Date.UTC(2025, 5, 1);
const SPAN = 300 * 86_400_000;

/** @type {{ home: string, recipe: import("./plan.mjs").Recipe, claimed: Int32Array }} */
const { home, recipe, claimed } = workerData;
const text = loadText(recipe.text, new Random(recipe.seed, "text"));
const projects = planProjects(recipe, text, new Random(recipe.seed, "projects"));
const popularity = projects.map((_, rank) => 1 / (rank + 1));
const slots = planSessions(recipe, new Random(recipe.seed, "sessions"));

/** @param {number} index */
function write(index) {
  const { agent, budget, needle } = slots[index];
  const random = new Random(recipe.seed, index);
  const { cwd, files } = random.weighted(projects, popularity);
  const isChinese = needle?.startsWith("chinese") || (needle !== GIANT_NEEDLE && random.chance(0.1));
  const transcript = new FORMATS[agent](
    home,
    cwd,
    FIRST_DAY + random.below(SPAN),
    new Random(recipe.seed, index, "ids"),
  );
  const author = new Author(transcript, random, text, files, isChinese);
  do author.turn(budget);
  while (transcript.bytes < budget);
  const query = needle && plant(author, needle, agent);
  transcript.close();
  const { id, path, bytes } = transcript;
  return {
    index,
    session: { id, agent, path, bytes, prompts: author.prompts },
    needle: query ? { kind: needle, agent, query, session: id, path } : null,
  };
}

const written = [];
for (let index = Atomics.add(claimed, 0, 1); index < slots.length; index = Atomics.add(claimed, 0, 1)) {
  written.push(write(index));
}
parentPort?.postMessage({ written, digest: text.digest });
