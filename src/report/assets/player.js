// The player: films side by side, on one clock and through one camera.

import { Camera } from "./camera.js";
import { COLOURS, button, clamp, element, labelled, menu, scoreColour, stored } from "./dom.js";
import { isDead, isPresent, loadFilm, placeAt, scoreAt } from "./film.js";
import { SHOT_SECONDS, Stage, gridStep } from "./stage.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const UNKNOWN_COLOUR = "#aab1b9";
const MAX_LEGEND_ENTRIES = 12;
/** Radians per second of the camera that orbits by itself. */
const ORBIT_RATE = 0.2;
/** A pointer that moves less than this many pixels has clicked. */
const CLICK_SLACK = 4;
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };

export class Player {
  camera = new Camera();
  /** @type {Stage[]} */
  stages = [];
  /** @type {import("./stage.js").Focus | undefined} */
  focus = undefined;
  playing = false;
  /** The time of the last frame that was drawn while playing, in milliseconds. */
  lastFrame = 0;

  panes = element("div", { className: "panes" });
  toggle = button("Play", () => this.play(!this.playing));
  scrubber = element("input", { type: "range", name: "time", ariaLabel: "Time", min: "0", step: "any" });
  clock = element("output", { name: "clock", ariaLive: "off" });
  speed = menu(
    "speed",
    SPEEDS.map((speed) => [String(speed), `${speed}×`]),
  );
  view = menu("view", [
    ["above", "2-D"],
    ["orbit", "3-D"],
  ]);
  colouring = menu("colour", []);
  spin = element("input", { type: "checkbox", name: "orbit" });
  legend = element("div", { className: "legend" });

  constructor() {
    const zoom = [button("+", () => this.magnify(1.4)), button("−", () => this.magnify(1 / 1.4))];
    [zoom[0].ariaLabel, zoom[1].ariaLabel] = ["Zoom in", "Zoom out"];
    const reset = button("Fit", () => (this.camera.reset(), this.draw()));
    const options = [
      labelled("Speed", this.speed),
      labelled("View", this.view),
      labelled("Orbit", this.spin),
      labelled("Colour", this.colouring),
    ];
    this.root = element(
      "div",
      { className: "player" },
      this.panes,
      element("div", { className: "transport" }, this.toggle, this.scrubber, this.clock),
      element(
        "div",
        { className: "controls" },
        ...options,
        element("span", { className: "zoom" }, ...zoom, reset),
        this.legend,
      ),
    );
    this.speed.value = "1";
    this.scrubber.oninput = () => this.draw();
    this.view.onchange = this.colouring.onchange = () => this.refresh();
    this.spin.onchange = () => this.wake();
    new ResizeObserver(() => this.draw()).observe(this.panes);
  }

  /** Seconds since the films' start. */
  get time() {
    return this.scrubber.valueAsNumber;
  }

  /** @param {import("./film.js").Film[]} films */
  load(films) {
    this.stages = films.map(
      (film) => new Stage(element("canvas", { tabIndex: 0, ariaLabel: "The crowd" }), film, this.camera),
    );
    this.panes.replaceChildren(...this.stages.map((stage) => this.pane(stage)));
    const lasts = (/** @type {import("./film.js").Film} */ film) =>
      Math.max(film.end, (film.shots.at(-1)?.time ?? 0) + SHOT_SECONDS) - film.start;
    this.scrubber.max = String(Math.max(...films.map(lasts)));
    // The first picture is one in which something is going on.
    this.scrubber.valueAsNumber = Math.min(...films.map((film) => film.end - film.start)) * 0.4;
    const choices = [["team", "team"]];
    if (films.some((film) => film.scores.length > 0)) choices.unshift(["score", "anomaly score"]);
    if (films.some((film) => film.profiles.length > 0)) choices.unshift(["profile", "profile"]);
    this.colouring.replaceChildren(...menu("", choices).children);
    this.colouring.selectedIndex = 0;
    this.view.value = films[0].threeD ? "orbit" : "above";
    this.focus = undefined;
    this.camera.reset();
    this.refresh();
  }

  /** @param {Stage} stage */
  pane(stage) {
    const { canvas, film } = stage;
    let travelled = 0;
    canvas.onpointerdown = (event) => {
      travelled = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      travelled += Math.hypot(event.movementX, event.movementY);
      this.camera.drag(event.movementX, event.movementY);
      this.draw();
    };
    canvas.onclick = (event) => {
      if (travelled > CLICK_SLACK) return;
      const actor = stage.pick(event.offsetX, event.offsetY, film.start + this.time);
      this.focus = actor && { actor, start: 0, end: 0 };
      this.draw();
    };
    canvas.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (arrow) this.camera.drag(arrow[0], arrow[1]);
      else if (event.key === " ") this.play(!this.playing);
      else return;
      event.preventDefault();
      this.draw();
    };
    // The plain wheel is left to scroll the page.
    canvas.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.magnify(Math.exp(-clamp(event.deltaY, -30, 30) / 150));
    };
    const title = film.title ? [element("b", {}, film.title)] : [];
    return element("div", { className: "pane" }, ...title, canvas, element("p", { className: "status" }));
  }

  /** @param {number} factor */
  magnify(factor) {
    this.camera.magnify(factor);
    this.draw();
  }

  /**
   * Stops in the middle of a stretch of one track, and marks it.
   * @param {import("./stage.js").Focus} focus
   */
  show(focus) {
    this.focus = focus;
    this.scrubber.valueAsNumber = (focus.start + focus.end) / 2 - this.stages[0].film.start;
    this.play(false);
    this.draw();
  }

  /** @param {boolean} playing */
  play(playing) {
    if (playing && this.time >= Number(this.scrubber.max) - 1e-6) this.scrubber.valueAsNumber = 0;
    this.playing = playing;
    this.toggle.textContent = playing ? "Pause" : "Play";
    this.wake();
  }

  wake() {
    if (this.lastFrame === 0) {
      this.lastFrame = performance.now();
      requestAnimationFrame(() => this.advance());
    }
  }

  advance() {
    const spins = this.spin.checked && this.camera.orbits;
    if (!(this.playing || spins) || !this.root.isConnected) {
      this.lastFrame = 0;
      return;
    }
    // A tab that was hidden goes on where it stopped.
    const seconds = Math.min(performance.now() - this.lastFrame, 250) / 1000;
    this.lastFrame = performance.now();
    if (spins) this.camera.azimuth += ORBIT_RATE * seconds;
    if (this.playing) {
      this.scrubber.valueAsNumber += seconds * Number(this.speed.value);
      if (this.time >= Number(this.scrubber.max) - 1e-6) this.play(false);
    }
    this.draw();
    requestAnimationFrame(() => this.advance());
  }

  /** The names by which agents are coloured, over all films. */
  names() {
    const byProfile = this.colouring.value === "profile";
    const names = this.stages.flatMap(({ film }) =>
      byProfile ? film.profiles : film.groups.map((group) => group.name),
    );
    // Profiles are dealt at random, and would otherwise change colours from one episode to the next.
    return [...new Set(byProfile ? names.sort() : names)];
  }

  /** Follows the menus. */
  refresh() {
    this.camera.orbits = this.view.value === "orbit";
    /** @type {HTMLElement} */ (this.spin.parentElement).hidden = !this.camera.orbits;
    const key = (/** @type {string} */ background, /** @type {string} */ text) => {
      const swatch = element("i");
      swatch.style.background = background;
      return element("span", {}, swatch, text);
    };
    if (this.colouring.value === "score") {
      const ramp = key(
        `linear-gradient(to right, ${COLOURS.ramp.map(([at]) => `${scoreColour(at)} ${100 * at}%`).join()})`,
        "1",
      );
      ramp.className = "ramp";
      ramp.prepend("0");
      this.legend.replaceChildren(ramp, key(UNKNOWN_COLOUR, "no score"));
    } else {
      const names = this.names().slice(0, MAX_LEGEND_ENTRIES);
      this.legend.replaceChildren(
        ...names.map((name, index) => key(COLOURS.palette[index % COLOURS.palette.length], name)),
      );
    }
    this.wake();
    this.draw();
  }

  /**
   * @param {import("./film.js").Film} film
   * @returns {(actor: import("./film.js").Actor, time: number) => string}
   */
  colours(film) {
    if (this.colouring.value === "score") {
      return (actor, time) => {
        const score = scoreAt(actor, time);
        return score === undefined ? UNKNOWN_COLOUR : scoreColour(score);
      };
    }
    const colours = new Map(this.names().map((name, index) => [name, COLOURS.palette[index % COLOURS.palette.length]]));
    const byProfile = this.colouring.value === "profile";
    return (actor) =>
      colours.get(byProfile ? film.profiles[actor.profile ?? -1] : film.groups[actor.group].name) ?? UNKNOWN_COLOUR;
  }

  draw() {
    // One film shows its own times, as its files have them.
    const start = this.stages.length === 1 ? this.stages[0].film.start : 0;
    this.clock.value = `${(start + this.time).toFixed(1)} s`;
    for (const stage of this.stages) {
      const { film, canvas } = stage;
      const time = film.start + this.time;
      const focus = this.focus && film.actors.includes(this.focus.actor) ? this.focus : undefined;
      stage.draw(time, this.colours(film), focus);
      /** @type {Element} */ (canvas.nextElementSibling).textContent = statusOf(film, time, focus?.actor);
    }
  }
}

/**
 * @param {import("./film.js").Film} film
 * @param {number} time
 * @param {import("./film.js").Actor | undefined} chosen
 */
function statusOf(film, time, chosen) {
  const parts = [`${film.actors.filter((actor) => isPresent(actor, time)).length} in view`];
  if (film.actors.some((actor) => actor.dies))
    parts.push(`${film.actors.filter((actor) => isDead(actor, time)).length} dead`);
  parts.push(`grid ${gridStep(film)} m`);
  if (film.stride > 1) parts.push(`only one track in ${film.stride} is shown`);
  if (chosen && isPresent(chosen, time)) {
    const place = placeAt(chosen, time).slice(0, film.threeD ? 3 : 2);
    parts.push(`agent ${chosen.id} at (${place.map((value) => value.toFixed(1)).join(", ")}) m`);
  }
  return parts.join(" · ");
}

/**
 * Fills an element with a player, and a menu of its shows.
 * @param {HTMLElement} place
 */
export function mountPlayer(place) {
  /** @type {{ label: string, note: string, films: string[] }[]} */
  const shows = stored(place.dataset.shows);
  const [player, note] = [new Player(), element("span", { className: "note" })];
  const choice = menu(
    "show",
    shows.map((show, index) => [String(index), show.label]),
  );
  const load = () => {
    const show = shows[choice.selectedIndex];
    note.textContent = show.note;
    player.load(show.films.map(loadFilm));
  };
  choice.onchange = load;
  place.replaceChildren(
    element("div", { className: "controls" }, ...(shows.length > 1 ? [labelled("Show", choice)] : []), note),
    player.root,
  );
  load();
}
