// Pictures of 10 by 10 pixels, row by row: + is ink and - is none.
import { element, shape } from "./elements.js";
import { labelled } from "./words.js";

const SIDE = 10;
const STRIDE = 15;
export const BLANK = "-".repeat(SIDE * SIDE);

/** @typedef {{pixels: string, name?: string, word?: string}} Picture It has a name, or the key of a word. */

/** @type {Picture[]} */
export const FIRST_PICTURES = Object.entries({
  fish: "---------- ----++---- --+++++--+ -+++++++++ ++-+++++++ ++++++++++ -+++++++++ --+++++--+ ----++---- ----------",
  tree: "----++---- ---++++--- --++++++-- ---++++--- --++++++-- -++++++++- ++++++++++ ----++---- ----++---- ---++++---",
  key: "-++++----- ++--++---- ++--++---- ++--++---- -+++++---- ----+++--- -----+++-- ----+++++- -------+++ ------++-+",
}).map(([name, rows]) => ({ word: `memory.${name}`, pixels: rows.replaceAll(" ", "") }));

/** @param {string} pixels */
export function thumbnail(pixels) {
  const squares = [...pixels].map((mark, at) =>
    mark === "+" ? `M${at % SIDE} ${Math.floor(at / SIDE)}h1v1h-1z` : "",
  );
  return shape(
    "svg",
    { class: "thumbnail", viewBox: `0 0 ${SIDE} ${SIDE}`, "aria-hidden": "true" },
    shape("path", { d: squares.join("") }),
  );
}

/** A grid to draw on, by dragging or by keys. */
export class Canvas {
  pixels = BLANK;
  /** @type {{x: number, y: number, ink: string} | undefined} A drag paints the opposite of the pixel where it began. */
  stroke;

  /** @param {(pixels: string) => void} onDraw */
  constructor(onDraw) {
    this.onDraw = onDraw;
    this.cells = [...BLANK].map((_, at) => {
      const place = `${Math.floor(at / SIDE) + 1}, ${(at % SIDE) + 1}`;
      const cell = element("button", { tabindex: at ? -1 : 0, "aria-label": place });
      // A pointer has painted before its click, which has a count.
      cell.onclick = ({ detail }) => detail || this.paint(at, this.opposite(at));
      cell.onkeydown = (event) => this.move(event, at);
      return cell;
    });
    this.root = element(
      "div",
      { class: "canvas", role: "group", ...labelled("memory.canvas") },
      ...this.cells,
    );
    this.root.onpointerdown = (event) => {
      this.root.setPointerCapture(event.pointerId);
      this.stroke = {
        x: event.clientX,
        y: event.clientY,
        ink: this.opposite(this.under(event.clientX, event.clientY)),
      };
      this.drag(event);
    };
    this.root.onpointermove = (event) => this.drag(event);
    this.root.onlostpointercapture = () => (this.stroke = undefined);
  }

  /**
   * Paint all the way from where the pointer was, since a quick one leaps over pixels.
   * @param {PointerEvent} event
   */
  drag({ clientX, clientY }) {
    if (!this.stroke) return;
    const { x, y, ink } = this.stroke;
    const count = Math.ceil(Math.hypot(clientX - x, clientY - y) / STRIDE) || 1;
    for (let step = 1; step <= count; step++) {
      this.paint(
        this.under(x + ((clientX - x) * step) / count, y + ((clientY - y) * step) / count),
        ink,
      );
    }
    this.stroke = { x: clientX, y: clientY, ink };
  }

  /** @param {number} at */
  opposite(at) {
    return this.pixels[at] === "+" ? "-" : "+";
  }

  /** @type {(x: number, y: number) => number} */
  under(x, y) {
    return this.cells.indexOf(/** @type {HTMLButtonElement} */ (document.elementFromPoint(x, y)));
  }

  /** @type {(at: number, mark: string) => void} */
  paint(at, mark) {
    if (at >= 0 && this.pixels[at] !== mark)
      this.onDraw(this.pixels.slice(0, at) + mark + this.pixels.slice(at + 1));
  }

  /** @type {(event: KeyboardEvent, at: number) => void} */
  move(event, at) {
    const next =
      this.cells[
        at + ({ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -SIDE, ArrowDown: SIDE }[event.key] ?? NaN)
      ];
    if (!next) return;
    event.preventDefault();
    for (const cell of this.cells) cell.tabIndex = cell === next ? 0 : -1;
    next.focus();
  }

  /**
   * @param {string} pixels
   * @param {string} before The pixels that differ from these get a dot.
   */
  show(pixels, before = pixels) {
    this.pixels = pixels;
    this.cells.forEach((cell, at) => {
      cell.ariaPressed = String(pixels[at] === "+");
      cell.classList.toggle("changed", pixels[at] !== before[at]);
    });
  }
}
