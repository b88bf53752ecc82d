// Follows the cluster, and the job that the address names or else the first in the list.

import { place, remember } from "./address.js";
import { explain, get, poll } from "./api.js";
import { part, say } from "./dom.js";
import { headline } from "./headline.js";
import { JobView } from "./job.js";
import { showJobs } from "./jobs.js";
import { showPipeline } from "./pipeline.js";
import { showAddress } from "./welcome.js";

/** @import {Cluster, Job} from "./api.js" */

const patience = 4000; // milliseconds until an answer is late
const moreJobs = 100;

/** @type {Cluster | null} */
let cluster = null;
/** @type {JobView | undefined} */
let view;
let listed = moreJobs;
let heard = "";

/**
 * @param {Cluster} cluster
 * @param {boolean} going whether the user has just come to this address
 * @returns {Job | undefined}
 */
function chosen({ jobs, asked }, going) {
  const { id, named } = place();
  const job = [asked, ...jobs].find((job) => job?.id === id) ?? undefined;
  if (named) return job;
  // A job that was not asked for gives way once it has stopped and another runs, unless the user is at work on it.
  const stays = going || job?.state === "running" || jobs.at(0)?.state !== "running" || part("job").contains(document.activeElement);
  return (stays && job) || jobs.at(0);
}

/** @param {boolean} going */
function show(going) {
  if (!cluster) return;
  const { id, named } = place();
  const job = chosen(cluster, going);
  if (!named) remember(job?.id ?? "");
  part("job").hidden = !job;
  part("welcome").hidden = named || Boolean(job);
  part("gone").hidden = !named || cluster.gone !== id;
  say("missing", id.slice(0, 40));
  if (job && job.id === view?.job.id) {
    view.update(job);
  } else {
    view?.close();
    view = job && new JobView(job);
  }
  showJobs(cluster, job?.id);
  if (!document.body.classList.contains("lost")) report(...headline(cluster, job));
}

/**
 * @param {string} text
 * @param {string} tone
 */
function report(text, tone) {
  say("status", text);
  document.body.className = tone;
}

/** @param {string} why */
function lose(why) {
  report(`${why}. ${heard && `What is below was true at ${heard}. `}Trying again…`, "lost");
}

async function refresh() {
  const late = setTimeout(() => lose("The dashboard does not answer"), patience);
  try {
    cluster = /** @type {Cluster} */ (await get("cluster", { job: place().id, listed: String(listed) }));
  } catch (error) {
    lose(explain(error));
    return;
  } finally {
    clearTimeout(late);
  }
  heard = new Date().toLocaleTimeString();
  document.body.classList.remove("lost");
  showAddress(cluster.address);
  showPipeline(cluster);
  show(false);
}

window.addEventListener("popstate", () => show(true));
part("older").addEventListener("click", () => (listed += moreJobs));
poll(refresh);
