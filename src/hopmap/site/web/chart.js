// Lines that change in steps, each labelled at its end.
import { shape } from "./elements.js";

/**
 * @typedef {{y: number, text: string}} Point A value, and how Python prints it.
 * @typedef {{name: string, points: Point[], isMain: boolean}} Line
 */

const LEFT = 42;
const LABEL_WIDTH = 128;
const LINE_HEIGHT = 17;
const LONGEST_NAME = 8;
const DASHES = ["", "5 3", "2 2", "8 2 2 2"];

/** @type {(ticks: Point[], from: number, to: number) => (value: number) => number} */
const scale = (ticks, from, to) => (value) =>
  from + ((to - from) * (value - ticks[0].y)) / (ticks[ticks.length - 1].y - ticks[0].y);

/**
 * Heights for labels that want these, from the top, with none on another.
 * @param {number[]} wanted
 * @param {number} bottom
 */
function parted(wanted, bottom) {
  let last = -Infinity;
  const pushed = wanted.map((y) => (last = Math.max(y, last + LINE_HEIGHT)));
  return pushed.map((y, at) => Math.min(y, bottom - (pushed.length - 1 - at) * LINE_HEIGHT));
}

/**
 * @param {Line[]} lines
 * @param {{width: number, across: Point[], up: Point[], title?: string}} axes With a `title`, the ticks across are shown.
 */
export function stepChart(lines, { width, across, up, title }) {
  const [top, right] = [10, width - LABEL_WIDTH];
  const bottom = top + Math.max(125, LINE_HEIGHT * lines.length);
  const [x, y] = [scale(across, LEFT, right), scale(up, bottom, top)];
  const chart = shape("svg", { class: "chart", width, height: bottom + (title ? 32 : 12) });
  for (const tick of up) {
    chart.append(shape("path", { class: "rule", d: `M${LEFT} ${y(tick.y)}H${right}` }));
    chart.append(shape("text", { x: LEFT - 6, y: y(tick.y), "text-anchor": "end" }, tick.text));
  }
  if (title) {
    chart.append(
      ...across.map((tick) =>
        shape("text", { x: x(tick.y), y: bottom + 20, "text-anchor": "middle" }, tick.text),
      ),
    );
    chart.append(shape("text", { x: right + 20, y: bottom + 20 }, title));
  }
  const ends = lines.map((line, at) => ({
    ...line,
    dash: DASHES[at % DASHES.length],
    end: line.points[line.points.length - 1],
  }));
  ends.sort((a, b) => b.end.y - a.end.y);
  const heights = parted(
    ends.map(({ end }) => y(end.y)),
    bottom,
  );
  ends.forEach(({ name, points, isMain, dash, end }, at) => {
    const steps = points.map((point, step) => `H${x(step)}V${y(point.y)}`).join("");
    const now = x(points.length - 1);
    const short =
      [...name].length > LONGEST_NAME ? `${[...name].slice(0, LONGEST_NAME - 1).join("")}…` : name;
    const parts = [
      shape("path", {
        d: `M${LEFT} ${y(points[0].y)}${steps}`,
        "stroke-dasharray": isMain ? "" : dash,
      }),
      shape("circle", { cx: now, cy: y(end.y), r: 3.5 }),
      shape("text", { x: now + 8, y: heights[at] }, `${short} ${end.text}`.trim()),
    ];
    chart.append(shape("g", { class: isMain ? "line main" : "line" }, ...parts));
  });
  return chart;
}
