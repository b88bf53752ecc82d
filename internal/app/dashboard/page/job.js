// The chosen job: its title, its choice of columns, and the requests for its charts.

import { explain, get, poll } from "./api.js";
import { onRestyle } from "./charts.js";
import { counted, find, part } from "./dom.js";
import { showSamples } from "./samples.js";
import { Trace } from "./trace.js";

/** @import {Description, Job, Samples} from "./api.js" */

const histogramsShown = 12;
const [x, y, first] = ["x", "y", "first"].map((id) => find(id, HTMLSelectElement));

export class JobView {
  #ended = new AbortController();
  #problem = "";
  /** @type {Description | null} */
  #description = null;
  /** @type {Samples | null} */
  #samples = null;

  /** @param {Job} job */
  constructor(job) {
    this.job = job;
    for (const id of ["pair", "samples", "trace", "distance", "columns"]) part(id).hidden = true;
    part("model").textContent = job.model || "no model";
    part("facts").textContent = job.id;
    this.update(job);
    onRestyle(() => this.#samples && showSamples(this.#samples), this.#ended.signal);
    poll(() => this.#refresh(), this.#ended.signal);
  }

  close() {
    this.#ended.abort();
  }

  /** @param {Job} job */
  update(job) {
    this.job = job;
    const trouble = job.cause ? `The job failed: ${job.cause}` : this.#problem;
    part("trouble").textContent = trouble;
    part("trouble").hidden = !trouble;
  }

  async #refresh() {
    if (!this.job.planned) return;
    const { signal } = this.#ended;
    try {
      if (!this.#description) this.#introduce(/** @type {Description} */ (await get(`jobs/${this.job.id}`, {}, signal)));
      const choice = () => ({ x: x.value, y: y.value, first: first.value });
      const asked = choice();
      /** @type {Samples | null} */
      const samples = await get(`jobs/${this.job.id}/samples`, { ...asked, have: this.#samples?.version ?? "" }, signal);
      if (samples && JSON.stringify(asked) === JSON.stringify(choice())) showSamples((this.#samples = samples));
      this.#problem = "";
    } catch (error) {
      this.#problem = explain(error);
    }
    if (!signal.aborted) this.update(this.job);
  }

  /** @param {Description} description */
  #introduce(description) {
    const { columns, pair, images, solver, steps, seed } = (this.#description = description);
    const { signal } = this.#ended;
    part("facts").textContent = [solver, counted(steps, "step"), `seed ${seed}`, this.job.id].filter(Boolean).join(" · ");

    [x, y].forEach((select, k) => select.replaceChildren(...columns.map((name, i) => new Option(name, String(i), false, i === pair[k]))));
    part("pair").hidden = images || columns.length < 2;
    first.replaceChildren();
    for (let i = 0; i < columns.length; i += histogramsShown) {
      first.append(new Option(`${i + 1} to ${Math.min(i + histogramsShown, columns.length)}`, String(i)));
    }
    first.hidden = first.length < 2;

    // A failed job would only fail again.
    const traced = this.job.cause ? { ...description, traceRows: 0, traceCheap: false } : description;
    const trace = new Trace(this.job.id, traced, () => ({ x: x.value, y: y.value }), signal);
    for (const select of [x, y, first]) select.addEventListener("change", () => this.#refresh(), { signal });
    for (const select of [x, y]) select.addEventListener("change", () => trace.update(), { signal });
  }
}
