// The Explore screen: the explorer of the one-file page, under a form for the network. See explore.py.
import { element, recalled, remember } from "./dom.js";
import { Explorer } from "./explorer.js";
import { callLatest } from "./python.js";
import { onLanguage, say, showWords } from "./words.js";

const MENUS = {
  size: ["2", "3", "4", "5"],
  units: ["binary", "bipolar"],
  update: ["random", "sequential", "synchronous"],
  tie: ["keep", "on", "off", "coin"],
  firing: ["glauber", "logistic", "metropolis"],
};
const FIRST_TEMPERATURE = "0.2";

/** @type {Record<string, string>} Each menu and box by its name, also those that a smaller size hides. */
const form = {
  ...{ size: "3", units: "binary", update: "random", tie: "keep", firing: "glauber" },
  ...{ w12: "-0.6", w13: "0.5", w23: "0.4", θ1: "-0.2", θ2: "-0.1", θ3: "0.6" },
  ...recalled("explore", {}),
};
const grid = element("table");
const fault = element("p", { class: "notice", role: "status" });
/** @type {Explorer} */
let explorer;

const units = () => Array.from({ length: Number(form.size) }, (_, at) => at + 1);

/** @type {(i: number, j: number) => string} */
const weightName = (i, j) => `w${Math.min(i, j)}${Math.max(i, j)}`;

/** @param {string[]} names */
const typed = (names) => Object.fromEntries(names.map((name) => [name, form[name] ?? ""]));

/** @param {unknown} error */
const showError = (error) => fault.replaceChildren(/** @type {Error} */ (error).message);

async function follow() {
  remember("explore", form);
  const links = units().flatMap((i) => units().flatMap((j) => (i < j ? weightName(i, j) : [])));
  const network = {
    settings: typed(Object.keys(MENUS)),
    weights: typed(links),
    thresholds: typed(units().map((i) => `θ${i}`)),
  };
  /** @param {string} temperature */
  const load = (temperature) =>
    callLatest("explore.level", { ...network, temperature }).catch(showError);
  try {
    const temperature = explorer.session?.chosenTemperature ?? FIRST_TEMPERATURE;
    const reply = await callLatest("explore.explorer", { ...network, temperature });
    const { data, unread } = reply;
    fault.replaceChildren(reply.fault);
    for (const input of grid.querySelectorAll("input"))
      input.ariaInvalid = String(unread.includes(input.name));
    if (!data) return;
    const run = explorer.session?.run;
    const isAsLarge = run && run.data.states.length === data.states.length;
    explorer.open(isAsLarge ? { ...data, start: run.state } : data, load);
  } catch (error) {
    showError(error);
  }
}

/** @param {string} name A weight has two boxes of one name, which follow each other. */
function box(name) {
  const input = element("input", {
    type: "text",
    name,
    value: form[name],
    placeholder: "0",
    "aria-label": name,
    autocomplete: "off",
  });
  input.oninput = () => {
    form[name] = input.value;
    for (const twin of grid.querySelectorAll("input"))
      if (twin.name === name && twin !== input) twin.value = input.value;
    follow();
  };
  return element("td", {}, input);
}

function showGrid() {
  const weights = element("th", { colspan: form.size }, say("check.weights"));
  const rows = units().map((i) => {
    const cells = units().map((j) => (i === j ? element("td", {}, "0") : box(weightName(i, j))));
    return element("tr", {}, ...cells, box(`θ${i}`));
  });
  grid.replaceChildren(element("tr", {}, weights, element("th", {}, "θ")), ...rows);
}

/** @param {[string, string[]]} entry */
function menu([name, values]) {
  const options = values.map((value) => {
    const option = element("option", { value, selected: value === form[name] }, value);
    if (name !== "size")
      option.dataset.word = name === "units" ? `check.${value}` : `check.${name} ${value}`;
    return option;
  });
  const select = element("select", { name }, ...options);
  select.oninput = () => {
    form[name] = select.value;
    showGrid();
    follow();
  };
  return element("label", {}, say(name === "size" ? "explore.size" : `check.${name}`), select);
}

/** @param {HTMLElement} section */
export function start(section) {
  const editor = element(
    "div",
    { class: "editor", hidden: true },
    grid,
    fault,
    ...Object.entries(MENUS).map(menu),
  );
  const edit = element(
    "button",
    { class: "quiet edit", "aria-expanded": "false" },
    say("explore.edit"),
  );
  edit.onclick = () => {
    editor.hidden = !editor.hidden;
    edit.ariaExpanded = String(!editor.hidden);
    // A fault must stay in sight, since the map is then not of what was typed.
    (editor.hidden ? editor : grid).after(fault);
  };
  explorer = new Explorer(section, edit, editor, fault);
  showGrid();
  showWords();
  onLanguage(follow);
  follow();
}
