// The Memory screen. Python makes the noise and the whole run, and this plays it. See memory.py.
import { stepChart } from "./chart.js";
import { element, recalled, remember } from "./dom.js";
import { alternatives } from "./elements.js";
import { BLANK, Canvas, FIRST_PICTURES, thumbnail } from "./pictures.js";
import { call } from "./python.js";
import { labelled, onLanguage, say, word } from "./words.js";

/**
 * @typedef {import("./pictures.js").Picture} Picture
 * @typedef {import("./chart.js").Point} Point
 * @typedef {{pixels: string, changed: string, energy: Point[], overlap: Point[]}} Frame
 * @typedef {{frames: Frame[], axes: Record<string, Point[]>, ending: string, isPattern: boolean}} Recall
 */

const MOST_PICTURES = 10;
const MOST_EARLIER = 3;
const FRAME_MILLISECONDS = 90;

let pictures = recalled("memory", FIRST_PICTURES);
/** What the noise is added to: a stored picture, or a drawing. */
let clean = pictures[0]?.pixels ?? BLANK;
let seed = 0;
/** @type {Promise<unknown>} Settles once the canvas has its noise. */
let noising = Promise.resolve();
/** @type {Recall | undefined} */
let recall;
/** @type {Recall[]} */
let earlier = [];
let frame = 0;
let timer = 0;
/** Counts the changes of the start and of the memory. A reply to an older one is dropped. */
let edits = 0;

const canvas = new Canvas(startFrom);
const shelf = element("ul", { class: "shelf" });
const nameBox = element("input", { maxlength: 20, autocomplete: "off" });
const notice = element("p", { class: "notice", role: "alert" });
const noise = element("input", { type: "range", value: 0, ...labelled("memory.noise") });
const noiseText = element("b");
const changed = element("span", { class: "changes" });
const runLabel = alternatives([say("memory.run"), say("memory.stop")]);
const outcome = element("div", { class: "outcome", role: "status" });
const charts = element("div");
const earlierRuns = element("div", { class: "earlier" });

/** @param {Picture} picture */
const nameOf = ({ name, word: key }) => name ?? word(key ?? "");

/** @param {Error} error */
const report = (error) => notice.replaceChildren(error.message);

const hasEnded = () => frame + 1 === recall?.frames.length;

/** Put the last run aside, since its start or its memory has changed. */
function leaveRun() {
  edits++;
  setTimer(0);
  if (recall && hasEnded()) earlier = [recall, ...earlier].slice(0, MOST_EARLIER);
  recall = undefined;
  notice.replaceChildren();
  canvas.show(canvas.pixels);
  noiseText.textContent = `${noise.value} %`;
  showRun();
}

/** @param {string} pixels */
function startFrom(pixels) {
  canvas.pixels = clean = pixels;
  noise.value = "0";
  leaveRun();
  markChosen();
}

function addNoise() {
  leaveRun();
  const own = edits;
  // Each waits for the one before, so that a drag of the slider asks only for where it has got to.
  noising = noising
    .then(async () => {
      const pixels =
        own === edits &&
        (await call("memory.noisy", { pixels: clean, flips: noise.valueAsNumber, seed }));
      if (own === edits) canvas.show(pixels);
    })
    .catch(report);
}

/** @param {number} next */
function setTimer(next) {
  clearInterval(timer);
  timer = next;
  runLabel.show(Number(Boolean(timer)));
}

/** @param {string} start */
async function fetchRecall(start) {
  const own = edits;
  const named = pictures.map((picture) => ({ name: nameOf(picture), pixels: picture.pixels }));
  const found = await call("memory.recall", { pictures: named, start });
  if (own === edits) recall = found;
}

/** @param {() => void} action What to do once there is a run. One that has ended starts again. */
async function withRun(action) {
  if (!pictures.length) return notice.replaceChildren(say("memory.empty"));
  if (!recall || hasEnded()) frame = 0;
  await noising;
  if (!recall) await fetchRecall(canvas.pixels).catch(report);
  if (recall) action();
}

function step() {
  if (!hasEnded()) frame++;
  if (hasEnded()) setTimer(0);
  showRun();
}

function toggleRun() {
  if (timer) setTimer(0);
  else withRun(() => setTimer(window.setInterval(step, FRAME_MILLISECONDS)));
}

/** @type {(run: Recall, at: number) => (Node | string)[]} */
function summary({ frames, ending, isPattern }, at) {
  const name = element(
    "strong",
    { class: isPattern ? "pattern" : "astray" },
    at + 1 === frames.length ? ending : "",
  );
  return [
    thumbnail(frames[0].pixels),
    element("span", { "aria-hidden": "true" }, "→"),
    thumbnail(frames[at].pixels),
    name,
  ];
}

function showRun() {
  const runs = earlier.map((run) =>
    element("div", { class: "outcome" }, ...summary(run, run.frames.length - 1)),
  );
  earlierRuns.replaceChildren(
    ...(runs.length ? [element("h2", {}, say("memory.earlier")), ...runs] : []),
  );
  outcome.replaceChildren(
    ...(recall
      ? summary(recall, frame)
      : [element("span", { class: "small" }, say("memory.hint"))]),
  );
  changed.textContent = recall?.frames[frame].changed ?? "";
  if (recall) canvas.show(recall.frames[frame].pixels, recall.frames[0].pixels);
  showCharts();
}

function showCharts() {
  if (!recall) return charts.replaceChildren();
  const { frames, axes } = recall;
  const [shown, last] = [frames.slice(0, frame + 1), frames[frames.length - 1]];
  const room = { width: charts.clientWidth, across: axes.changes };
  const strongest = Math.max(...last.overlap.map(({ y }) => Math.abs(y)));
  const overlaps = pictures.map((picture, at) => ({
    name: nameOf(picture),
    points: shown.map(({ overlap }) => overlap[at]),
    isMain: Math.abs(last.overlap[at].y) === strongest,
  }));
  /** @type {(title: string, note: string) => HTMLElement} */
  const heading = (title, note) =>
    element(
      "div",
      { class: "row apart" },
      element("h2", {}, say(title)),
      element("span", { class: "small" }, say(note)),
    );
  charts.replaceChildren(
    heading("memory.energy", "memory.falls"),
    stepChart([{ name: "", points: shown.map(({ energy }) => energy[0]), isMain: true }], {
      ...room,
      up: axes.energy,
    }),
    heading("memory.overlap", "memory.overlap means"),
    stepChart(overlaps, { ...room, up: axes.overlap, title: word("memory.changes") }),
  );
}

function markChosen() {
  shelf
    .querySelectorAll(".choose")
    .forEach((button, at) => (button.ariaPressed = String(pictures[at].pixels === clean)));
}

function showShelf() {
  const items = pictures.map((picture) => {
    const name = nameOf(picture);
    const choose = element(
      "button",
      { class: "choose", onclick: () => startFrom(picture.pixels) },
      thumbnail(picture.pixels),
      element("span", {}, name),
    );
    const forget = element(
      "button",
      { class: "quiet", "aria-label": `${word("memory.forget")}: ${name}` },
      "×",
    );
    forget.onclick = () => {
      setPictures(pictures.filter((other) => other !== picture));
      shelf.querySelector("button")?.focus();
    };
    return element("li", {}, choose, forget);
  });
  const missing = FIRST_PICTURES.filter(
    (first) => !pictures.some((picture) => picture.word === first.word),
  );
  const restore = element(
    "button",
    { class: "quiet", onclick: () => setPictures([...missing, ...pictures]) },
    say("memory.restore"),
  );
  const canRestore = missing.length && missing.length + pictures.length <= MOST_PICTURES;
  shelf.replaceChildren(...items, ...(canRestore ? [element("li", {}, restore)] : []));
  markChosen();
}

/** @param {Picture[]} next */
function setPictures(next) {
  pictures = next;
  remember("memory", pictures);
  leaveRun();
  showShelf();
}

/** @param {SubmitEvent} event */
function store(event) {
  event.preventDefault();
  if (pictures.length >= MOST_PICTURES) return notice.replaceChildren(say("memory.full"));
  const letter = [..."ABCDEFGHIJ"].find((each) => !pictures.some(({ name }) => name === each));
  startFrom(canvas.pixels);
  setPictures([...pictures, { name: nameBox.value.trim() || letter, pixels: canvas.pixels }]);
  nameBox.value = "";
}

async function followLanguage() {
  // The endings of earlier runs are in the old language, and their memory may be gone.
  earlier = [];
  showShelf();
  if (recall) await fetchRecall(recall.frames[0].pixels).catch(report);
  showRun();
}

/** @param {HTMLElement} section */
export function start(section) {
  /** @type {(key: string, onclick: () => unknown) => HTMLElement} */
  const button = (key, onclick) => element("button", { onclick }, say(`memory.${key}`));
  const newNoise = () => {
    seed++;
    noise.valueAsNumber ||= 25;
    addNoise();
  };
  const oneStep = () => {
    setTimer(0);
    withRun(step);
  };
  const side = element(
    "div",
    { class: "side" },
    element("h1", {}, say("memory.title")),
    element("h2", {}, say("memory.stored")),
    element("p", { class: "small" }, say("memory.choose")),
    shelf,
  );
  const drawing = element(
    "div",
    { class: "work drawing" },
    canvas.root,
    element("p", { class: "row apart small" }, say("memory.drag"), changed),
    element(
      "div",
      { class: "row noise" },
      say("memory.noise"),
      noiseText,
      noise,
      button("new noise", newNoise),
    ),
    element(
      "div",
      { class: "row buttons" },
      element("button", { class: "primary", onclick: toggleRun }, runLabel.root),
      button("step", oneStep),
      button("clear", () => startFrom(BLANK)),
    ),
    notice,
  );
  const storing = element(
    "form",
    { class: "side storing", onsubmit: store },
    element("label", { class: "small" }, say("memory.name"), nameBox),
    element("button", {}, say("memory.store")),
    element("p", { class: "small" }, say("memory.rules")),
  );
  section.append(
    element(
      "div",
      { class: "columns" },
      side,
      storing,
      drawing,
      element("div", { class: "work results" }, outcome, charts, earlierRuns),
    ),
  );
  noise.oninput = addNoise;
  window.addEventListener("resize", showCharts);
  onLanguage(followLanguage);
  showShelf();
  startFrom(clean);
}
