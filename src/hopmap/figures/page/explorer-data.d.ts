// What views/explorer.py writes. A state or a unit is known by its place in `states` or `names`.

/** Python printed it, and escaped whatever users wrote. Every other string is plain text. */
type Html = string;

/** Certified digits, and a float for lengths. */
export type Chance = { text: string; p: number };

export type Look = {
  shape: string;
  fill: string;
  pen: { colour: string; width: number; dash: string };
  double: boolean;
};

/** `x` and `y` are shares of the map, and widths are in ems. */
export type MapData = {
  title: string;
  ticks: [text: string, highestNode: number, lowestNode: number][];
  axisWidth: number;
  labelWidth: number;
  nodes: { x: number; y: number; look: Look }[];
  links: [number, number][];
  legend: [string, Look][];
  line: string;
};

export type State = {
  text: string;
  energy: string;
  role: string;
  /** `flipped` is the state after a flip, and `update` a place in each level's `updates`. */
  units: { isOn: boolean; field: string; working: Html; flipped: number; update: number }[];
};

/** All that depends on the temperature. On the site, only its first two keys come unasked. */
export type Level = {
  value: string;
  temperature: string;
  updates: { firing: string; flips: number; working: Html[] }[];
  /** By turn, state and next state. */
  next: Record<number, Chance>[][];
  stable: number[];
  /** By the turn that a run begins with. */
  longRuns: { chances: Chance[]; remark: Html }[];
};

export type Data = {
  title: string;
  caption: string;
  thousands: string;
  words: Record<string, string>;
  start: number;
  level: number;
  map: MapData;
  names: string[];
  marks: string[];
  matrices: { symbol: Html; rows: { text: string; units: number[] }[][] }[];
  formulas: Html[];
  notes: Html;
  isRandom: boolean;
  /** A BAM's layers, by the turn that a run from each begins with. */
  layers: string[];
  turns: { units: number[]; text: string }[];
  states: State[];
  levels: Level[];
};
