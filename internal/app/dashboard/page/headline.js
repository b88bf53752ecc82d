// How the cluster and its jobs are doing, in sentences.

import { explain } from "./api.js";

/** @import {Cluster, Job} from "./api.js" */

/**
 * Returns a job's state. One that runs but is held up is waiting.
 * @param {Job} job
 */
export const stateOf = (job) => (job.state === "running" && job.waiting ? "waiting" : job.state);

/**
 * Completes "the job" for one that is neither at work nor done, and is otherwise empty.
 * @param {Job} job
 */
export function predicament(job) {
  const state = stateOf(job);
  if (state === "running" || state === "done") return "";
  const cause = job.cause || job.waiting;
  return `${{ failed: "has", cancelled: "was" }[state] ?? "is"} ${state}${cause && `: ${cause}`}`;
}

/**
 * Returns the headline, and its tone.
 * @param {Cluster} cluster
 * @param {Job | undefined} shown
 * @returns {[string, string]}
 */
export function headline({ stages, bottleneck, trouble, jobs }, shown) {
  const busy = jobs.some((job) => stateOf(job) === "running");
  const held = [shown, ...jobs].find((job) => job?.waiting && (job === shown || job.state !== "paused" || !busy));
  const absent = stages.filter((stage) => stage.workers.length === 0).map((stage) => stage.name);
  const troubles = [
    absent.length > 0 && `No ${absent.join(" or ")} is running`,
    held && `Job ${held.id} ${predicament(held)}`,
    trouble && trouble !== held?.waiting && explain(trouble),
  ].filter(Boolean);
  if (troubles.length > 0) return [troubles.join(". "), "troubled"];
  if (!busy) return [jobs.some((job) => job.state === "queued" || job.state === "uploading") ? "A job is starting" : "Ready for work", ""];
  return [bottleneck === "none" ? "Every stage has time to spare" : `The ${bottleneck}s set the pace: add more to go faster`, ""];
}
