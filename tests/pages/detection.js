import assert from "node:assert/strict";
import { test } from "node:test";
import { assertShows, picture, shownTable, visit } from "./support.js";

/** Checks the segment that a finder describes against its row of `segments`, and returns that row. */
export async function assertChosen(finder, segments) {
  const [, id, start, score] = (await finder.locator(".details p").textContent()).match(
    /^Agent (.*), (\S+) to \S+ s: score ([\d.]+)/,
  );
  const segment = segments.find((row) => row.id === id && Math.abs(row.start_s - start) < 0.01);
  assert.ok(Math.abs(score - segment.score) < 6e-4, `the score is ${segment.score}, not ${score}`);
  assertShows(await finder.locator(".details td").nth(1).textContent(), segment["speed.mean"]);
  assert.ok((await finder.locator(".status").textContent()).includes(`agent ${id} at`));
  return segment;
}

export default function (browser, box) {
  test("the report shows the segments of the CSV files, and a click on a point shows its track", async () => {
    const answer = box.run(
      "detect",
      "runners.csv",
      "--reference",
      "calm.csv",
      "--geometry",
      "hall.wkt",
      "--out",
      "found",
    );
    await visit(browser, box.url("found/report.html"), async (page) => {
      const rates = await shownTable(page, "rates");
      for (const [at, [name, file]] of [
        ["outliers", "segments"],
        ["missing", "reference_segments"],
      ].entries()) {
        const [segments, finder] = [box.csv(`found/${file}.csv`), page.locator(".finder").nth(at)];
        const flagged = segments.filter((row) => row.outlier === "1").length;
        assertShows(rates[at].value[0], flagged / segments.length);
        assertShows(rates[at].floor[0], answer.floor[rates[at].rate[0]]);
        assert.equal(await finder.locator(".points circle").count(), segments.length);
        assert.equal(await finder.locator(".points circle[stroke]").count(), flagged);

        const bars = page.locator(`[data-name=${name}-histogram] svg svg rect`);
        const heights = await bars.evaluateAll((bars) => bars.map((bar) => bar.height.baseVal.value));
        const highest = segments.filter((row) => row.score >= 0.95 - 1e-9).length / segments.length;
        assert.ok(Math.abs(heights.at(-1) / heights.reduce((a, b) => a + b) - highest) < 0.002);

        const before = await picture(finder);
        const places = await finder
          .locator(".points circle")
          .evaluateAll((points) => points.map((point) => point.cy.baseVal.value));
        await finder
          .locator(".points circle")
          .nth(places.indexOf(Math.max(...places)))
          .click({ force: true });
        const lowest = Math.min(...segments.map((row) => row.pc2));
        const range = Math.max(...segments.map((row) => row.pc2)) - lowest;
        assert.ok((await assertChosen(finder, segments)).pc2 - lowest < 0.01 * range);
        await finder.getByRole("button", { name: "Less odd" }).click();
        await assertChosen(finder, segments);
        assert.notEqual(await picture(finder), before);
      }
      await page.locator("[data-name=agents-outliers]").getByRole("button", { name: "bo" }).click();
      assert.equal((await assertChosen(page.locator(".finder").first(), box.csv("found/segments.csv"))).id, "bo");
      const colours = await page
        .locator("[data-name=outliers-heatmap] svg svg rect")
        .evaluateAll((cells) => cells.map((cell) => cell.getAttribute("fill")));
      const isRed = (colour) => colour.slice(1, 3) > colour.slice(5, 7);
      assert.ok(colours.some(isRed) && !colours.every(isRed));
    });
  });
}
