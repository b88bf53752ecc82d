// The list of jobs.

import { bar, counted, duration, make, part, say, short } from "./dom.js";
import { stateOf } from "./headline.js";

/** @import {Cluster, Job} from "./api.js" */

/** @type {Map<string, HTMLAnchorElement>} Links outlive an update, so that they keep the focus and a click in progress. */
let links = new Map();

/**
 * @param {Cluster} cluster
 * @param {string | undefined} chosen
 */
export function showJobs({ jobs, asked, unlisted }, chosen) {
  const all = asked && !jobs.some((job) => job.id === asked.id) ? [asked, ...jobs] : jobs;
  const old = links;
  links = new Map(all.map((job) => [job.id, old.get(job.id) ?? make("a", "")]));
  for (const job of all) {
    const link = /** @type {HTMLAnchorElement} */ (links.get(job.id));
    link.href = `#${job.id}`;
    link.className = `card ${stateOf(job)}`;
    link.ariaCurrent = String(job.id === chosen);
    link.replaceChildren(...summary(job));
  }
  for (const [id, link] of old) if (!links.has(id)) link.remove();
  arrange(part("jobs"), [...links.values()]);
  part("list").hidden = all.length === 0;
  if (unlisted === 0 && document.activeElement === part("older")) [...links.values()].at(-1)?.focus();
  part("older").hidden = unlisted === 0;
  say("older", `Show more of the ${counted(unlisted, "older job")}`);
}

/**
 * Puts links in order. One that is moved loses the focus, so the others move around that one.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} wanted
 */
function arrange(list, wanted) {
  if (wanted.every((link, i) => link === list.children[i])) return;
  const focused = wanted.findIndex((link) => link === document.activeElement);
  if (focused < 0) {
    list.append(...wanted);
  } else {
    wanted[focused].before(...wanted.slice(0, focused));
    wanted[focused].after(...wanted.slice(focused + 1));
  }
}

/** @param {Job} job */
function summary(job) {
  const pace = job.rate > 0 ? `${short(job.rate)}/s${job.left > 0 ? ` · ${duration(job.left)} left` : ""}` : "";
  return [
    make("div", "spread", make("b", "", job.model || "no model"), make("span", "note state", stateOf(job))),
    make("div", "spread note", make("code", "", job.id), make("span", "", `started ${duration(job.age)} ago`)),
    bar(job.rows > 0 ? job.done / job.rows : 0),
    make("div", "spread note",
      make("span", "", job.rows > 0 ? `${short(job.done)} of ${short(job.rows)}` : `${short(job.done)}, without end`),
      make("span", "pace", pace)),
    make("p", "note reason", job.cause || job.waiting),
  ];
}
