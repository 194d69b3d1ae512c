// Calls to Python, which runs in a worker, one job at a time. See browser.py.
import { byId, element } from "./dom.js";
import { language, say, word } from "./words.js";

const PATIENCE_MS = 700;
const IDLE_MS = 1000;

/** @typedef {{name: string, request: string, isQuiet: boolean, resolve: (value: any) => void, reject: (error: Error) => void}} Job */

/** @type {Job[]} The first is running, once Python has started. */
const jobs = [];
/** @type {Worker | undefined} */
let worker;
let isStarted = false;
let timer = 0;
let idleTimer = 0;
let waiters = 0;
/** @type {(() => unknown) | undefined} */
let idleJob;
/** @type {Map<string, object>} */
const newest = new Map();

/** Start Python, if it is not running. */
export function start() {
  if (worker) return;
  worker = new Worker("worker.js", { type: "module" });
  worker.onerror = () => stop(jobs.length, "not loaded");
  worker.onmessage = ({ data }) => {
    if (data.fault) return stop(isStarted ? 1 : jobs.length, data.fault);
    if (data.started) {
      isStarted = true;
      document.documentElement.dataset.python = "started";
      // Only now, so that fetching the rest of the site does not slow the start.
      navigator.serviceWorker?.register("offline.js").catch(console.warn);
    } else if ("error" in data) jobs.shift()?.reject(new Error(data.error));
    else jobs.shift()?.resolve(data.value);
    runNext();
  };
}

/**
 * End Python and the first jobs. Only ending the worker can interrupt it on a plain web server.
 * @param {number} count
 * @param {string} reason The key of a word.
 */
function stop(count, reason) {
  worker?.terminate();
  worker = undefined;
  isStarted = false;
  for (const job of jobs.splice(0, count)) job.reject(new Error(word(reason)));
  if (jobs.length || reason === "cancelled") start();
  runNext();
}

function runNext() {
  clearTimeout(timer);
  timer = 0;
  byId("status").replaceChildren();
  if (isStarted && jobs.length) worker?.postMessage(jobs[0].request);
  awaitPatience();
  if (!jobs.length && idleJob) whenIdle(idleJob);
}

/**
 * Run a job once Python has had nothing to do for a while. It replaces any that is waiting.
 * @param {() => unknown} job
 */
export function whenIdle(job) {
  idleJob = job;
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => {
    if (jobs.length) return;
    idleJob = undefined;
    job();
  }, IDLE_MS);
}

/**
 * Wait for a quiet job after all, with the status and the way to cancel it.
 * @template Value
 * @param {Promise<Value>} result
 */
export function urgent(result) {
  waiters++;
  awaitPatience();
  return result.finally(() => waiters--);
}

function awaitPatience() {
  if (jobs.some((job) => waiters || !job.isQuiet)) timer ||= setTimeout(showStatus, PATIENCE_MS);
}

function showStatus() {
  const cancel = element("button", { onclick: () => stop(1, "cancelled") }, say("cancel"));
  byId("status").replaceChildren(...(isStarted ? [say("working"), cancel] : [say("starting")]));
}

/**
 * The value of a served function. If there is none, the error's message is for the user.
 * @param {string} name Such as "practise.mark".
 * @param {Record<string, unknown>} values
 * @param {{isQuiet?: boolean}} options Nobody waits for a quiet job, so it shows no status.
 * @returns {Promise<any>}
 */
export function call(name, values = {}, { isQuiet = false } = {}) {
  start();
  return new Promise((resolve, reject) => {
    const count = jobs.push({
      name,
      request: JSON.stringify([name, language, values]),
      isQuiet,
      resolve,
      reject,
    });
    if (count === 1) runNext();
    else awaitPatience();
  });
}

/**
 * As `call`, for what follows every edit: a call that a newer one overtakes never settles.
 * @param {string} name
 * @param {Record<string, unknown>} values
 * @param {{isQuiet?: boolean}} options
 * @returns {Promise<any>}
 */
export function callLatest(name, values = {}, options = {}) {
  const waiting = jobs.findIndex((job, place) => place > 0 && job.name === name);
  if (waiting > 0) jobs.splice(waiting, 1);
  const own = call(name, values, options);
  newest.set(name, own);
  return new Promise((resolve, reject) => {
    own.then(
      (value) => newest.get(name) === own && resolve(value),
      (error) => newest.get(name) === own && reject(error),
    );
  });
}
