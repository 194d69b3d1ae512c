// The Check screen. See check.py.
import { boxes, showError, showVerdict, working } from "./answers.js";
import { element, printed, recalled, remember } from "./dom.js";
import { formOf, isForm, linkOf } from "./link.js";
import { call, callLatest } from "./python.js";
import { labelled, onLanguage, say, word } from "./words.js";

/** @typedef {import("./link.js").Form} Form */

const LARGEST_FILE = 200_000;

/** @type {Record<string, {sources: string[], others: string[]}>} The fields of each kind. */
const KINDS = {
  hopfield: { sources: ["weights", "patterns"], others: ["thresholds", "biases", "units"] },
  bam: { sources: ["weights", "pairs"], others: ["units"] },
  hamming: { sources: ["patterns"], others: ["epsilon", "units"] },
  maxnet: { sources: ["inputs"], others: ["epsilon"] },
  rbm: { sources: ["weights"], others: ["visible_biases", "hidden_biases", "units"] },
  continuous: { sources: ["weights"], others: ["biases", "gain"] },
};

/** @type {Form} */
const EXAMPLE = {
  source: "weights",
  network: { kind: "hopfield", units: "bipolar", weights: " 0  1 -2\n 1  0  1\n-2  1  0" },
  conventions: {},
  ask: "stable_states",
  arguments: {},
  boxes: [],
};
/** @type {Record<string, string>} */
const PLACEHOLDERS = {
  weights: "0 1\n1 0",
  patterns: "+-+-\n++--",
  pairs: "+-+ -> ++\n--+ -> -+",
  inputs: "0.3 0.5 0.9",
};

const kept = recalled("check", {});
let form = isForm(kept) ? kept : EXAMPLE;
let blankShown = "";
let edits = 0;

const networkFields = element("div");
const notice = element("p", { class: "notice", role: "alert" });
const networkFault = element("p", { class: "notice", role: "status" });
const kindFields = element("div");
const conventionFields = element("div");
const asks = element("select", { id: "ask", ...labelled("check.question") });
const argumentFields = element("div");
const wording = element("div", { class: "hopmap" });
const blank = element("div");
const verdict = element("div", { class: "verdict", role: "status" });
const steps = element("div");
const picture = element("div", { class: "picture" });
const given = element("div", { class: "hopmap" });
const linkNote = element("p", { class: "small", role: "status" }, say("check.link holds"));

const kind = () => (Object.hasOwn(KINDS, form.network.kind) ? form.network.kind : "hopfield");

/** The form without the fields that are out of sight. */
function visibleForm() {
  const keys = form.source === "file" ? ["file"] : [form.source, "kind", ...KINDS[kind()].others];
  return {
    ...form,
    network: Object.fromEntries(keys.map((key) => [key, form.network[key] ?? ""])),
  };
}

/**
 * A labelled text field, or with `choices` a menu, that writes into `values`.
 * @param {Node | string} label
 * @param {Record<string, string>} values
 * @param {string} key
 * @param {() => void} onEdit
 * @param {{choices?: [string, string][], value?: string, help?: string}} options
 */
function field(label, values, key, onEdit, { choices = [], value = values[key] ?? "", help } = {}) {
  const options = choices.map(([each, text]) =>
    element("option", { value: each, selected: each === value }, text),
  );
  const input = choices.length
    ? element("select", { name: key }, ...options)
    : element("input", {
        name: key,
        value,
        title: help,
        autocomplete: "off",
        autocapitalize: "off",
        spellcheck: "false",
      });
  input.oninput = () => {
    values[key] = input.value;
    onEdit();
  };
  return element("label", { class: "field" }, element("span", {}, label), input);
}

/**
 * Replace the fields in a container. The one that is being typed in stays, and a menu keeps the focus.
 * @param {HTMLElement} container
 * @param {HTMLElement[]} fields
 */
function setFields(container, fields) {
  const active = container.contains(document.activeElement) ? document.activeElement : null;
  const twin = fields.find(
    (each) => active && each.lastElementChild?.getAttribute("name") === active.getAttribute("name"),
  );
  const typing = active instanceof HTMLInputElement && twin ? active.parentElement : null;
  if (typing && twin) {
    for (const each of [...container.children]) if (each !== typing) each.remove();
    typing.before(...fields.slice(0, fields.indexOf(twin)));
    typing.after(...fields.slice(fields.indexOf(twin) + 1));
  } else {
    container.replaceChildren(...fields);
    twin?.querySelector("select")?.focus();
  }
}

function showNetworkFields() {
  const { sources, others } = KINDS[kind()];
  if (![...sources, "file"].includes(form.source)) form.source = sources[0];
  const isFile = form.source === "file";
  const tabs = [...sources, "file"].map((source) =>
    element(
      "button",
      { "aria-pressed": String(source === form.source), onclick: () => chooseSource(source) },
      say(`check.${source}`),
    ),
  );
  const text = element(
    "textarea",
    {
      name: form.source,
      rows: isFile ? 12 : 4,
      wrap: "off",
      spellcheck: "false",
      placeholder: PLACEHOLDERS[form.source],
      ...labelled(`check.${form.source}`),
    },
    form.network[form.source] ?? "",
  );
  text.oninput = () => {
    form.network[form.source] = text.value;
    followNetwork();
  };
  const typed = isFile ? [] : others.filter((key) => key !== "units");
  networkFields.replaceChildren(
    element("div", { class: "tabs" }, ...tabs),
    text,
    element("p", { class: "small", hidden: isFile }, say("check.paste")),
    ...typed.map((key) => field(say(`check.${key}`), form.network, key, followNetwork)),
  );
  /** @type {(key: string, values: string[], onEdit: () => void) => HTMLElement} */
  const menu = (key, values, onEdit) =>
    field(say(`check.${key}`), form.network, key, onEdit, {
      choices: values.map((x) => [x, word(`check.${x}`)]),
    });
  const units = others.includes("units")
    ? [menu("units", ["bipolar", "binary"], followNetwork)]
    : [];
  setFields(kindFields, isFile ? [] : [menu("kind", Object.keys(KINDS), changeKind), ...units]);
}

function changeKind() {
  form.conventions = {};
  showAll();
}

/** @param {string} source */
function chooseSource(source) {
  form.source = source;
  showAll();
  networkFields.querySelector("textarea")?.focus();
}

function showAll() {
  showNetworkFields();
  return followNetwork();
}

/** A verdict and a working are about the form as it was. */
function edited() {
  edits++;
  remember("check", form);
  showVerdict(verdict, null);
  steps.replaceChildren(
    working(
      () => call("check.working", { form: visibleForm() }),
      () => {},
    ).element,
  );
  linkNote.replaceChildren(say("check.link holds"));
}

/** The map and the tables keep the last network that could be read. */
async function followNetwork() {
  edited();
  try {
    const about = await callLatest("check.describe", { form: visibleForm() });
    networkFault.replaceChildren();
    for (const [key, fault] of about.faults) {
      // A typed order waits to be mended. A menu goes back to a choice that it offers.
      if (key === "order") networkFault.append(fault);
      else delete form.conventions[key];
    }
    showChoices(about);
    if (networkFault.textContent) return;
    await followQuestion(false);
    const { figure, table, rules } = await callLatest("check.picture", { form: visibleForm() });
    picture.replaceChildren(
      printed(figure),
      element("div", { class: "hopmap" }, printed(table)),
      element("p", { class: "hopmap small" }, printed(rules)),
    );
  } catch (error) {
    showError(networkFault, error);
  }
}

/** @param {{conventions: {key: string, value: string, choices: [string, string][]}[], asks: [string, [string, string][]][], given: string}} about */
function showChoices(about) {
  setFields(
    conventionFields,
    about.conventions.map(({ key, choices, value }) =>
      field(say(`check.${key}`), form.conventions, key, followNetwork, {
        choices,
        value: (key === "order" && form.conventions.order) || value,
      }),
    ),
  );
  const names = about.asks.flatMap(([, group]) => group.map(([name]) => name));
  if (!names.includes(form.ask)) form.ask = names[0];
  const groups = about.asks.map(([label, group]) =>
    element(
      "optgroup",
      { label },
      ...group.map(([value, text]) => element("option", { value }, text)),
    ),
  );
  asks.replaceChildren(...groups);
  asks.value = form.ask;
  given.replaceChildren(printed(about.given));
}

async function followQuestion(isEdit = true) {
  if (isEdit) edited();
  try {
    const posed = await callLatest("check.pose", { form: visibleForm() });
    /** @type {{name: string, label: string, help: string, isRequired: boolean}[]} */
    const wanted = posed.arguments;
    setFields(
      argumentFields,
      wanted.map(({ name, label, help, isRequired }) =>
        field(isRequired ? `${label}\u00a0*` : label, form.arguments, name, followQuestion, {
          help,
        }),
      ),
    );
    wording.replaceChildren(
      element("p", {}, printed(posed.text ?? "")),
      element("p", { class: "small" }, printed(posed.terms ?? "")),
    );
    if (posed.error) showError(verdict, new Error(posed.error));
    blank.hidden = steps.hidden = !posed.blank;
    if (posed.blank) showBlank(posed.blank);
  } catch (error) {
    showError(verdict, error);
  }
}

/** @param {import("./answers.js").Blank} wanted */
function showBlank(wanted) {
  const shape = JSON.stringify(wanted);
  if (shape === blankShown) return;
  // Boxes of another shape start empty. Those of a link, or in another language, keep their texts.
  if (blankShown) form.boxes = [];
  blankShown = shape;
  const button = element("button", { class: "primary" }, say("answers.check"));
  blank.replaceChildren(
    element("div", { class: "answering" }, boxes(wanted, form.boxes, edited), button),
  );
}

async function mark() {
  const own = edits;
  try {
    const marked = await call("check.mark", { form: visibleForm() });
    if (own !== edits) return;
    showVerdict(verdict, marked);
    if (marked.fork) verdict.append(forkButtons(marked.fork));
  } catch (error) {
    showError(verdict, error);
  }
}

/** @param {{key: string, choices: [string, string][]}} fork */
function forkButtons({ key, choices }) {
  /** @param {string} value */
  async function choose(value) {
    form.conventions[key] = value;
    /** @type {HTMLElement | null} */ (blank.querySelector(".primary"))?.focus();
    await followNetwork();
    mark();
  }
  const buttons = choices.map(([value, label]) =>
    element("button", { type: "button", onclick: () => choose(value) }, label),
  );
  return element(
    "div",
    {},
    element("p", { class: "small" }, say(`check.${key}`), "…"),
    element("div", { class: "row" }, ...buttons),
  );
}

/** @param {Form} next */
function replaceForm(next) {
  form = next;
  blankShown = "";
  notice.replaceChildren();
  showAll();
}

/** @param {string} link */
export function open(link) {
  const linked = formOf(link);
  history.replaceState(null, "", "#check"); // Or reloading would undo later edits.
  if (linked) replaceForm({ ...linked, network: { ...form.network, ...linked.network } });
  else notice.replaceChildren(say("check.bad link"));
}

async function copyLink() {
  const link = new URL(`#check/${linkOf(visibleForm())}`, location.href).href;
  const shown = element("input", { value: link, readonly: true, ...labelled("check.link") });
  linkNote.replaceChildren(shown);
  shown.select();
  // A site on plain http has no clipboard, and there the selected link has to do.
  await navigator.clipboard
    ?.writeText(link)
    .then(() => linkNote.append(say("check.copied")), console.warn);
}

/** @param {File | undefined} file */
async function openFile(file) {
  if (!file) return;
  try {
    if (file.size > LARGEST_FILE) throw new RangeError();
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    replaceForm({
      ...form,
      source: "file",
      network: { ...form.network, file: text },
      conventions: {},
      ask: "#1",
      boxes: [],
    });
  } catch {
    notice.replaceChildren(say("check.bad file"));
  }
}

async function saveFile() {
  try {
    const text = await call("check.file_text", { form: visibleForm() });
    const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
    element("a", { href, download: "problem.toml" }).click();
  } catch (error) {
    showError(linkNote, error);
  }
}

/** @param {HTMLElement} section */
export function start(section) {
  /** @type {(number: number, key: string) => HTMLElement} */
  const heading = (number, key) =>
    element("h2", {}, element("span", { class: "small" }, `${number} `), say(key));
  const chooser = element("input", { type: "file", accept: ".toml,.txt", hidden: true });
  chooser.onchange = () => openFile(chooser.files?.[0]).then(() => (chooser.value = ""));
  asks.oninput = () => {
    form.ask = asks.value;
    blankShown &&= "another question";
    followNetwork(); // Each question of a file may have its own.
  };
  const answer = element("form", {}, heading(4, "answers.answer"), wording, blank, verdict, steps);
  answer.onsubmit = (event) => {
    event.preventDefault();
    mark();
  };
  const sharing = element(
    "div",
    { class: "sharing" },
    element("button", { onclick: copyLink }, say("check.link")),
    linkNote,
    element("button", { class: "quiet", onclick: () => chooser.click() }, say("check.open")),
    element("button", { class: "quiet", onclick: saveFile }, say("check.save")),
    chooser,
  );
  section.append(
    element(
      "div",
      { class: "columns" },
      element(
        "div",
        { class: "side" },
        element("h1", {}, say("check.title")),
        notice,
        heading(1, "check.network"),
        networkFields,
        networkFault,
        heading(2, "check.course"),
        kindFields,
        conventionFields,
      ),
      element(
        "div",
        { class: "work" },
        heading(3, "check.question"),
        asks,
        argumentFields,
        answer,
        sharing,
      ),
      element("div", { class: "work" }, picture, element("h2", {}, say("check.read as")), given),
    ),
  );
  onLanguage(() => replaceForm(form));
  showAll();
}
