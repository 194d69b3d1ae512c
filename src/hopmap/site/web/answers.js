// The boxes of an answer, its verdict and its working, for Practise and Check. See answers.py.
import { element, printed } from "./dom.js";
import { callLatest } from "./python.js";
import { say, word } from "./words.js";

/**
 * @typedef {{holds: string, name: string, choices: [string, string][]}} Box
 * @typedef {{columns: string[], rows: (Box | string)[][]}} Blank
 * @typedef {{verdict: string, title: string, notes: string[], wrong: number[]}} Verdict
 * @typedef {{html: string, count: string, tells: boolean}} Step
 * @typedef {(text: string) => void} Change
 */

/**
 * A unit goes from unset to on and off, at each press.
 * @param {Box} box
 * @param {string} text
 * @param {Change} change
 */
function unit(box, text, change) {
  const states = [...box.choices, ["", "?"]];
  let place = states.findIndex(([value]) => value === text);
  const button = element("button", { type: "button", class: "unit" });
  function show() {
    const label = states.at(place)?.[1];
    button.textContent = label ?? "";
    button.ariaLabel = `${box.name}: ${label}`;
    button.dataset.state = ["on", "off", "unset"].at(place);
  }
  button.onclick = () => {
    place = (place + 1) % states.length;
    show();
    change(states[place][0]);
  };
  show();
  return button;
}

let groups = 0;

/**
 * @param {Box} box
 * @param {string} text
 * @param {Change} change
 */
function choice(box, text, change) {
  const name = `choice-${groups++}`;
  const options = box.choices.map(([value, label]) => {
    const input = element("input", {
      type: "radio",
      name,
      checked: value === text,
      onchange: () => change(value),
    });
    return element("label", { class: "chip" }, input, printed(label));
  });
  return element(
    "div",
    { class: "row", role: "radiogroup", "aria-label": word("answers.answer") },
    ...options,
  );
}

/**
 * @param {Box} box
 * @param {string} text
 * @param {Change} change
 */
function control(box, text, change) {
  if (box.holds === "unit") return unit(box, text, change);
  if (box.holds === "choice") return choice(box, text, change);
  const common = { class: box.holds, "aria-label": `${word("answers.answer")} ${box.name}` };
  if (box.holds === "tick") {
    const tick = element("input", { ...common, type: "checkbox", checked: text !== "" });
    tick.onchange = () => change(tick.checked ? "x" : "");
    return tick;
  }
  // No numeric keypad: many lack the minus sign, and a number may be a formula.
  const input = element("input", {
    ...common,
    value: text,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  input.oninput = () => change(input.value);
  return input;
}

/**
 * The boxes of a blank. They show `texts`, and write into it.
 * @param {Blank} blank
 * @param {string[]} texts
 * @param {() => void} onEdit
 */
export function boxes({ columns, rows }, texts, onEdit) {
  const reading = element("p", { class: "reading small", "aria-live": "polite" });
  let count = 0;

  /** @param {Box | string} cell */
  function filled(cell) {
    if (typeof cell === "string") return printed(cell);
    const index = count++;
    texts[index] ??= "";
    const made = control(cell, texts[index], (text) => {
      texts[index] = text;
      onEdit();
      if (cell.holds !== "number") return;
      callLatest("answers.reading", { text }, { isQuiet: true }).then(
        (html) => reading.replaceChildren(printed(html)),
        () => reading.replaceChildren(),
      );
    });
    made.dataset.place = String(index);
    return made;
  }

  const made = rows.length === 1 ? strip(rows[0], columns, filled) : table(rows, columns, filled);
  texts.length = count;
  return element("div", { class: count === 1 ? "boxes single" : "boxes" }, made, reading);
}

/**
 * One row of boxes, each under its heading. It wraps on a phone.
 * @param {(Box | string)[]} row
 * @param {string[]} columns
 * @param {(cell: Box | string) => Node} filled
 */
function strip(row, columns, filled) {
  const cells = row.map((cell, index) => {
    if (typeof cell === "string") {
      return element(
        "div",
        { class: "cell words small" },
        element("span", {}, printed(columns[index] ?? "")),
        element("span", {}, filled(cell)),
      );
    }
    const head = columns.length ? printed(columns[index]) : row.length > 1 ? cell.name : "";
    const tag = cell.holds === "choice" ? "div" : "label";
    return element(
      tag,
      { class: cell.holds === "tick" ? "chip" : "cell" },
      element("span", {}, head),
      filled(cell),
    );
  });
  return element("div", { class: "strip" }, ...cells);
}

/**
 * @param {(Box | string)[][]} rows
 * @param {string[]} columns
 * @param {(cell: Box | string) => Node} filled
 */
function table(rows, columns, filled) {
  const head = element("tr", {}, ...columns.map((html) => element("th", {}, printed(html))));
  const body = rows.map((row) =>
    element("tr", {}, ...row.map((cell) => element("td", {}, filled(cell)))),
  );
  return element(
    "div",
    { class: "sheet" },
    element("table", {}, ...(columns.length ? [head] : []), ...body),
  );
}

/** @type {Record<string, string>} */
const SIGNS = { correct: "✓", rounded: "✓", carried: "↳", wrong: "✕" };

/**
 * Put a verdict, or none, into a live region.
 * @param {HTMLElement} region
 * @param {Verdict | null} verdict
 */
export function showVerdict(region, verdict) {
  region.dataset.verdict = verdict?.verdict ?? "";
  for (const input of region.closest("form")?.querySelectorAll("input[data-place]") ?? []) {
    input.ariaInvalid = String(
      verdict?.wrong.includes(Number(input.getAttribute("data-place"))) ?? false,
    );
  }
  if (!verdict) return region.replaceChildren();
  const sign = element("span", { "aria-hidden": "true" }, SIGNS[verdict.verdict] ?? "?");
  const notes = verdict.notes.map((note) => element("p", {}, printed(note)));
  region.replaceChildren(element("strong", {}, sign, " ", verdict.title), ...notes);
}

/**
 * @param {HTMLElement} region
 * @param {unknown} error
 */
export function showError(region, error) {
  region.dataset.verdict = "error";
  region.replaceChildren(error instanceof Error ? error.message : word("failed"));
}

/**
 * A working that shows a step at each press.
 * @param {() => Promise<Step[]>} fetchSteps
 * @param {() => void} onAnswerSeen
 */
export function working(fetchSteps, onAnswerSeen) {
  const lines = element("div", { class: "hopmap", "aria-live": "polite" });
  const count = element("span", { class: "small" });
  const button = element("button", { type: "button", class: "quiet" }, say("answers.first step"));
  const made = element(
    "div",
    { class: "working" },
    lines,
    element("div", { class: "row" }, button, count),
  );
  /** @type {Step[] | undefined} */
  let steps;
  let shown = 0;

  /** @param {number} more */
  async function reveal(more) {
    try {
      steps ??= await fetchSteps();
    } catch (error) {
      return showError(count, error);
    }
    for (const step of steps.slice(shown, (shown += more))) {
      lines.append(printed(step.html));
      count.textContent = step.count;
      if (step.tells) onAnswerSeen();
    }
    made.classList.add("open");
    button.replaceChildren(say("answers.next step"));
    if (shown < steps.length) return;
    if (document.activeElement === button) {
      lines.tabIndex = -1;
      lines.focus({ preventScroll: true }); // The keyboard keeps its place when the button goes.
    }
    made.replaceChildren(lines);
  }

  button.onclick = () => reveal(1);
  return { element: made, revealAll: () => reveal(Infinity) };
}
