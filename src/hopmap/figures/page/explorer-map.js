// The map, stretched to the room that it has. Only the present state's arrows carry numbers.
import { element, shape } from "./elements.js";
import { cheapest, Lines, through, touches } from "./explorer-lines.js";

/**
 * @typedef {import("./explorer-lines.js").Point} Point
 * @typedef {import("./explorer-lines.js").Box} Box
 * @typedef {import("./explorer-data").Look} Look
 */

const MOST_ARROWS = 7;
const UNLIKELY = 0.005;
const ZOOM_STEP = 1.5;
const MOST_ZOOMS = 3;
const LEAST_TEXT = 14;

/**
 * The outline of a node, around the origin.
 * @param {Look} look
 * @param {{width: number, height: number}} size
 */
function outline({ shape: kind, fill, pen, double }, { width, height }) {
  const paint = {
    fill,
    stroke: pen.colour,
    "stroke-width": pen.width,
    "stroke-dasharray": pen.dash === "solid" ? "" : "4 3",
  };
  return (double ? [0, 2.5] : [0]).map((inset) => {
    const [x, y, cut] = [width / 2 - inset, height / 2 - inset, height / 4];
    const corners = [
      [cut - x, -y],
      [x - cut, -y],
      [x, cut - y],
      [x, y - cut],
    ];
    if (kind === "octagon")
      return shape("polygon", { points: `${corners},${corners.flat().map((z) => -z)}`, ...paint });
    return shape("rect", {
      x: -x,
      y: -y,
      width: 2 * x,
      height: 2 * y,
      rx: kind === "box" ? 0 : y / 2,
      ...paint,
    });
  });
}

/** @param {import("./explorer-data").MapData} map */
function legend({ legend: looks, line }) {
  /** @type {(text: string, ...parts: SVGElement[]) => HTMLElement} */
  const entry = (text, ...parts) =>
    element("li", {}, shape("svg", { viewBox: "-16 -11 32 22" }, ...parts), text);
  const entries = looks.map(([text, look]) =>
    entry(text, ...outline(look, { width: 28, height: 18 })),
  );
  return element(
    "ul",
    { class: "legend" },
    ...entries,
    entry(line, shape("path", { class: "link", d: "M-14 0H14" })),
  );
}

export class StateMap {
  /** @type {Box[]} */
  boxes = [];
  /** @type {SVGGElement[]} */
  nodes = [];
  lines = new Lines([], { width: 0, height: 0, textSize: 0 });
  zooms = 0;
  textSize = 0;
  hasTwoLines = false;
  moves = shape("g");
  numbers = shape("g", { class: "numbers" });

  /**
   * @param {import("./explorer-run.js").Run} run
   * @param {(state: number) => void} choose
   */
  constructor(run, choose) {
    this.run = run;
    const { map } = run.data;
    this.sheet = shape("svg", { role: "img", "aria-label": map.title });
    this.sheet.classList.toggle("dense", map.links.length > 32);
    // In white on black, ● would read as ○.
    this.sheet.classList.toggle("inverts", !/[●○]/.test(run.data.states[0].text));
    this.sheet.onclick = (event) => {
      // A finger may miss a small node, so the nearest one within reach counts.
      const { left, top } = this.sheet.getBoundingClientRect();
      const spot = { x: event.clientX - left, y: event.clientY - top };
      const near = this.boxes.filter((box) => touches(box, spot, 12));
      if (near.length)
        choose(
          this.boxes.indexOf(cheapest(near, ({ x, y }) => Math.hypot(x - spot.x, y - spot.y))),
        );
    };
    const rows = new Set(map.nodes.map(({ y }) => y)).size;
    this.window = element("div", { class: "window", style: `--rows: ${rows}` }, this.sheet);
    const zoomButtons = [-1, 1].map((by) => {
      const name = run.word(by > 0 ? "zoomIn" : "zoomOut");
      return element(
        "button",
        { "aria-label": name, onclick: () => this.zoom(by) },
        by > 0 ? "+" : "−",
      );
    });
    const zoom = element("span", { class: "zoom", hidden: map.nodes.length <= 8 }, ...zoomButtons);
    const caption = element("figcaption", {}, legend(map), zoom);
    this.root = element(
      "figure",
      { class: "map" },
      element("p", { class: "aside" }, map.title),
      this.window,
      caption,
    );
    new ResizeObserver(() => this.draw()).observe(this.window, { box: "border-box" });
  }

  /** @param {number} by */
  zoom(by) {
    this.zooms = Math.max(0, Math.min(this.zooms + by, MOST_ZOOMS));
    this.draw();
  }

  /**
   * Choose the largest text at which no two nodes touch, and return where the axis ends.
   * @param {number} width
   * @param {number} height
   * @param {number} em
   */
  fit(width, height, em) {
    const { nodes, labelWidth, axisWidth, ticks } = this.run.data.map;
    const longest = Math.max(
      ...this.facts().map((fact) => fact.length),
      this.run.word("stable").length,
      6,
    );
    const axis = (axisWidth + 0.5) * 0.875 * em * Math.sign(ticks.length);
    for (this.hasTwoLines of nodes.length <= 8 || !ticks.length ? [true, false] : [false]) {
      const least = this.hasTwoLines ? LEAST_TEXT / 0.875 : 4;
      const letters = Math.max(labelWidth, this.hasTwoLines ? 0.47 * longest : 0);
      for (
        this.textSize = Math.min(Math.max(em, width / 40), 1.4 * em);
        this.textSize >= least;
        this.textSize -= 0.5
      ) {
        const size = {
          width: (letters + 0.9) * this.textSize,
          height: (this.hasTwoLines ? 2.6 : 1.6) * this.textSize,
        };
        this.boxes = nodes.map(({ x, y }) => ({
          x: axis + 5 + size.width / 2 + x * (width - axis - size.width - 10),
          y: 5 + size.height / 2 + y * (height - size.height - 10),
          ...size,
        }));
        // Arrows need a gap between rows.
        const gap = (this.hasTwoLines ? 1.3 : 0.6) * this.textSize;
        const rooms = this.boxes.map((box) => ({
          ...box,
          width: box.width + 4,
          height: box.height + gap,
        }));
        if (!rooms.some((a, at) => rooms.slice(0, at).some((b) => touches(a, b)))) return axis;
      }
    }
    return axis;
  }

  /** What each node says under its state: its energy, if the axis cannot. */
  facts() {
    const { states, map } = this.run.data;
    return states.map(({ energy }) => (map.ticks.length ? "" : energy));
  }

  draw() {
    const { map, states } = this.run.data;
    const [width, height] = [this.window.offsetWidth, this.window.offsetHeight].map(
      (x) => x * ZOOM_STEP ** this.zooms,
    );
    if (!width) return;
    const em = parseFloat(getComputedStyle(this.window).fontSize);
    const axis = this.fit(width, height, em);
    this.lines = new Lines(this.boxes, { width, height, textSize: this.textSize });
    this.window.style.overflow = this.zooms ? "auto" : "hidden";
    this.sheet.style.cssText = `width: ${width}px; height: ${height}px; font-size: ${this.textSize}px`;
    this.nodes = this.boxes.map((box, state) => {
      const { text, energy, role } = states[state];
      const parts = [
        shape("title", {}, `${energy}\n${role}`),
        ...outline(map.nodes[state].look, box),
        shape("text", {}, text),
      ];
      const fact = shape("text", { class: "fact", y: "0.7em" });
      return shape(
        "g",
        { class: "node", transform: `translate(${box.x} ${box.y})` },
        ...parts,
        fact,
      );
    });
    const links = map.links.map(([from, to]) =>
      shape("path", { class: "link", d: through(this.lines.route(from, to)) }),
    );
    this.sheet.replaceChildren(
      ...this.ticks(axis, width, em),
      ...links,
      ...this.nodes,
      this.moves,
      this.numbers,
    );
    this.show();
  }

  /** @type {(axis: number, width: number, em: number) => SVGElement[]} */
  ticks(axis, width, em) {
    let above = -Infinity;
    return this.run.data.map.ticks.flatMap(([text, highest, lowest]) => {
      const [top, bottom] = [this.boxes[highest], this.boxes[lowest]];
      const y = (top.y + bottom.y) / 2;
      if (y - above < em) return [];
      above = y;
      // A level of several rows is a band.
      const thickness = top.y === bottom.y ? 1.5 : bottom.y - top.y + top.height + 4;
      const rule = shape("path", {
        class: "rule",
        d: `M${axis} ${y}H${width}`,
        "stroke-width": thickness,
      });
      return [rule, shape("text", { class: "tick", x: axis - 5, y }, text)];
    });
  }

  /** Show the present state, after the dot has taken so long to reach it. */
  show(milliseconds = 0) {
    const { run } = this;
    if (!this.nodes.length) return;
    const facts = this.facts();
    facts[run.state] = run.hasEnded
      ? run.word("stable")
      : `↺ ${run.outcomes[run.state]?.text ?? 0}`;
    this.nodes.forEach((node, state) => {
      const fact = this.hasTwoLines ? facts[state] : "";
      node.classList.toggle("current", state === run.state);
      node.querySelector("text")?.setAttribute("y", fact ? "-0.5em" : "0");
      node.querySelector(".fact")?.replaceChildren(fact);
    });
    this.showArrows();
    if (run.previous !== run.state) this.showMove(milliseconds);
    const { x, y } = this.boxes[run.state];
    this.window.scrollTo(x - this.window.clientWidth / 2, y - this.window.clientHeight / 2);
  }

  showArrows() {
    const { state, outcomes } = this.run;
    const all = Object.entries(outcomes).filter(([to]) => Number(to) !== state);
    const arrows = all
      .filter(([, { p }]) => all.length <= MOST_ARROWS || p >= UNLIKELY)
      .sort(([, a], [, b]) => b.p - a.p)
      .slice(0, MOST_ARROWS)
      .map(([to, chance]) => ({ ...chance, points: this.lines.arrowRoute(state, Number(to)) }));
    this.moves.replaceChildren(...arrows.map(({ points, p }) => this.arrow(points, p)));
    this.numbers.replaceChildren();
    const taken = [...this.boxes];
    const lines = arrows.flatMap(({ points }) => points);
    for (const { text, points } of arrows.sort((a, b) => a.points.length - b.points.length)) {
      const spot = this.lines.spot(text, points, taken, lines);
      taken.push(spot);
      this.numbers.append(shape("text", { x: spot.x, y: spot.y }, text));
    }
  }

  /** @type {(points: Point[], chance: number) => SVGElement} */
  arrow(points, chance) {
    const width = this.textSize * (0.07 + 0.2 * Math.sqrt(chance));
    const head = 0.35 * this.textSize + 1.5 * width;
    const tip = points[points.length - 1];
    const shaft = points.filter(
      ({ x, y }, at) => !at || Math.hypot(x - tip.x, y - tip.y) > 0.7 * head,
    );
    const last = shaft[shaft.length - 1];
    const angle = (Math.atan2(tip.y - last.y, tip.x - last.x) * 180) / Math.PI;
    const transform = `translate(${tip.x} ${tip.y}) rotate(${angle}) scale(${head})`;
    const line = shape("path", { d: through(shaft), "stroke-width": width });
    return shape(
      "g",
      { class: "arrow" },
      line,
      shape("polygon", { points: "0,0 -1.1,0.45 -1.1,-0.45", transform }),
    );
  }

  /** @param {number} milliseconds */
  showMove(milliseconds) {
    const path = through(this.lines.arrowRoute(this.run.previous, this.run.state));
    const dot = shape("circle", {
      class: "dot",
      r: "0.4em",
      style: `offset-path: path("${path}"); --time: ${milliseconds}ms`,
    });
    this.moves.prepend(shape("path", { class: "trail", d: path }));
    this.numbers.prepend(dot);
  }
}
