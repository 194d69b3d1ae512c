// The form of the Check screen, and the link that holds it.

/**
 * Everything as it was typed or chosen.
 * @typedef {object} Form
 * @property {string} source The field that gives the network, such as "weights" or "file".
 * @property {Record<string, string>} network
 * @property {Record<string, string>} conventions
 * @property {string} ask
 * @property {Record<string, string>} arguments
 * @property {string[]} boxes
 */

/** @param {unknown} value */
const holdsTexts = (value) =>
  typeof value === "object" &&
  value !== null &&
  Object.values(value).every((x) => typeof x === "string");

/**
 * @param {any} form
 * @returns {form is Form}
 */
export function isForm(form) {
  const parts = [
    [form?.source, form?.ask],
    form?.network,
    form?.conventions,
    form?.arguments,
    form?.boxes,
  ];
  return parts.every(holdsTexts) && Array.isArray(form.boxes);
}

/** @param {Form} form */
export function linkOf(form) {
  const bytes = new TextEncoder().encode(JSON.stringify(form));
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * The form in a link, unless the link is damaged.
 * @param {string} link
 */
export function formOf(link) {
  try {
    const bytes = Uint8Array.from(atob(link.replaceAll("-", "+").replaceAll("_", "/")), (x) =>
      x.charCodeAt(0),
    );
    const form = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    return isForm(form) ? form : undefined;
  } catch {
    return undefined;
  }
}
