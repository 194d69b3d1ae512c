// Making elements of HTML and SVG.

/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} Made
 * @param {Made} made
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function furnished(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.slice(2), value);
    else if (value === true) made.setAttribute(name, "");
    else if (value !== false && value !== undefined) made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/**
 * An element. Attributes named `on...` are listeners, and strings among the children stay text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  return furnished(document.createElement(tag), attributes, children);
}

/**
 * As `element`, in SVG.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function shape(tag, attributes = {}, ...children) {
  return furnished(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/**
 * The nodes of HTML that Python printed. It has escaped whatever users wrote.
 * @param {string} html
 */
export function printed(html) {
  const template = element("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * Texts in one place, which is as large as the largest, so that nothing moves when `show` picks another.
 * @param {(Node | string)[]} texts
 */
export function alternatives(texts) {
  const items = texts.map((text) => element("span", {}, text));
  /** @param {number} shown */
  const show = (shown) =>
    items.forEach((item, at) => (item.style.visibility = at === shown ? "" : "hidden"));
  for (const item of items) item.style.gridArea = "1 / 1";
  show(0);
  return { root: element("span", { style: "display: inline-grid" }, ...items), show };
}
