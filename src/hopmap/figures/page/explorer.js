// The explorer: a run on the map, its controls and its numbers. The one-file page and the site both use it.
import { alternatives, element, printed } from "./elements.js";
import { StateMap } from "./explorer-map.js";
import { longRunPart, networkPart, unitsPart } from "./explorer-panel.js";
import { Run } from "./explorer-run.js";

const STEP_MILLISECONDS = [2000, 1200, 700, 350, 150, 50];
const MANY = 1000;

/** @typedef {(value: string) => Promise<import("./explorer-data").Level | void>} LoadLevel */

/** The controls and views of one network. */
class Session {
  selected = 0;
  timer = 0;

  /**
   * @param {import("./explorer-data").Data} data
   * @param {HTMLInputElement} speed
   * @param {LoadLevel} [load]
   */
  constructor(data, speed, load) {
    const run = (this.run = new Run(data));
    this.speed = speed;
    this.load = load;
    this.map = new StateMap(run, (state) => this.restart(state));
    const actions = {
      flip: (/** @type {number} */ unit) => this.flip(unit),
      select: (/** @type {number} */ unit) => this.showParts(unit),
      update: () => this.advance(1, this.selected),
    };
    this.parts = [networkPart(run), unitsPart(run, actions), longRunPart(run)];
    this.heat = alternatives(data.levels.map(({ temperature }) => temperature));
    this.slider = element("input", {
      type: "range",
      max: data.levels.length - 1,
      "aria-label": run.word("temperature"),
    });
    this.slider.oninput = () => this.setLevel(this.slider.valueAsNumber);
    this.runLabel = alternatives([run.word("run"), run.word("stop")]);
    this.status = element("p", { class: "status", role: "status" });
    this.stage = [this.controls(), this.map.root, this.status];
    this.setLevel(data.level);
  }

  controls() {
    const { run } = this;
    /** @type {(label: Node | string, key: string, onclick: () => void) => HTMLElement} */
    const button = (label, key, onclick) =>
      element(
        "button",
        { class: key === "R" && "primary", "aria-keyshortcuts": key, onclick },
        label,
      );
    const starts = run.data.layers.map((layer, turn) => {
      const onchange = () => {
        run.firstTurn = turn;
        this.restart();
      };
      return element(
        "label",
        {},
        element("input", { type: "radio", name: "layer", checked: !turn, onchange }),
        run.word("startFrom", layer),
      );
    });
    this.slider.hidden = run.data.levels.length === 1;
    return element(
      "div",
      { class: "controls" },
      ...(starts.length
        ? starts
        : [element("label", { class: "heat" }, this.heat.root, this.slider)]),
      element("label", { class: "speed" }, run.word("speed"), this.speed),
      element(
        "span",
        { class: "buttons" },
        button(this.runLabel.root, "R", () => this.setRunning(!this.timer)),
        button(run.word("step"), "S", () => this.advance(1)),
        button(run.word("many"), "M", () => this.advance(MANY)),
      ),
    );
  }

  /** That of the slider, whose level may still be on its way. */
  get chosenTemperature() {
    return this.run.data.levels[this.slider.valueAsNumber].value;
  }

  get pause() {
    return STEP_MILLISECONDS[this.speed.valueAsNumber];
  }

  /** @param {number} index */
  async setLevel(index) {
    const { levels } = this.run.data;
    if (!(index in levels)) return;
    this.slider.valueAsNumber = index;
    if (!levels[index].next) {
      const level = await this.load?.(levels[index].value);
      if (level) levels[index] = level;
      // Meanwhile the slider may have moved on.
      if (!level || this.slider.valueAsNumber !== index) return;
    }
    this.run.level = levels[index];
    this.slider.ariaValueText = this.run.level.temperature;
    this.heat.show(index);
    this.restart();
  }

  /** @param {number} [state] */
  restart(state) {
    this.run.restart(state);
    this.show();
  }

  /** @param {number} unit */
  flip(unit) {
    this.restart(this.run.data.states[this.run.state].units[unit].flipped);
  }

  /**
   * Take so many steps, or fewer if the run ends.
   * @param {number} count
   * @param {number} [unit]
   */
  advance(count, unit) {
    do this.run.step(unit);
    while (--count && !this.run.hasEnded);
    if (this.run.hasEnded) this.setRunning(false);
    this.show(0.6 * this.pause);
  }

  /** @param {boolean} isRunning */
  setRunning(isRunning) {
    clearTimeout(this.timer);
    const tick = () => {
      this.setRunning(this.status.offsetParent !== null);
      if (this.timer) this.advance(1);
    };
    this.timer = isRunning ? window.setTimeout(tick, this.timer ? this.pause : 0) : 0;
    this.runLabel.show(Number(isRunning));
    // A screen reader could not keep up with a run.
    this.status.ariaLive = isRunning ? "off" : "polite";
  }

  show(milliseconds = 0) {
    const { run } = this;
    const { names, states, turns, isRandom } = run.data;
    const name =
      (run.previous === run.state ? "stayed" : "moved") +
      (run.updated.length > 1 && turns.length === 1 ? "All" : "");
    const who = run.updated.map((unit) => names[unit]).join(", ");
    const last = run.steps
      ? ` ${run.word(name, who, states[run.previous].text, states[run.state].text)}`
      : "";
    const ending = element("strong", {}, run.hasEnded ? ` ${run.word("ended")}` : "");
    this.status.replaceChildren(
      element("b", {}, run.word("count", run.counted(run.steps))),
      last,
      ending,
    );
    this.map.show(milliseconds);
    const due = turns[run.turn].units;
    this.showParts(isRandom || due.includes(this.selected) ? this.selected : due[0]);
  }

  /** @param {number} selected */
  showParts(selected) {
    this.selected = selected;
    for (const part of this.parts) part.show(selected);
  }

  /** @param {KeyboardEvent} event */
  actionOf({ key, code, target }) {
    /** @type {Record<string, () => void>} */
    const actions = {
      s: () => this.advance(1),
      r: () => this.setRunning(!this.timer),
      m: () => this.advance(MANY),
    };
    this.run.data.names.forEach((_, unit) => (actions[unit + 1] = () => this.flip(unit)));
    if (!(target instanceof HTMLInputElement)) {
      actions.arrowleft = () => this.setLevel(this.slider.valueAsNumber - 1);
      actions.arrowright = () => this.setLevel(this.slider.valueAsNumber + 1);
    }
    // A Czech keyboard types ě for 2, and a Ukrainian one і for S. There the key's place counts.
    return actions[
      /^[a-z\d]+$/i.test(key) ? key.toLowerCase() : code.replace(/^(Digit|Key)/, "").toLowerCase()
    ];
  }
}

export class Explorer {
  /** @type {Session | undefined} */
  session;
  stage = element("div", { class: "stage" });
  numbers = element("div");
  speed = element("input", { type: "range", max: STEP_MILLISECONDS.length - 1, value: 2 });

  /**
   * @param {HTMLElement} root
   * @param {Node[]} tools They stand above the numbers, and stay as they are when another network opens.
   */
  constructor(root, ...tools) {
    root.append(
      element(
        "div",
        { class: "explorer" },
        this.stage,
        element("div", { class: "panel" }, ...tools, this.numbers),
      ),
    );
    document.addEventListener("keydown", (event) => {
      const isTyping =
        event.target instanceof Element && event.target.matches("input[type=text], select");
      if (root.hidden || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const action = this.session?.actionOf(event);
      if (action) event.preventDefault();
      action?.();
    });
  }

  /**
   * @param {import("./explorer-data").Data} data
   * @param {LoadLevel} [load] Gives a level that the data lacks.
   */
  open(data, load) {
    this.session?.setRunning(false);
    this.session = new Session(data, this.speed, load);
    const caption = element("p", { class: "caption", hidden: !data.caption }, data.caption);
    this.stage.replaceChildren(element("h1", {}, data.title), ...this.session.stage, caption);
    const notes = [printed(data.notes), data.words.help].map((note) =>
      element("p", { class: "aside notes" }, note),
    );
    this.numbers.replaceChildren(...this.session.parts.map(({ root }) => root), ...notes);
  }
}
