// This function is sent to the page as text, so it can use nothing from outside itself.

/** Gives the page `probes`, each of which acts as a user would and returns milliseconds. */
export function installProbes() {
  const all = (css, root = document) => [...root.querySelectorAll(css)];
  const one = (css) => document.querySelector(css);
  const frame = () => new Promise(requestAnimationFrame);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const titleOf = (line) => line?.querySelector(".name")?.textContent;
  const openLine = () => one(".line.session[aria-current=true]");

  // Virtual lists fill in from resize observers, which run after a frame's other callbacks, in rounds of ever deeper
  // elements. Watching a chain of elements deeper than any of the page's is a way to come after them all.
  const chain = [document.body.appendChild(document.createElement("div"))];
  chain[0].style = "position: fixed; top: 0; width: 1px; height: 1px; contain: strict";
  while (chain.length < 40) chain.push(chain.at(-1).appendChild(document.createElement("div")));

  /** Tests the page just before its next paint, and answers once that is done. */
  function nextPaintHas(test) {
    return new Promise((resolve) => {
      const links = chain.slice(-4);
      const observer = new ResizeObserver(() => {
        observer.disconnect();
        if (links.length > 0) observer.observe(links.shift());
        else setTimeout(resolve, 0, test());
      });
      requestAnimationFrame(() => observer.observe(links.shift()));
    });
  }

  /** From `act` to the end of the first frame that is painted with `isDone` true. */
  async function timed(act, isDone) {
    // Input comes at any moment between two frames.
    await pause(60 + 16 * Math.random());
    const start = performance.now();
    act();
    while (!(await nextPaintHas(isDone))) {
      if (performance.now() - start > 20_000) throw new Error(`Waited in vain for ${isDone}`);
    }
    return performance.now() - start;
  }

  function isInView(element, scroller) {
    const [box, view] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
    return box.bottom > view.top && box.top < view.bottom;
  }

  /** The view is at the end, its rows are measured and shown, and no text in it waits for the parser. */
  function isReadable(title) {
    const history = one(".history");
    if (one(".conversation-header h1")?.textContent !== title || !history?.querySelector(".row")) return false;
    const rows = all(".row", history).filter((row) => isInView(row, history));
    const isShown = (row) => getComputedStyle(row).visibility === "visible" && !row.querySelector(".loading-state");
    const isAtEnd = history.scrollHeight - history.clientHeight - history.scrollTop < 24;
    return rows.length > 0 && rows.every(isShown) && isAtEnd;
  }

  const open = (line) =>
    timed(
      () => line.click(),
      () => openLine() === line && isReadable(titleOf(line)),
    );

  function type(field, text) {
    field.focus();
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  function press(key, modifiers) {
    const init = { key, bubbles: true, cancelable: true, ...modifiers };
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", init));
  }

  async function shown(find) {
    await timed(() => {}, find);
    return find();
  }

  const lineAt = (index) => shown(() => one(`.line[data-index="${index}"]`));

  window.probes = {
    /** Opens the next `count` conversations down the list. */
    async openNext(count) {
      const times = [];
      for (let index = Number(openLine()?.dataset.index ?? 0) + 1; times.length < count; index++) {
        const line = one(`.line[data-index="${index}"]`) ?? (await lineAt(index));
        line.scrollIntoView({ block: "nearest" });
        if (line.matches(".session")) times.push(await open(line));
      }
      return times;
    },

    /** Opens the list's first conversation, coming from each of those after it. */
    async openFirst(count) {
      const times = [];
      for (let other = 2; times.length < count; other++) {
        await open(await lineAt(other));
        times.push(await open(await lineAt(1)));
      }
      return { times, title: titleOf(openLine()) };
    },

    /** Types a query a key at a time, and clears it again. */
    async search(query) {
      const [box, times] = [one("[role=searchbox]"), []];
      const isAnswered = () =>
        one(".results-top[aria-busy=false]") && all(".line.hit").some((it) => isInView(it, one(".list")));
      for (const key of query) {
        const time = await timed(
          () => type(box, key),
          () => isAnswered() && getComputedStyle(one(".line.hit")).visibility === "visible",
        );
        if (key !== " ") times.push(time);
      }
      press("Escape");
      await shown(() => one(".line.session"));
      return times;
    },

    /** The time between frames, while each scrolls by `step` pixels. */
    async scroll(css, step, frames) {
      const [scroller, times] = [one(css), []];
      scroller.dispatchEvent(new WheelEvent("wheel"));
      await frame();
      for (let last = performance.now(); times.length < frames;) {
        const room = step < 0 ? scroller.scrollTop : scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
        scroller.scrollTop += step;
        await frame();
        const now = performance.now();
        // Waiting at the edge for a page to load counts as one long frame.
        if (room < 1 && now - last < 5000) continue;
        if (room < 1) throw new Error(`${css} came to its end.`);
        times.push(now - last);
        last = now;
      }
      return times;
    },

    async overview() {
      const toggle = () => one("[data-action=overview]").click();
      const time = await timed(toggle, () => one(".calendar") && one(".shares"));
      await timed(toggle, () => !one(".overview"));
      return time;
    },

    /** From Enter until both the header and the list have the new title. */
    async rename(title) {
      one(".conversation-header h1 button").click();
      const field = await shown(() => one("[data-title-editor] input"));
      field.select();
      type(field, title);
      return timed(
        () => press("Enter"),
        () => titleOf(openLine()) === title && one(".conversation-header h1").textContent === title,
      );
    },

    /** From the dialog's button until the row has left the list. */
    async archive(index) {
      await open(await lineAt(index));
      one(".conversation-header [data-action=archive]").click();
      const button = await shown(() => one(".dialog-buttons [data-tone=primary]"));
      return timed(
        () => button.click(),
        () => !openLine() && one(`.line.session[data-index="${index}"]`),
      );
    },
  };
}
