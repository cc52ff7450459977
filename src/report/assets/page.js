// Brings a page to life. All but the player reads without this.

import { button, download } from "./dom.js";
import { mountFinder } from "./finder.js";
import { mountMap } from "./map.js";
import { mountPlayer } from "./player.js";

/** @param {ParentNode} root */
export function mount(root) {
  const all = (/** @type {string} */ selector) =>
    /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector));
  for (const plot of all(".plot")) {
    const save = button("SVG", () => {
      const picture = /** @type {Element} */ (plot.querySelector("svg")?.cloneNode(true));
      picture.querySelector(".marker")?.remove();
      download(`${plot.dataset.name}.svg`, new XMLSerializer().serializeToString(picture));
    });
    plot.append(Object.assign(save, { className: "link file", title: "Save this plot" }));
  }
  all("[data-shows]").forEach(mountPlayer);
  all(".finder").forEach(mountFinder);
  all("[data-map]").forEach(mountMap);
}

mount(document);
