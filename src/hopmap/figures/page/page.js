// Looks up what hopmap computed, and samples from it. A state is its code, unit 1 highest.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const size = data.names.length;
const ROWS_PER_COLUMN = 8;
const LEVEL_TEXTS = ["notes", "remark"];
const STEP_MILLISECONDS = 450;

let state = data.start;
let previous = state;
let level = data.levels[data.level];
let turn = 0;
let visits = [];
let timer = null;

const bit = (unit) => 1 << (size - 1 - unit);
const isOn = (code, unit) => (code & bit(unit)) !== 0;
const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
const label = (name, ...values) => data.labels[name].replace(/\{(\d)\}/g, (_, at) => values[at]);
const say = (id, text) => { byId(id).textContent = text; };

/** Update some units at once, each with its chance in the state before. */
function update(units) {
  previous = state;
  for (const unit of units) {
    const on = Math.random() < level.firing[previous][unit].p;
    state = on ? state | bit(unit) : state & ~bit(unit);
  }
}

function step() {
  const all = data.turns[turn].units;
  const units = data.random ? [all[Math.floor(Math.random() * all.length)]] : all;
  update(units);
  turn = (turn + 1) % data.turns.length;
  if (turn === 0) visits[state] += 1;
  return units;
}

function report(units) {
  const who = units.map((unit) => data.names[unit]).join(", ");
  const all = units.length === size && size > 1 ? "All" : "";
  const [before, after] = [previous, state].map((code) => data.states[code].text);
  show(label((previous === state ? "stayed" : "moved") + all, who, before, after));
}

function restart(code) {
  state = previous = code;
  turn = 0;
  visits = data.states.map(() => 0);
  show("");
}

function setLevel(index) {
  byId("level").value = index;
  level = data.levels[byId("level").value];
  byId("level").setAttribute("aria-valuetext", level.temperature);
  byId("map").innerHTML = level.map;
  say("temperature", level.temperature);
  for (const id of LEVEL_TEXTS) {
    data.levels.forEach((each, at) => byId(id).children[at].classList.toggle("shown", each === level));
  }
  visits = data.states.map(() => 0);
  previous = state;
  show("");
}

function toggleRun() {
  clearInterval(timer);
  timer = timer === null ? setInterval(() => report(step()), STEP_MILLISECONDS) : null;
  say("run", label(timer === null ? "run" : "stop"));
  // A screen reader could not keep up with a run.
  byId("last").setAttribute("aria-live", timer === null ? "polite" : "off");
}

function stepMany() {
  for (let count = 1; count < 1000; count += 1) step();
  report(step());
}

function show(last) {
  const { text, energy, role } = data.states[state];
  say("state", text);
  say("energy", energy);
  say("role", role);
  say("last", last);
  say("turn", data.turns[turn].text);
  unitRows.forEach(showUnit);
  showDistribution();
  showMap();
}

function showUnit(row, unit) {
  const on = isOn(state, unit);
  row.querySelector(".value").textContent = data.marks[Number(on)];
  row.querySelector(".value").setAttribute("aria-pressed", on);
  row.querySelector(".field").textContent = data.states[state].fields[unit];
  row.querySelector(".firing").textContent = level.firing[state][unit].text;
}

function showDistribution() {
  const total = visits.reduce((sum, count) => sum + count, 0);
  const shares = visits.map((count) => count / (total || 1));
  const full = Math.max(...level.longRun.map((chance) => chance.p), ...shares, 1e-9);
  const length = (share) => `${(100 * share) / full}%`;
  stateRows.forEach((row, code) => {
    row.classList.toggle("current", code === state);
    row.querySelector(".next").textContent = level.next[turn][state][code]?.text ?? "";
    row.querySelector(".long").textContent = level.longRun[code]?.text ?? "";
    row.querySelector(".bar").style.width = length(level.longRun[code]?.p ?? 0);
    row.querySelector(".visits").style.left = length(shares[code]);
    row.querySelector(".visits").hidden = !visits[code];
  });
}

function showMap() {
  const svg = byId("map").querySelector("svg");
  const [from, to] = [previous, state].map((code) => data.states[code].node);
  for (const edge of svg.querySelectorAll(".edge")) {
    edge.classList.toggle("taken", [`${from}_${to}`, `${to}_${from}`].includes(edge.id));
  }
  svg.querySelector(".ring")?.remove();
  const node = byId(to);
  const { x, y, width, height } = node.getBBox();
  const ring = node.parentNode.insertBefore(document.createElementNS(svg.namespaceURI, "rect"), node);
  const shape = { class: "ring", x: x - 1, y: y - 1, width: width + 2, height: height + 2, rx: 10 };
  for (const [name, value] of Object.entries(shape)) ring.setAttribute(name, value);
}

function addUnitRow(name, unit) {
  const row = byId("units").appendChild(copyOf("unit"));
  const [value, button] = row.querySelectorAll("button");
  row.querySelector("th").textContent = name;
  value.setAttribute("aria-label", label("isOn", name));
  value.onclick = () => restart(state ^ bit(unit));
  button.setAttribute("aria-label", label("updateUnit", name));
  button.onclick = () => { update([unit]); report([unit]); };
  return row;
}

function addStateRow({ text }, code) {
  if (code % ROWS_PER_COLUMN === 0) byId("columns").append(copyOf("column"));
  const row = byId("columns").lastElementChild.tBodies[0].appendChild(copyOf("row"));
  row.querySelector("th").textContent = text;
  return row;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const shift = (by) => () => {
    const index = Number(byId("level").value) + by;
    if (index in data.levels) setLevel(index);
  };
  const actions = {
    s: () => report(step()), r: toggleRun, m: stepMany, arrowleft: shift(-1), arrowright: shift(1),
  };
  data.names.forEach((_, unit) => { actions[unit + 1] = () => restart(state ^ bit(unit)); });
  // On a Czech keyboard the row of digits types letters.
  const action = actions[event.key.toLowerCase()] ?? actions[event.code.replace("Digit", "")];
  if (action) {
    event.preventDefault();
    action();
  }
}

function onMapClick(event) {
  const node = event.target.closest(".node")?.id;
  const code = data.states.findIndex((entry) => entry.node === node);
  if (code >= 0) restart(code);
}

document.title = data.title;
say("title", data.title);
say("caption", data.caption);
document.body.dataset.units = size;
for (const id of LEVEL_TEXTS) {
  for (const each of data.levels) byId(id).appendChild(document.createElement("p")).append(each[id]);
}
const unitRows = data.names.map(addUnitRow);
const stateRows = data.states.map(addStateRow);
byId("level").max = data.levels.length - 1;
byId("level").hidden = data.levels.length === 1;
byId("level").oninput = (event) => setLevel(event.target.value);
byId("step").onclick = () => report(step());
byId("run").onclick = toggleRun;
byId("many").onclick = stepMany;
byId("map").onclick = onMapClick;
document.onkeydown = onKey;
setLevel(data.level);
