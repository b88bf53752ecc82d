// The charts of a job's latest rows.

import { drawGrid, drawLines } from "./charts.js";
import { counted, find, make, part, rounded, showImage, whole } from "./dom.js";

/** @import {Grid, Measurement, Samples, Verdict} from "./api.js" */

/** @param {Samples} samples */
export function showSamples({ rows, density, histograms, sheet, distances, verdict }) {
  part("samples").hidden = false;
  part("density").hidden = !density;
  part("sheet").hidden = !sheet;
  part("columns").hidden = !histograms;
  part("distance").hidden = !distances;

  const missed = density?.missed ? `, ${whole(density.missed)} blank or off the axes` : "";
  part("shown").textContent = rows > 0 ? `${counted(rows, sheet ? "image" : "row")}${missed}` : "No rows are stored at present";
  if (sheet) showImage(find("sheet", HTMLImageElement), sheet);
  if (density) drawGrid(find("density", HTMLCanvasElement), density);
  if (histograms) showHistograms(histograms);
  if (distances) showDistances(distances);
  if (verdict) showVerdict(verdict);
}

/** @param {Verdict} verdict */
function showVerdict({ grade, sentence, rows }) {
  part("verdict").className = grade;
  part("verdict").textContent = `${sentence} Judged on ${counted(rows, "row")}.`;
}

/** @param {Grid[]} histograms */
function showHistograms(histograms) {
  const holder = part("histograms");
  if (holder.children.length !== histograms.length) holder.replaceChildren(...histograms.map(() => make("canvas", "")));
  holder.querySelectorAll("canvas").forEach((canvas, i) => {
    const { x, counts } = histograms[i];
    canvas.role = "img";
    canvas.ariaLabel = `Histogram of ${x.name}`;
    canvas.title = x.levels ? x.ticks.map((tick, bin) => `${tick.text}: ${whole(counts[bin])}`).join("\n") : x.name;
    drawGrid(canvas, histograms[i]);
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
