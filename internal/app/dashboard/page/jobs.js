// The list of jobs.

import { bar, counted, duration, make, part, short } from "./dom.js";

/** @import {Cluster, Job} from "./api.js" */

/** @type {Map<string, HTMLAnchorElement>} Links outlive an update, so that they keep the focus and a click in progress. */
let links = new Map();

/**
 * @param {Cluster} cluster
 * @param {string | undefined} chosen
 */
export function showJobs({ jobs, unlisted }, chosen) {
  const list = part("jobs");
  links = new Map(jobs.map((job) => [job.id, links.get(job.id) ?? make("a", "")]));
  for (const job of jobs) {
    const link = /** @type {HTMLAnchorElement} */ (links.get(job.id));
    link.href = `#${job.id}`;
    link.className = `card ${job.state}`;
    link.ariaCurrent = String(job.id === chosen);
    link.replaceChildren(...summary(job));
  }
  const wanted = [...links.values()];
  if (wanted.length !== list.children.length || wanted.some((link, i) => link !== list.children[i])) list.replaceChildren(...wanted);
  part("unlisted").textContent = unlisted > 0 ? `and ${counted(unlisted, "older job")}` : "";
}

/** @param {Job} job */
function summary(job) {
  const pace = job.rate > 0 ? `${short(job.rate)}/s${job.left > 0 ? ` · ${duration(job.left)} left` : ""}` : "";
  return [
    make("div", "spread", make("b", "", job.model || "no model"), make("span", "note state", job.state)),
    bar(job.rows > 0 ? job.done / job.rows : 0),
    make("div", "spread note",
      make("span", "", job.rows > 0 ? `${short(job.done)} of ${short(job.rows)}` : `${short(job.done)}, without end`),
      make("span", "", pace)),
    make("p", "note reason", job.cause || (job.waiting && `Waiting: ${job.waiting}`)),
  ];
}
