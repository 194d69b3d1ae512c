// The numbers beside the map: the network, the present state's units, and the long run.
import { element, printed } from "./elements.js";

/**
 * @typedef {import("./explorer-run.js").Run} Run
 * @typedef {{flip: (unit: number) => void, select: (unit: number) => void, update: () => void}} Actions
 */

/**
 * A part that can be folded away, to bring those below it onto a projector.
 * @type {(name: string, heading: (Node | string)[], ...body: Node[]) => HTMLElement}
 */
const part = (name, heading, ...body) =>
  element("details", { class: name, open: true }, element("summary", {}, ...heading), ...body);

/** @param {Run} run */
export function networkPart(run) {
  const { matrices, formulas } = run.data;
  /** @type {[HTMLElement, number[]][]} */
  const cells = [];
  /** @param {{text: string, units: number[]}} entry */
  function cell({ text, units }) {
    const made = element("td", {}, text);
    cells.push([made, units]);
    return made;
  }
  const tables = matrices.map(({ symbol, rows }) => {
    const table = element("table", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell))));
    return element(
      "div",
      { class: run.data.names.length > 4 ? "matrix large" : "matrix" },
      printed(symbol),
      "=",
      table,
    );
  });
  const lines = formulas.map((formula) => element("span", {}, printed(formula)));
  const body = [tables, lines].map((items) => element("div", { class: "spread" }, ...items));
  return {
    root: part("network", [element("h2", {}, run.word("network"))], ...body),
    /** @param {number} selected */
    show(selected) {
      for (const [each, units] of cells)
        each.classList.toggle("selected", units.includes(selected));
    },
  };
}

/** @type {(run: Run, unit: number, actions: Actions) => {root: HTMLElement, show: (selected: number) => void}} */
function unitRow(run, unit, { flip, select }) {
  const { names, marks, states, isRandom } = run.data;
  const name = element("button", { class: "name" }, names[unit]);
  const value = element("button", {
    class: "value",
    "aria-label": run.word("isOn", names[unit]),
    onclick: () => flip(unit),
  });
  const kinds = isRandom ? ["field", "firing", "target", "chance"] : ["field", "firing"];
  const cells = kinds.map((kind) => element("td", { class: kind }));
  const root = element(
    "tr",
    { onclick: () => select(unit) },
    element("th", { scope: "row" }, name),
    element("td", {}, value),
    ...cells,
  );
  /** @param {number} selected */
  function show(selected) {
    const { isOn, field, flipped, update } = states[run.state].units[unit];
    const texts = [
      field,
      run.level.updates[update].firing,
      states[flipped].text,
      run.outcomes[flipped]?.text ?? "0",
    ];
    cells.forEach((each, at) => (each.textContent = texts[at]));
    value.textContent = marks[Number(isOn)];
    value.ariaPressed = String(isOn);
    name.ariaPressed = String(unit === selected);
    root.classList.toggle("selected", unit === selected);
  }
  return { root, show };
}

/**
 * @param {Run} run
 * @param {Actions} actions
 */
export function unitsPart(run, actions) {
  const { names, states, turns, isRandom } = run.data;
  const columns = ["unit", "value", "field", "firing", ...(isRandom ? ["flipsTo", "chance"] : [])];
  const rows = names.map((_, unit) => unitRow(run, unit, actions));
  const [heading, facts] = [element("h2"), element("span", { class: "aside" })];
  const [stay, working] = [element("td", { class: "stay" }), element("div", { class: "working" })];
  const turn = element("span", { class: "aside turn" });
  // Under any other rule, the order says which unit is next.
  const update = element("button", { class: "update", hidden: !isRandom, onclick: actions.update });
  const table = element(
    "table",
    {},
    element(
      "thead",
      {},
      element("tr", {}, ...columns.map((name) => element("th", {}, run.word(name)))),
    ),
    element("tbody", {}, ...rows.map(({ root }) => root)),
    element(
      "tfoot",
      {},
      element(
        "tr",
        {},
        element("th", { colspan: columns.length - 1 }, `↺ ${run.word("stay")}`),
        stay,
      ),
    ),
  );
  return {
    root: part(
      "units",
      [heading, facts],
      element("div", { class: "wide" }, table),
      working,
      element("div", { class: "spread" }, turn, update),
    ),
    /** @param {number} selected */
    show(selected) {
      const { text, energy, units } = states[run.state];
      heading.textContent = run.word("from", text);
      facts.textContent = energy;
      for (const row of rows) row.show(selected);
      stay.textContent = run.outcomes[run.state]?.text ?? "0";
      const lines = [units[selected].working, ...run.level.updates[units[selected].update].working];
      working.replaceChildren(...lines.map((line) => element("div", {}, printed(line))));
      turn.textContent = turns[run.turn].text;
      update.textContent = run.word("update", names[selected]);
    },
  };
}

/** @param {Run} run */
export function longRunPart(run) {
  const { states, turns, map } = run.data;
  // Where several units change at once, the map has no room for every outcome.
  const lines =
    turns.some(({ units }) => units.length > 1) && !run.data.isRandom
      ? ["probability", "visits", "next"]
      : ["probability", "visits"];
  const columns = states.map(({ text }) => {
    const [bar, diamond] = ["bar", "diamond"].map((name) => element("span", { class: name }));
    const numbers = lines.map((name) => element("span", { class: name }));
    const root = element(
      "li",
      {},
      element("span", { class: "track" }, bar, diamond),
      text,
      ...numbers,
    );
    return { root, bar, diamond, numbers };
  });
  const key = element(
    "p",
    { class: "key" },
    ...lines.map((name) => element("span", { class: name }, run.word(name))),
  );
  const list = element(
    "ol",
    { style: `--track: ${states.length > 8 ? 2 : 4}rem` },
    ...columns.map(({ root }) => root),
  );
  const remark = element("p", { class: "aside" });
  return {
    root: part("long-run", [element("h2", {}, run.word("longRun"))], key, list, remark),
    show() {
      const { chances, remark: html } = run.level.longRuns[run.firstTurn];
      const widths = chances.map(({ text }) => 0.6 * text.length);
      list.style.setProperty("--label", `${Math.max(map.labelWidth, ...widths)}em`);
      const total = run.visits.reduce((sum, count) => sum + count) || 1;
      const full = Math.max(
        ...chances.map(({ p }) => p),
        Math.max(...run.visits) / total,
        Number.MIN_VALUE,
      );
      columns.forEach(({ root, bar, diamond, numbers }, state) => {
        const texts = [
          chances[state]?.text,
          run.counted(run.visits[state]),
          run.outcomes[state]?.text ?? "0",
        ];
        numbers.forEach((each, at) => (each.textContent = texts[at] ?? ""));
        root.classList.toggle("selected", state === run.state);
        bar.style.height = `${(100 * (chances[state]?.p ?? 0)) / full}%`;
        diamond.style.bottom = `${(100 * run.visits[state]) / total / full}%`;
        diamond.hidden = !run.visits[state];
      });
      remark.replaceChildren(printed(html));
    },
  };
}
