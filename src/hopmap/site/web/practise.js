// The Practise screen. See practise.py.
import { boxes, showError, showVerdict, working } from "./answers.js";
import { element, printed, recalled, remember } from "./dom.js";
import { call, urgent, whenIdle } from "./python.js";
import { language, onLanguage, say, site, word } from "./words.js";

const DOTS = 5;

/**
 * @typedef {Record<string, string>} Title In each language.
 * @typedef {{title: Title, file: string}} Exercise
 * @typedef {{title: Title, exercises: Exercise[]}} Topic
 * @typedef {{id: string, text: string, terms: string, blank: import("./answers.js").Blank}} Question
 * @typedef {{text: string, title: string, figure: string, given: string, rules: string, questions: Question[]}} Posed
 *
 * @typedef {object} Round One go at an exercise, as the device keeps it.
 * @property {string} [text] The problem, if it has new numbers.
 * @property {Record<string, Posed>} [posed] How that is shown, under its `edition`.
 * @property {string[][]} typed
 * @property {(string[] | null)[]} checked
 * @property {boolean} [isSpent] It has earned its dot, or an answer was shown too soon.
 */

/** @type {Topic[]} */
const topics = site.topics;
const exercises = topics.flatMap((topic) => topic.exercises);
const side = element("div", { class: "side" });
const work = element("div", { class: "work" });
const progress = element("div", { class: "side topics" });
const notice = element("p", { class: "notice", role: "alert" });

let exercise = exercises.find(({ file }) => file === recalled("exercise", "")) ?? exercises[0];
/** @type {Round} */
let round;
/** @type {{for: string, posed: Promise<Posed>} | undefined} New numbers, made ahead of the press. */
let spare;
let turn = 0;

const topicOf = () =>
  /** @type {Topic} */ (topics.find((topic) => topic.exercises.includes(exercise)));
const edition = () => `${site.version} ${language}`;
const save = () => remember(exercise.file, round);
/** @param {Topic} topic */
const dotsKey = (topic) => `dots ${topics.indexOf(topic)} ${topic.title.en}`;

/** @returns {Promise<Posed>} */
async function original() {
  try {
    return (await (await fetch(exercise.file)).json())[language];
  } catch {
    throw new Error(word("not loaded"));
  }
}

/**
 * Show what a job gives, unless the student has moved on by then.
 * @param {() => Promise<[Posed, Round]>} job
 */
async function present(job) {
  const own = ++turn;
  try {
    const [posed, next] = await job();
    if (own !== turn) return;
    round = next;
    save();
    notice.replaceChildren();
    show(posed);
  } catch (error) {
    if (own !== turn) return;
    showError(notice, error);
    if (!notice.isConnected) side.append(notice);
  }
}

/** @param {Exercise} wanted */
function resume(wanted) {
  exercise = wanted;
  remember("exercise", exercise.file);
  return present(async () => {
    /** @type {Round} */
    const kept = recalled(exercise.file, { typed: [], checked: [] });
    if (!kept.text) return [await original(), kept];
    const posed = kept.posed?.[edition()] ?? (await call("practise.pose", { text: kept.text }));
    return [posed, kept];
  });
}

function spareNumbers() {
  const wanted = `${language} ${exercise.file}`;
  if (spare?.for !== wanted) {
    const seed = crypto.getRandomValues(new Uint32Array(1))[0];
    spare = {
      for: wanted,
      posed: original().then(({ text }) =>
        call("practise.vary", { text, seed }, { isQuiet: true }),
      ),
    };
    spare.posed.catch(() => (spare = undefined));
  }
  return spare.posed;
}

async function newNumbers() {
  await present(async () => {
    const posed = await urgent(spareNumbers());
    spare = undefined;
    return [posed, { text: posed.text, posed: { [edition()]: posed }, typed: [], checked: [] }];
  });
  side.querySelector("button")?.focus();
}

/** @param {Exercise} wanted */
async function goTo(wanted) {
  await resume(wanted);
  scrollTo(0, 0);
  side.querySelector("h1")?.focus();
}

/** @param {Posed} posed */
function show(posed) {
  const topic = topicOf();
  const place = `${topic.exercises.indexOf(exercise) + 1}/${topic.exercises.length}`;
  const heading = element(
    "div",
    {},
    element(
      "div",
      { class: "small" },
      topic.exercises.length > 1 ? `${topic.title[language]} · ${place}` : "",
    ),
    element("h1", { tabindex: -1 }, posed.title || exercise.title[language]),
  );
  side.replaceChildren(
    element(
      "div",
      { class: "row apart" },
      heading,
      element("button", { onclick: newNumbers }, "↻ ", say("practise.new numbers")),
    ),
    notice,
    printed(posed.figure),
    element("div", { class: "hopmap" }, printed(posed.given)),
    element("div", { class: "hopmap small" }, printed(posed.rules)),
  );
  showQuestions(posed);
  showProgress();
  whenIdle(() => spareNumbers());
}

/** @param {Posed} posed */
function showQuestions({ text, questions, given }) {
  const own = round;
  const ownTurn = turn;
  const regions = questions.map(() => element("div", { class: "verdict", role: "status" }));
  /** @param {number} index */
  const isRight = (index) => ["correct", "rounded"].includes(regions[index].dataset.verdict ?? "");

  /** @param {HTMLElement} [asking] Where an error goes. */
  async function mark(asking) {
    const answers = questions.map((_, index) => own.checked[index] ?? null);
    try {
      const verdicts = await call("practise.mark", { text, answers }, { isQuiet: !asking });
      if (ownTurn !== turn) return;
      regions.forEach((region, index) => {
        if ((own.checked[index] ?? null) === answers[index]) showVerdict(region, verdicts[index]);
      });
    } catch (error) {
      own.checked = own.checked.map((each, index) => (regions[index] === asking ? null : each));
      if (asking) showError(asking, error);
    }
    if (!own.isSpent && questions.every((_, index) => isRight(index))) {
      own.isSpent = true;
      remember(dotsKey(topicOf()), recalled(dotsKey(topicOf()), 0) + 1);
      showProgress();
    }
    save();
  }

  const workings = questions.map((_, index) =>
    working(
      () => call("practise.working", { text, index }),
      () => {
        own.isSpent ||= !isRight(index);
        save();
      },
    ),
  );

  const forms = questions.map((question, index) => {
    const typed = (own.typed[index] ??= []);
    function edited() {
      own.checked[index] = null;
      showVerdict(regions[index], null);
      save();
    }
    /** @param {Event} event */
    function submit(event) {
      event.preventDefault();
      own.checked[index] = [...typed];
      mark(regions[index]);
    }
    return element(
      "form",
      { class: "question", onsubmit: submit },
      element("h2", {}, question.id),
      element(
        "div",
        {},
        element("div", { class: "hopmap" }, printed(question.text)),
        element("div", { class: "hopmap small" }, printed(question.terms)),
        element(
          "div",
          { class: "answering" },
          boxes(question.blank, typed, edited),
          element("button", { class: "primary" }, say("answers.check")),
        ),
        regions[index],
        workings[index].element,
      ),
    );
  });

  const next = exercises[(exercises.indexOf(exercise) + 1) % exercises.length];
  work.replaceChildren(
    element("div", { class: "pinned hopmap", "aria-hidden": "true" }, printed(given)),
    ...forms,
    element(
      "div",
      { class: "row apart" },
      element(
        "button",
        { class: "quiet", onclick: () => workings.forEach((each) => each.revealAll()) },
        say("practise.solution"),
      ),
      element(
        "button",
        { class: "quiet", hidden: next === exercise, onclick: () => goTo(next) },
        say("practise.next"),
        " →",
      ),
    ),
  );
  mark(); // It restores the verdicts, and has Python read the problem before the first answer.
}

function showProgress() {
  const rows = topics.map((topic) => {
    const count = Math.min(recalled(dotsKey(topic), 0), DOTS);
    const label = `${word("practise.solved")}: ${count}/${DOTS}`;
    return element(
      "button",
      {
        class: "quiet row apart",
        "aria-current": topic === topicOf() && "true",
        onclick: () => goTo(topic.exercises[0]),
      },
      topic.title[language],
      element(
        "span",
        { class: "dots", role: "img", "aria-label": label, title: label },
        "●".repeat(count) + "○".repeat(DOTS - count),
      ),
    );
  });
  progress.replaceChildren(element("div", { class: "small" }, say("practise.topics")), ...rows);
}

/** @param {HTMLElement} section */
export async function start(section) {
  section.append(
    element("div", { class: "columns" }, element("div", { class: "beside" }, side, progress), work),
  );
  onLanguage(() => resume(exercise));
  await resume(exercise);
}
