import { code, edit, green, lines, red, reply, shell, table, think, user } from "../steps.mjs";

/** @type {import("../steps.mjs").Project} */
export const birdsong = {
  folder: "birdsong",
  conversations: [
    {
      agent: "claude-code",
      hoursAgo: 8,
      title: "Validation accuracy is too good",
      steps: [
        user("The classifier scores 98% in validation and is nearly useless in my garden. What am I missing?"),
        think(
          "Clips are cut from longer recordings. A random split puts one recording on both sides, and the model learns its background noise.",
        ),
        shell("python tools/overlap.py", [`recordings in both train and validation: ${red("1,204 of 1,260")}`]),
        edit(
          "birdsong/data.py",
          "train, valid = train_test_split(clips, test_size=0.2)",
          lines(
            "splitter = GroupShuffleSplit(n_splits=1, test_size=0.2, random_state=7)",
            "train, valid = (clips.iloc[i] for i in next(splitter.split(clips, groups=clips.recording)))",
          ),
        ),
        reply(
          "It's leakage: the model recognises *recordings*, not birds. With each recording kept on one side, the score matches what you hear.",
          table("Split | Validation | Garden", "By clip | 98.1% | 61.0%", "By recording | 72.4% | 69.8%"),
        ),
      ],
    },
    {
      agent: "codex",
      hoursAgo: 125,
      title: "CUDA out of memory in epoch two",
      steps: [
        user(
          "Training always dies in the second epoch.",
          code("text", "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 392.00 MiB"),
        ),
        shell("rg -n 'append' birdsong/train.py", [
          `${green("88")}:        predictions.${red("append")}(model(batch))`,
        ]),
        edit(
          "birdsong/train.py",
          "def evaluate(model, loader):",
          lines("@torch.inference_mode()", "def evaluate(model, loader):"),
        ),
        reply(
          "Evaluation kept every prediction together with its autograd graph. With gradients off, memory stays flat at 3.1 GiB.",
        ),
      ],
    },
    {
      agent: "reasonix",
      hoursAgo: 410,
      title: "Spectrogram settings for wrens",
      steps: [
        user("Wren trills come out as a smear on my spectrograms. Which settings should I change?"),
        think("A 2048-sample window at 32 kHz lasts 64 ms, longer than one note of the trill."),
        reply(
          "Your window is longer than the notes. Shorten it from 64 ms to 16 ms:",
          code(
            "python",
            "mel = MelSpectrogram(",
            "    sample_rate=32_000, n_fft=512, hop_length=128,",
            "    f_min=1_000, f_max=12_000, n_mels=64,",
            ")",
          ),
        ),
        user("What do I lose?"),
        reply(
          "Pitch detail: bins widen from 16 Hz to 63 Hz. That hurts for owls and pigeons, which also sit below that `f_min`, so give low voices a second channel with the long window.",
        ),
      ],
    },
    {
      agent: "claude-code",
      hoursAgo: 650,
      steps: [
        user("can this run on a raspberry pi all day?"),
        shell("python tools/bench.py --runtime onnx --threads 2", [
          "float32   412 ms per clip",
          `int8      ${green("131 ms")} per clip`,
        ]),
        reply(
          "Yes. A clip is five seconds long and the int8 model needs 131 ms for it, so the Pi is idle 97% of the time. Write detections in batches to spare the SD card.",
        ),
      ],
    },
  ],
};
