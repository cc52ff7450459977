// The explorer's form. Each change asks the server for new views, which are those of a detection's report.

import { button, download, element, labelled, menu, stored } from "../report/assets/dom.js";
import { mount } from "../report/assets/page.js";

/**
 * What `choice.rs` reads.
 * @typedef {object} Choice
 * @property {string} method
 * @property {string[]} metrics
 * @property {number} segment
 * @property {boolean} whole_tracks
 * @property {number} alpha
 * @property {number | null} k
 * @property {number} max_dyads
 * @property {string} direction
 */

/** @type {{ choice: Choice, measures: string[], operators: string[], hasReference: boolean, hasWalls: boolean }} */
const setup = stored("setup");

/**
 * @param {string} name
 * @param {number | null} value
 * @param {Partial<HTMLInputElement>} limits
 */
function numberField(name, value, limits) {
  return element("input", { type: "number", name, value: String(value ?? ""), required: true, step: "any", ...limits });
}

const fields = {
  method: menu("method", [
    ["klpe", "k-LPE"],
    ["knn", "k-NN"],
    ["svm", "one-class SVM"],
    ["pda", "Pareto depth"],
  ]),
  direction: menu("direction", [
    ["outliers", "outliers of the tracks"],
    ["missing", "missing from the tracks"],
  ]),
  segment: numberField("segment", setup.choice.segment, { min: "0" }),
  wholeTracks: element("input", { type: "checkbox", name: "whole_tracks", checked: setup.choice.whole_tracks }),
  alpha: numberField("alpha", setup.choice.alpha, { min: "0", max: "0.5" }),
  k: numberField("k", setup.choice.k, { min: "1", step: "1", required: false, placeholder: "auto" }),
  dyads: numberField("max_dyads", setup.choice.max_dyads, { min: "100", step: "1" }),
};
fields.method.value = setup.choice.method;

/** The ticked metrics, in the order in which they were chosen. */
const ticked = new Set(setup.choice.metrics);

function metricGrid() {
  const box = (/** @type {string} */ metric) => {
    const input = element("input", { type: "checkbox", name: metric, ariaLabel: metric, checked: ticked.has(metric) });
    input.oninput = () => (input.checked ? ticked.add(metric) : ticked.delete(metric));
    return element("td", {}, input);
  };
  const measures = setup.measures.filter((measure) => setup.hasWalls || measure !== "wall_distance");
  const rows = measures.map((measure) => {
    const boxes = setup.operators.map((operator) => box(`${measure}.${operator}`));
    return element("tr", {}, element("th", { scope: "row" }, measure.replaceAll("_", " ")), ...boxes);
  });
  const titles = setup.operators.map((operator) => element("th", { scope: "col" }, operator));
  return element("table", { className: "metrics" }, element("tr", {}, element("td"), ...titles), ...rows);
}

const exported = element("pre", { id: "exported" });
const saveTable = button("Save detector.toml", () => download("detector.toml", exported.textContent ?? ""));
const form = element(
  "form",
  { className: "settings" },
  element(
    "div",
    { className: "controls" },
    labelled("Method", fields.method),
    labelled("Direction", fields.direction),
    labelled("Threshold, as alpha", fields.alpha),
    labelled("Segment (s)", fields.segment),
    labelled("Whole tracks", fields.wholeTracks),
    labelled("k", fields.k),
    labelled("Dyads", fields.dyads),
  ),
  element(
    "div",
    { className: "sheets" },
    element("details", {}, element("summary", {}, "Metrics"), metricGrid()),
    element("details", {}, element("summary", {}, "Export for an experiment"), exported, element("p", {}, saveTable)),
  ),
);
const complaint = element("p", { className: "notice error", role: "alert", hidden: true });
const [verdictPlace, viewsPlace] = [element("div", { id: "summary" }), element("div", { id: "views" })];
const answerPlace = element("div", { className: "answer" }, verdictPlace, viewsPlace);

/** Hides what the chosen method does not use. */
function showFields() {
  const method = fields.method.value;
  /** @type {[HTMLElement, boolean][]} */
  const uses = [
    [fields.direction, setup.hasReference],
    [fields.k, method !== "svm"],
    [fields.dyads, method === "pda"],
  ];
  for (const [field, used] of uses) /** @type {HTMLElement} */ (field.parentElement).hidden = !used;
  fields.segment.disabled = fields.wholeTracks.checked;
}

/** The form, as the body of a request. A field that is not in use has the value that the explorer began with. */
function chosenSettings() {
  const inUse = (/** @type {HTMLInputElement} */ field) => !field.disabled && !field.parentElement?.hidden;
  /** @type {Choice} */
  const choice = {
    method: fields.method.value,
    metrics: [...ticked],
    segment: inUse(fields.segment) ? fields.segment.valueAsNumber : setup.choice.segment,
    whole_tracks: fields.wholeTracks.checked,
    alpha: fields.alpha.valueAsNumber,
    k: inUse(fields.k) && fields.k.value !== "" ? fields.k.valueAsNumber : null,
    max_dyads: inUse(fields.dyads) ? fields.dyads.valueAsNumber : setup.choice.max_dyads,
    direction: fields.direction.value,
  };
  return JSON.stringify(choice);
}

/** The settings that were last confirmed, which leaves out a number that is still being typed. */
let wanted = "";
/** The settings of the views on the page. */
let shown = "";

/** @param {string} message Empty when all is well. */
function complain(message) {
  complaint.textContent = message;
  complaint.hidden = message === "";
  saveTable.disabled = message !== "";
  answerPlace.classList.toggle("stale", message !== "");
}

/**
 * Makes a function that asks a route about some settings. Only one request is under way at a time, and an answer
 * for settings that have changed since is dropped.
 * @param {string} route
 * @param {() => string} settings Empty when there is nothing to ask.
 * @param {(answer: any) => void} use
 */
function asker(route, settings, use) {
  let waiting = false;
  return async function ask() {
    const body = settings();
    if (waiting || body === "") return;
    waiting = true;
    const answer = await post(route, body);
    waiting = false;
    if (body === settings()) use(answer);
    else await ask();
  };
}

/**
 * @param {string} route
 * @param {string} body
 */
async function post(route, body) {
  try {
    const response = await fetch(route, { method: "POST", body });
    return response.ok
      ? await response.json()
      : { error: "This is too much. Choose fewer metrics or smaller numbers." };
  } catch {
    return { error: "The explorer has ended. Start it again, and open the address that it prints." };
  }
}

// The markup in an answer is the server's own, in which every name is escaped.
const askForFloor = asker(
  "/summary",
  () => shown,
  (answer) => {
    if (answer.summary) verdictPlace.innerHTML = answer.summary;
  },
);

const askForViews = asker(
  "/views",
  () => wanted,
  (answer) => {
    answerPlace.ariaBusy = "false";
    complain(answer.error ?? "");
    if (answer.error) return;
    shown = wanted;
    verdictPlace.innerHTML = answer.summary;
    viewsPlace.innerHTML = answer.views;
    exported.textContent = answer.table;
    mount(viewsPlace);
    if (!answer.hasFloor) askForFloor();
  },
);

function followForm() {
  showFields();
  const wrong = Object.values(fields).find((field) => !field.parentElement?.hidden && !field.checkValidity());
  wanted = wrong ? "" : chosenSettings();
  answerPlace.ariaBusy = String(!wrong);
  if (wrong) complain(`${wrong.previousElementSibling?.textContent}: ${wrong.validationMessage}`);
  else askForViews();
}

form.onchange = followForm;
form.onsubmit = (event) => event.preventDefault();
document.getElementById("explorer")?.replaceChildren(form, complaint, answerPlace);
followForm();
