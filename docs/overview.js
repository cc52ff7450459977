// Makes overview.png, from built-in scenarios alone:
//   cargo build --release && npm ci && EVOCROWD_BIN=target/release/evocrowd node docs/overview.js

import { fileURLToPath } from "node:url";
import { Sandbox, launch, seek } from "../tests/pages/support.js";

const [WIDTH, HEIGHT] = [400, 330];
const box = new Sandbox();
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1300, height: 800 } });

/** One moment of a page's player. */
async function still(file, { seconds, view, zooms = 0 }) {
  await page.goto(box.url(file));
  await page.selectOption("[name=view]", view);
  const canvas = page.locator("canvas").first();
  await canvas.evaluate((canvas, size) => Object.assign(canvas.style, size), {
    width: `${WIDTH}px`,
    height: `${HEIGHT}px`,
  });
  for (let step = 0; step < zooms; step++) await page.getByRole("button", { name: "Zoom in" }).click();
  await seek(page, seconds);
  return `<img class="still" src="${await canvas.evaluate((canvas) => canvas.toDataURL())}">`;
}

try {
  box.write(
    "bridge.toml",
    'scenarios = ["car-bridge"]\nalgorithms = ["cne", "cmaes", "neat", "esp"]\nruns = 5\nevaluations = 4000',
  );
  box.run("run", "bridge.toml", "--out", "bridge");
  box.run("simulate", "ship-field", "--controller", "orca", "--out", "ships.html");
  box.run("simulate", "escape", "--controller", "self-conscious", "--out", "escape.html");
  for (const model of ["orca", "social-force"])
    box.run("simulate", "bottleneck", "--controller", model, "--out", `${model}.sqlite`);
  box.run("detect", "orca.sqlite", "--reference", "social-force.sqlite", "--out", "found");

  const tiles = [
    ["Compare four algorithms, five runs each", box.read("bridge/plots/curves-car-bridge.svg")],
    ["Read the network that evolved", box.read("bridge/plots/network-car-bridge-neat.svg")],
    [
      "Play a crowd: ORCA ships in an asteroid field",
      await still("ships.html", { seconds: 5, view: "orbit", zooms: 2 }),
    ],
    ["Find odd motion: ORCA against a synthetic reference", box.read("found/plots/outliers-heatmap.svg")],
    ["Browse its segments, and click one to see its track", box.read("found/plots/outliers-pca.svg")],
    ["Give people profiles, and watch them escape", await still("escape.html", { seconds: 16, view: "orbit" })],
  ];
  await page.goto("about:blank");
  await page.setContent(`<style>
      body { display: grid; grid-template-columns: repeat(3, ${WIDTH}px); gap: 22px 28px; width: max-content; margin: 0; padding: 20px; }
      p { margin: 0 0 10px; padding-bottom: 6px; border-bottom: 1px solid #d9dde2; color: #22262b; font: bold 15px Helvetica, Arial, sans-serif; }
      div > svg, img { display: block; width: ${WIDTH}px; height: ${HEIGHT}px; }
      .still { border-radius: 6px; background: #f7f8fa; }
    </style>${tiles.map(([title, picture]) => `<div><p>${title}</p>${picture}</div>`).join("")}`);
  await page.locator("body").screenshot({ path: fileURLToPath(new URL("overview.png", import.meta.url)) });
} finally {
  await browser.close();
  box.remove();
}
