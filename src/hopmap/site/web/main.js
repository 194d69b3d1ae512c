// The frame: tabs and languages. An address is #screen or #screen/link.
//
// A screen is a script of its name, with a stylesheet. The script exports `start(section)`, which
// is called once, and may export `open(link)`, which is called with each link to it.
import { addStylesheet, byId, element } from "./dom.js";
import { start as startPython } from "./python.js";
import { language, say, setLanguage, showWords, site } from "./words.js";

const SCREENS = ["practise", "check", "memory", "explore"];

/** @type {Map<string, Promise<{open?: (link: string) => unknown} | undefined>>} */
const started = new Map();

/** @param {string} name */
async function startScreen(name) {
  const section = byId(`${name}-screen`);
  try {
    const [screen] = await Promise.all([import(`./${name}.js`), addStylesheet(`${name}.css`)]);
    await screen.start(section);
    return screen;
  } catch (error) {
    console.error(error);
    section.replaceChildren(element("p", { class: "notice", role: "alert" }, say("not loaded")));
  }
}

async function followAddress() {
  const [wanted, ...link] = location.hash.slice(1).split("/");
  const name = SCREENS.includes(wanted) ? wanted : SCREENS[0];
  for (const each of SCREENS) byId(`${each}-screen`).hidden = each !== name;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#${name}` ? "page" : null;
  }
  if (!started.has(name)) started.set(name, startScreen(name));
  const screen = await started.get(name);
  if (link.length) screen?.open?.(link.join("/"));
}

const languages = /** @type {HTMLSelectElement} */ (byId("language"));
for (const [code, words] of Object.entries(site.words)) {
  languages.append(
    element("option", { value: code, lang: code, selected: code === language }, words["own name"]),
  );
}
languages.onchange = () => setLanguage(languages.value);
byId("unstarted").remove();
showWords();
addEventListener("hashchange", followAddress);
followAddress();
startPython();
