import {
  bold,
  code,
  compaction,
  dim,
  edit,
  green,
  interrupt,
  lines,
  red,
  reply,
  shell,
  subagent,
  table,
  think,
  user,
} from "../steps.mjs";

/** @type {import("../steps.mjs").Project} */
export const tidepool = {
  folder: "tidepool",
  conversations: [
    {
      agent: "claude-code",
      hoursAgo: 0.4,
      title: "Tide times off by an hour after DST",
      steps: [
        user(
          "Since the clocks changed, Sunday's tides are all an hour late. Monday is fine again. Can you find out why?",
        ),
        think(
          "Only the day of the change is wrong, so the zone is right. Something probably adds elapsed minutes to local midnight.",
        ),
        shell(
          "npx vitest run src/tides",
          [
            ` ${green("✓")} src/tides/harmonics.test.ts ${dim("(14 tests)")}`,
            ` ${red("✗")} src/tides/day.test.ts > labels high water on a 25-hour day`,
            red("   AssertionError: expected '07:42' to be '06:42'"),
            "",
            ` ${bold("Tests")}  ${red("1 failed")} | ${green("21 passed")}`,
          ],
          1,
        ),
        reply(
          "`labelFor` turns *minutes since midnight* straight into a clock time. That only works on days with 24 hours.",
        ),
        edit(
          "src/tides/day.ts",
          lines(
            "  const hours = Math.floor(tide.minutesIntoDay / 60);",
            "  return formatClock(hours, tide.minutesIntoDay % 60);",
          ),
          '  return new Intl.DateTimeFormat("en-GB", { timeStyle: "short", timeZone: station.zone }).format(tide.instant);',
        ),
        shell("npx vitest run src/tides", [` ${bold("Tests")}  ${green("22 passed")}`]),
        reply(
          "Fixed. Labels now come from the instant and the station's own time zone.",
          table(
            "Day | Length | Before | After",
            "Saturday | 24 h | 06:55 | 06:55",
            "Sunday | 25 h | **07:42** | 06:42",
            "Monday | 24 h | 07:31 | 07:31",
          ),
          "The 23-hour day in spring had the opposite error, and is fixed too.",
        ),
        user("Is that assumption hiding anywhere else?"),
        subagent("Find 24-hour assumptions", [
          user(
            "Search src/ for arithmetic that assumes every day has 24 hours. Report each place and whether it matters.",
          ),
          shell("rg -n '1440|86_?400' src", [
            `src/chart/scale.ts:${green("12")}:  const x = (minute / ${red("1440")}) * width;`,
            `src/cache/expiry.ts:${green("4")}:const ONE_DAY = ${red("86_400")}_000;`,
          ]),
          reply(
            "Two places. `chart/scale.ts:12` clips the last hour of a long day. `cache/expiry.ts:4` is a plain duration and is correct.",
          ),
        ]),
        edit(
          "src/chart/scale.ts",
          "  const x = (minute / 1440) * width;",
          "  const x = (minute / day.lengthInMinutes) * width;",
        ),
        reply("One more: the chart cut off the 25th hour. It now scales to the real length of the day."),
      ],
    },
    {
      agent: "codex",
      hoursAgo: 5,
      title: "Shrink the main bundle",
      steps: [
        user("The first load is slow on a phone at the beach. What is in the bundle?"),
        shell("npm run build", [
          `dist/assets/index.js   ${red("912.4 kB")} ${dim("│ gzip: 271.0 kB")}`,
          green("✓ built in 3.1s"),
        ]),
        think("The map is on a secondary page but is imported from the router, so everyone downloads it."),
        edit(
          "src/router.tsx",
          'import StationMap from "./map/StationMap";',
          'const StationMap = lazy(() => import("./map/StationMap"));',
        ),
        shell("npm run build", [
          `dist/assets/index.js        ${green("148.9 kB")} ${dim("│ gzip: 47.2 kB")}`,
          `dist/assets/StationMap.js   763.8 kB ${dim("│ gzip: 224.1 kB")}`,
        ]),
        reply(
          "The map library was 84% of it. It now loads only when someone opens the map, which takes the first download from **271 kB to 47 kB** gzipped.",
        ),
      ],
    },
    {
      agent: "claude-code",
      hoursAgo: 27,
      title: "Offline mode with a service worker",
      steps: [
        user("People lose signal on the coast. Plan an offline mode."),
        reply(
          "## Plan",
          "Predictions are computed from harmonic constants, so a saved station works offline for any date.",
          table(
            "Resource | Strategy | Size",
            "App shell | Precache | 150 kB",
            "Station constants | Stale while revalidate | 2 kB each",
            "Weather | Network first | 6 kB",
            "Map tiles | Not cached | n/a",
          ),
          lines("- [ ] Register the worker", "- [ ] Cache favourite stations", "- [ ] Show how old the weather is"),
        ),
        user("Good. Do the first two."),
        edit(
          "src/sw.ts",
          "precacheAndRoute(self.__WB_MANIFEST);",
          lines(
            "precacheAndRoute(self.__WB_MANIFEST);",
            'registerRoute(/\\/stations\\//, new StaleWhileRevalidate({ cacheName: "stations" }));',
          ),
        ),
        reply("Both are in. A station is cached the first time it is opened."),
        compaction(
          "The goal is an offline mode. The shell is precached and stations use stale-while-revalidate in src/sw.ts. Still to do: show the age of cached weather.",
        ),
        user("Now the weather age."),
        reply(
          "This appears once the forecast is over an hour old:",
          code("tsx", "{age > HOUR && (", '  <p role="status">Forecast from {formatRelative(fetchedAt)}</p>', ")}"),
        ),
      ],
    },
    {
      agent: "claude-code",
      hoursAgo: 76,
      steps: [
        user("make the tide chart readable for screen readers"),
        reply("I'll replace the canvas with an SVG and give each of its 144 points a label, starting with"),
        interrupt,
        user("no, nobody wants to hear 144 points. just the highs and lows"),
        edit(
          "src/chart/TideChart.tsx",
          "<canvas ref={canvas} />",
          '<canvas ref={canvas} role="img" aria-label={describeExtremes(day)} />',
        ),
        reply(
          "The chart now reads as one sentence:",
          "> High water 06:42, 4.8 metres. Low water 12:58, 0.9 metres. High water 19:07, 4.6 metres.",
        ),
      ],
    },
    {
      agent: "codex",
      hoursAgo: 340,
      title: "Flaky station search test",
      steps: [
        user("station-search.spec.ts fails about one run in ten on CI, never on my laptop."),
        shell(
          "npx playwright test station-search --repeat-each 40 --workers 8",
          [red("  3 failed"), '    Expected: "Falmouth"  Received: "Fair Isle"', green("  37 passed")],
          1,
        ),
        think(
          "The results for 'Fa' sometimes arrive after those for 'Falm'. That is a race in the product, not in the test.",
        ),
        edit(
          "src/search/useStations.ts",
          "    fetchStations(query).then(setResults);",
          lines(
            "    const request = new AbortController();",
            "    fetchStations(query, request.signal).then(setResults, ignoreAbort);",
            "    return () => request.abort();",
          ),
        ),
        reply(
          "The test found a real bug: a slow answer to an older query overwrote the newer one. Stale requests are now aborted, and 200 repeats pass.",
        ),
      ],
    },
    {
      agent: "codex",
      hoursAgo: 1900,
      title: "Try WebGL for the chart",
      archived: true,
      steps: [
        user("Would WebGL make the tide chart smoother?"),
        reply(
          "Not noticeably. Drawing takes 0.4 ms of a 16 ms frame. The stutter comes from recomputing the curve on every pointer move, so memoise that and keep the 2D canvas.",
        ),
      ],
    },
  ],
};
