// Small helpers for the page. Text only ever becomes text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} name
 * @param {Partial<HTMLElementTagNameMap[K]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/**
 * A menu of values and their labels.
 * @param {string} name
 * @param {string[][]} choices
 */
export function menu(name, choices) {
  return element("select", { name }, ...choices.map(([value, label]) => element("option", { value }, label)));
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 */
export function labelled(text, control) {
  return element("label", {}, element("span", {}, text), control);
}

/**
 * @param {string} text
 * @param {() => void} onclick
 */
export function button(text, onclick) {
  return element("button", { type: "button", onclick }, text);
}

/**
 * The data that the page holds under an id.
 * @param {string | undefined} id
 * @returns {any}
 */
export function stored(id) {
  return JSON.parse(document.getElementById(id ?? "")?.textContent ?? "null");
}

/**
 * @param {string} name
 * @param {string} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}

/** @type {{ palette: string[], ramp: [number, number[]][] }} */
export const COLOURS = stored("colours");

/**
 * The colour of an anomaly score, as in the plots.
 * @param {number} score
 */
export function scoreColour(score) {
  const above = Math.max(
    1,
    COLOURS.ramp.findIndex(([stop]) => stop >= Math.min(score, 1)),
  );
  const [[from, low], [to, high]] = COLOURS.ramp.slice(above - 1, above + 1);
  const share = (score - from) / (to - from);
  return `rgb(${low.map((value, at) => Math.round(value + share * (high[at] - value))).join(" ")})`;
}
