// The diagram of the four stages, and the throughput above it.

import { drawLines } from "./charts.js";
import { bar, counted, find, make, part, short } from "./dom.js";

/** @import {Cluster, Stage} from "./api.js" */

const maxSquares = 120;

/** @type {number[]} Rows a second, over the last minute. */
let rates = [];

/** @param {Cluster} cluster */
export function showPipeline(cluster) {
  const [noiser, integrator, scorer, collector] = cluster.stages;
  /** @type {(stage: Stage) => HTMLElement} */
  const box = (stage) => stageBox(stage, stage.name === cluster.bottleneck);
  part("pipeline").replaceChildren(
    box(noiser),
    link("→", "noise", noiser),
    make("div", "loop", box(integrator), link("⇄", "steps", scorer), box(scorer)),
    link("→", "data", integrator),
    box(collector),
  );

  rates = [...rates.slice(-59), collector.rate];
  drawLines(find("history", HTMLCanvasElement), { first: rates });
  part("rate").textContent = short(Math.round(collector.rate));
}

/**
 * @param {Stage} stage
 * @param {boolean} limiting
 */
function stageBox({ name, workers, busy, rate, backlog }, limiting) {
  const squares = workers.slice(0, maxSquares).map((worker) => {
    const square = make("i", "");
    square.style.setProperty("--busy", String(worker.busy));
    square.title = `${worker.host}: ${counted(worker.slots, "slot")}, ${Math.round(100 * worker.busy)}% busy`;
    return square;
  });
  const slots = workers.reduce((sum, worker) => sum + worker.slots, 0);
  const mark = workers.length === 0 ? "absent" : limiting ? "bottleneck" : "";
  return make("div", `card stage ${mark}`,
    make("div", "spread", make("h3", "", name), make("span", "note tag", mark)),
    make("div", "spread", make("p", "pace", make("b", "", short(Math.round(rate))), make("span", "note", " rows/s")), make("div", "workers", ...squares)),
    bar(busy),
    make("p", "note", `${Math.round(100 * busy)}% busy · backlog\u00a0${short(backlog)}`),
    make("p", "note", `${counted(workers.length, "worker")} · ${counted(slots, "slot")}`));
}

/**
 * @param {string} arrow
 * @param {string} cargo
 * @param {Stage} source
 */
function link(arrow, cargo, source) {
  return make("div", source.rate > 0 ? "link flowing" : "link", arrow, make("small", "", cargo));
}
