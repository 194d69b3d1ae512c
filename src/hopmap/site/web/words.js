// The page's language. Python translated every word when the site was built.
import { element, recalled, remember } from "./dom.js";

export const site = await (await fetch("site.json")).json();

const preferred = [
  recalled("language", ""),
  site.language,
  ...navigator.languages.map((tag) => tag.split("-")[0]),
];
/** @type {string} */
export let language = preferred.find((code) => Object.hasOwn(site.words, code)) ?? "en";

/** @type {(() => unknown)[]} */
const listeners = [];

/**
 * @param {string} key
 * @returns {string}
 */
export const word = (key) => site.words[language][key];

/**
 * A word that follows the language, as does the `aria-label` of an element with a `data-label`.
 * @param {string} key
 */
export const say = (key) => element("span", { "data-word": key }, word(key));

/**
 * The attributes of an element whose name, for those who cannot see it, is a word.
 * @param {string} key
 */
export const labelled = (key) => ({ "data-label": key, "aria-label": word(key) });

/** @param {() => unknown} listener */
export function onLanguage(listener) {
  listeners.push(listener);
}

export function showWords() {
  document.documentElement.lang = language;
  for (const each of document.querySelectorAll("[data-word]")) {
    each.textContent = word(each.getAttribute("data-word") ?? "");
  }
  for (const each of document.querySelectorAll("[data-label]")) {
    each.setAttribute("aria-label", word(each.getAttribute("data-label") ?? ""));
  }
}

/** @param {string} code */
export function setLanguage(code) {
  language = code;
  remember("language", code);
  showWords();
  for (const listener of listeners) listener();
}
