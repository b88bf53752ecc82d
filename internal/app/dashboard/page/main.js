// Follows the cluster, and the job that the address names or else the first in the list.

import { explain, get, poll } from "./api.js";
import { part } from "./dom.js";
import { JobView } from "./job.js";
import { showJobs } from "./jobs.js";
import { showPipeline, verdict } from "./pipeline.js";

/** @import {Cluster} from "./api.js" */

/** @type {Cluster | null} */
let cluster = null;
/** @type {JobView | undefined} */
let view;

function choose() {
  if (!cluster) return;
  const { jobs } = cluster;
  const named = jobs.find((job) => `#${job.id}` === location.hash);
  // A job that was not asked for gives way only once it has stopped and another runs.
  const current = jobs.find((job) => job.id === view?.job.id && (job.state === "running" || jobs[0].state !== "running"));
  const job = named ?? current ?? jobs.at(0);
  part("welcome").hidden = Boolean(job);
  part("job").hidden = !job;
  if (job && job.id === view?.job.id) {
    view.update(job);
  } else {
    view?.close();
    view = job && new JobView(job);
  }
  showJobs(cluster, job?.id);
}

/**
 * @param {string} text
 * @param {boolean} lost
 */
function report(text, lost) {
  if (part("status").textContent !== text) part("status").textContent = text; // screen readers speak each change
  document.body.classList.toggle("lost", lost);
}

window.addEventListener("hashchange", choose);
poll(async () => {
  try {
    cluster = /** @type {Cluster} */ (await get("cluster"));
  } catch (error) {
    report(`${explain(error)}. Trying again…`, true);
    return;
  }
  report(verdict(cluster), false);
  showPipeline(cluster);
  choose();
});
