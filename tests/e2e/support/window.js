// What a person does with the window, and what they see in it.
import axe from "axe-core";
import { expect, vi } from "vitest";

const PATIENCE = { timeout: Number(process.env.E2E_PATIENCE_MS ?? 45_000), interval: 60 };

export const ROW = ".line.session";
export const HIT = ".line.hit";
export const TOAST = "[data-sonner-toast]:not([data-removed=true])";

export class Window {
  async reload() {
    await this.browser.execute(() => {
      // A page that is still settling would store its position again before it goes.
      Storage.prototype.setItem = () => {};
      localStorage.clear();
    });
    await this.browser.refresh();
    await this.find(".panes");
  }

  /** The text of each element that `selector` finds, without the marks that isolate its direction. */
  texts(selector) {
    const read = (css) =>
      [...document.querySelectorAll(css)].map((it) => it.textContent.replace(/[\u2068\u2069]/g, ""));
    return this.browser.execute(read, selector);
  }

  /** An `expect` that waits for those texts. */
  see(selector) {
    return expect.poll(() => this.texts(selector));
  }

  /** The first element under `selector` that contains `text`, once it is there. */
  find(selector, text = "") {
    const look = (css, wanted) => [...document.querySelectorAll(css)].find((it) => it.textContent.includes(wanted));
    return vi.waitFor(async () => {
      const element = await this.browser.execute(look, selector, text);
      if (!element) throw new Error(`No ${selector} with "${text}"`);
      return this.browser.$(element);
    }, PATIENCE);
  }

  /** Where an element's centre is, once it has stopped moving and nothing covers it. */
  centre(selector, text = "") {
    const measure = async (css, wanted) => {
      const element = [...document.querySelectorAll(css)].find((it) => it.textContent.includes(wanted));
      if (!element) return null;
      element.scrollIntoView({ block: "nearest" });
      const at = () => {
        const box = element.getBoundingClientRect();
        return { x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
      };
      const { x, y } = at();
      const isReady = () => at().x === x && at().y === y && element.contains(document.elementFromPoint(x, y));
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      return isReady() ? { x, y } : null;
    };
    return vi.waitFor(async () => {
      const point = await this.browser.execute(measure, selector, text);
      if (!point) throw new Error(`No clickable ${selector} with "${text}"`);
      return point;
    }, PATIENCE);
  }

  async click(selector, text, heldKey) {
    const point = await this.centre(selector, text);
    const pointer = this.browser
      .action("pointer")
      .pause(0)
      .move({ ...point, duration: 0 })
      .down()
      .up();
    if (!heldKey) return pointer.perform();
    await this.browser.actions([
      this.browser.action("key").down(heldKey).pause(0).pause(0).pause(0).up(heldKey),
      pointer,
    ]);
  }

  async drag(from, to, below = 0) {
    const [start, { x, y }] = [await this.centre(...from), await this.centre(...to)];
    const pointer = this.browser.action("pointer").move(start).down();
    await pointer
      .move({ x: start.x + 20, y: start.y })
      .move({ x, y: y + below })
      .up()
      .perform();
  }

  press(...keys) {
    return this.browser.keys(keys);
  }

  /** Replaces the text of a field. */
  async type(selector, text) {
    const field = await this.find(selector);
    // In one step, as a suggested value may arrive at any moment.
    await this.browser.execute(
      (input, typed) => {
        input.focus();
        input.select();
        document.execCommand(typed ? "insertText" : "delete", false, typed);
      },
      field,
      text,
    );
  }

  /** Picks from a line's context menu. WebDriver's own right click would leave the button held. */
  async menu(selector, text, item) {
    const point = await this.centre(selector, text);
    await this.browser.execute(({ x, y }) => {
      const init = { bubbles: true, cancelable: true, clientX: x, clientY: y };
      document.elementFromPoint(x, y).dispatchEvent(new MouseEvent("contextmenu", init));
    }, point);
    await this.click("[role=menu] .menu-item", item);
  }

  async open(title) {
    await this.click(ROW, title);
    await this.see("h1").toEqual([expect.stringContaining(title)]);
  }

  search(query) {
    return this.type("[role=searchbox]", query);
  }

  view(name) {
    return this.click("[role=tab]", name);
  }

  confirm(label) {
    return this.click(".dialog-buttons button", label);
  }

  /** Waits for the sidebar's headings, as `# name`, and its titles. */
  seeList() {
    const read = () =>
      [...document.querySelectorAll(".line .name")].map((it) => (it.closest(".heading") ? "# " : "") + it.textContent);
    return expect.poll(() => this.browser.execute(read));
  }

  /** Whether the search highlight, or else an element with `text`, can be seen without scrolling. */
  isInSight(text) {
    return this.browser.execute((wanted) => {
      const marks = [...(CSS.highlights.get("match") ?? [])].filter((range) => String(range) === wanted);
      const target =
        marks[0] ?? [...document.querySelectorAll(".row p, .row .plain")].find((it) => it.textContent === wanted);
      if (!target) return false;
      const { x, y, height } = target.getBoundingClientRect();
      const seen = document.elementFromPoint(x + 2, y + height / 2);
      return Boolean(seen?.closest(".row") && seen.textContent.includes(wanted));
    }, text);
  }

  /** Holds the next call of `method` before it is sent, and again before its reply is given to the page. */
  async holdNext(method) {
    await this.browser.execute((name) => {
      const send = window.fetch;
      window.fetch = (url, init) => {
        if (!String(url).endsWith(name)) return send(url, init);
        window.fetch = send;
        return new Promise((resolve) => {
          window.sendHeld = async () => {
            const response = await send(url, init);
            window.replyHeld = () => resolve(response);
            return response.clone().text();
          };
        });
      };
    }, method);
    return {
      send: () => this.browser.execute(() => window.sendHeld()),
      reply: () => this.browser.execute(() => window.replyHeld()),
    };
  }

  /** Fails on any serious axe-core violation in what is on screen now, in either theme. */
  async audit(screen) {
    await this.browser.execute(`if (!window.axe) { ${axe.source} }; return null`);
    for (const theme of ["dark", "light"]) {
      const violations = await this.browser.execute(async (chosen) => {
        document.documentElement.dataset.theme = chosen;
        // Colours that are still fading would be measured half way.
        getComputedStyle(document.body).color;
        for (const animation of document.getAnimations()) {
          if (animation.effect.getTiming().iterations !== Infinity) animation.finish();
        }
        return (await window.axe.run({ resultTypes: ["violations"] })).violations;
      }, theme);
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      expect(serious.map(({ id, nodes }) => `${screen}, ${theme}: ${id} at ${nodes[0].target}`)).toEqual([]);
    }
  }

  highlights() {
    return this.browser.execute(() => [...(CSS.highlights.get("match") ?? [])].map(String));
  }

  focused() {
    return this.browser.execute(() => document.activeElement.id || document.activeElement.textContent);
  }
}
