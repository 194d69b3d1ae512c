// Where lines and their labels find room among the nodes of the map.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {width: number, height: number}} Box Its point is its centre.
 */

const BENDS = [0, 3, -3, 6, -6, 9, -9, 13, -13, 18, -18];
const EVEN_BOWS = BENDS.map((bend) => [bend, bend]);
const ALL_BOWS = BENDS.flatMap((first) => BENDS.map((last) => [first, last]));
const SAMPLES = 60;

/** @type {(a: Box, b: Point & Partial<Box>, gap?: number) => boolean} */
export const touches = (a, { x, y, width = 0, height = 0 }, gap = 0) =>
  Math.abs(a.x - x) < (a.width + width) / 2 + gap &&
  Math.abs(a.y - y) < (a.height + height) / 2 + gap;

/** @type {<Item>(items: Item[], cost: (item: Item) => number) => Item} */
export const cheapest = (items, cost) =>
  items
    .map((item) => ({ item, cost: cost(item) }))
    .reduce((best, each) => (each.cost < best.cost ? each : best)).item;

/** @param {Point[]} points */
export const through = (points) =>
  `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

/**
 * The points of a curve that bends aside by so much near its start, and so much near its end.
 * @type {(a: Point, b: Point, bends: number[]) => Point[]}
 */
function bow(a, b, [first, last]) {
  const [across, down] = [b.x - a.x, b.y - a.y];
  return Array.from({ length: SAMPLES }, (_, at) => {
    const along = at / (SAMPLES - 1);
    const aside =
      ((first + along * (last - first)) * along * (1 - along)) / Math.hypot(across, down);
    return { x: a.x + along * across - aside * down, y: a.y + along * down + aside * across };
  });
}

export class Lines {
  /** @type {Record<string, Point[]>} */
  routes = {};

  /**
   * @param {Box[]} boxes The nodes.
   * @param {{width: number, height: number, textSize: number}} sheet
   */
  constructor(boxes, { width, height, textSize }) {
    this.boxes = boxes;
    this.width = width;
    this.height = height;
    this.textSize = textSize;
  }

  /**
   * The points of a line between two nodes: the first of some bows that is clear of the others, or else the clearest.
   * @type {(from: number, to: number, bows?: number[][]) => Point[]}
   */
  route(from, to, bows = EVEN_BOWS) {
    const [a, b] = [this.boxes[from], this.boxes[to]];
    const others = this.boxes.filter((box) => box !== a && box !== b);
    let best = { points: /** @type {Point[]} */ ([a, b]), faults: Infinity };
    for (const bends of bows) {
      const points = bow(
        a,
        b,
        bends.map((bend) => bend * this.textSize),
      ).filter((x) => !touches(a, x, 1) && !touches(b, x, 1));
      if (points.length < 2) continue;
      const [first, last] = [points[0], points[points.length - 1]];
      const near = points.filter((point) =>
        others.some((box) => touches(box, point, 0.4 * this.textSize)),
      );
      const faults =
        near.filter((point) => others.some((box) => touches(box, point))).length +
        points.filter((point) => this.isOutside(point)).length +
        0.1 * near.length +
        2 * Number(Math.hypot(last.x - first.x, last.y - first.y) < this.textSize);
      if (faults < best.faults) best = { points, faults };
      if (!faults) break;
    }
    return best.points;
  }

  /** @type {(from: number, to: number) => Point[]} */
  arrowRoute(from, to) {
    return (this.routes[`${from} ${to}`] ??= this.route(from, to, [...EVEN_BOWS, ...ALL_BOWS]));
  }

  /** @param {Point & Partial<Box>} box */
  isOutside({ x, y, width = 0, height = 0 }) {
    return (
      x < width / 2 || y < height / 2 || x + width / 2 > this.width || y + height / 2 > this.height
    );
  }

  /**
   * The clearest place for a label beside its line.
   * @type {(text: string, points: Point[], taken: Box[], lines: Point[]) => Box}
   */
  spot(text, points, taken, lines) {
    const [width, height] = [(0.55 * text.length + 0.2) * this.textSize, 1.05 * this.textSize];
    const sides = [
      [0.6, 0],
      [-0.6, 0],
      [0, -0.7],
      [0, 0.7],
      [0.6, -0.7],
      [-0.6, -0.7],
      [0.6, 0.7],
      [-0.6, 0.7],
      [0, -1.9],
      [0, 1.9],
    ];
    const spots = points.flatMap(({ x, y }, at) =>
      sides.map(([across, down]) => {
        const distance = Math.abs(at / points.length - 0.55) + Math.hypot(across, down);
        return { x: x + across * width, y: y + down * height, width, height, distance };
      }),
    );
    const foreign = lines.filter((point) => !points.includes(point));
    return cheapest(spots, (spot) => {
      const covered =
        taken.filter((box) => touches(box, spot)).length + Number(this.isOutside(spot));
      const crossed = points.some((point) => touches(spot, point, 1));
      const confusing = foreign.some((point) => touches(spot, point, 0.5 * height));
      return 10 * covered + 2 * Number(crossed) + 3 * Number(confusing) + spot.distance;
    });
  }
}
