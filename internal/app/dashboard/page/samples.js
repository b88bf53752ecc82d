// The charts of a job's latest rows.

import { drawDensity, drawHistogram, drawLines } from "./charts.js";
import { bar, counted, find, make, part, percent, rounded, say, short, showImage, whole } from "./dom.js";

/** @import {Grid, Measurement, Samples, Verdict} from "./api.js" */

/** @param {Samples} samples */
export function showSamples({ rows, density, histograms, sheet, distances, verdict }) {
  part("samples").hidden = false;
  part("density").hidden = !density;
  part("shades").hidden = !density?.y;
  part("sheet").hidden = !sheet;
  part("columns").hidden = !histograms;
  part("distance").hidden = !distances;

  const missed = density?.missed ? `; not drawn: ${undrawn(density, rows)}` : "";
  say("shown", rows > 0 ? `${counted(rows, sheet ? "image" : "row")}${missed}` : "No rows are stored at present");
  if (sheet) showImage(find("sheet", HTMLImageElement), sheet);
  if (density) showDensity(density);
  if (histograms) showHistograms(histograms, rows);
  if (distances) showDistances(distances);
  if (verdict) showVerdict(verdict);
}

/** @param {Verdict} verdict */
function showVerdict({ grade, sentence, rows }) {
  part("verdict").className = grade;
  part("verdict").textContent = `${sentence} Judged on ${counted(rows, "row")}.`;
}

/**
 * Says which of a grid's rows are not in its chart.
 * @param {Grid} grid
 * @param {number} rows
 */
function undrawn({ missed, blank }, rows) {
  return [blank && `${percent(blank / rows)} blank`, missed > blank && `${percent((missed - blank) / rows)} off the axes`].filter(Boolean).join(", ");
}

/** @param {Grid} grid */
function showDensity({ x, y, counts }) {
  const canvas = find("density", HTMLCanvasElement);
  const most = Math.max(1, ...counts);
  if (y) drawDensity(canvas, x, y, counts);
  else drawHistogram(canvas, x, counts);
  part("marks").replaceChildren(...[0, Math.round(most / 4), most].map((count) => make("span", "", short(count))));
}

/**
 * @param {Grid[]} histograms
 * @param {number} rows
 */
function showHistograms(histograms, rows) {
  const holder = part("histograms");
  if (holder.children.length !== histograms.length) {
    holder.replaceChildren(...histograms.map(() => make("figure", "", make("figcaption", ""), make("canvas", ""))));
  }
  holder.querySelectorAll("canvas").forEach((canvas, i) => {
    const { x, counts, blank } = histograms[i];
    const blanks = blank > 0 ? [bar(blank / rows)] : [];
    canvas.previousElementSibling?.replaceChildren(make("b", "", x.whole), make("span", "note", undrawn(histograms[i], rows)), ...blanks);
    canvas.role = "img";
    canvas.ariaLabel = `Histogram of ${x.whole}`;
    canvas.title = x.levels ? x.ticks.map((tick, bin) => `${tick.whole}: ${whole(counts[bin])}`).join("\n") : "";
    canvas.style.height = x.levels ? `${40 + x.bins * (x.bins > 6 ? 14 : 20)}px` : "";
    drawHistogram(canvas, { ...x, name: "" }, counts);
  });
}

/** @param {Measurement[]} history */
function showDistances(history) {
  const first = history.map((m) => m.w2);
  const second = history.map((m) => m.floor);
  /** @param {number[]} values */
  const mean = (values) => rounded(values.reduce((sum, value) => sum + value) / values.length);
  part("w2").textContent = mean(first);
  part("floor").textContent = mean(second);
  part("measured").textContent = `mean of ${counted(history.length, "sample")} of ${whole(history[0].rows)} rows`;
  drawLines(find("distances", HTMLCanvasElement), { second, first });
}
