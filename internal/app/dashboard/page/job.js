// The chosen job: its title, its choice of columns, and the requests for its charts.

import { goTo, place } from "./address.js";
import { explain, get, Outage, poll } from "./api.js";
import { onRestyle } from "./charts.js";
import { counted, find, part, say } from "./dom.js";
import { predicament, stateOf } from "./headline.js";
import { showSamples } from "./samples.js";
import { Trace } from "./trace.js";

/** @import {Description, Job, Samples} from "./api.js" */

const histogramsShown = 12;
const [x, y, first] = ["x", "y", "first"].map((id) => find(id, HTMLSelectElement));
const choice = () => ({ x: x.value, y: y.value, first: first.value });

export class JobView {
  #ended = new AbortController();
  #problem = "";
  /** @type {Description | null} */
  #description = null;
  /** @type {Samples | null} */
  #samples = null;
  /** @type {Trace | null} */
  #trace = null;

  /** @param {Job} job */
  constructor(job) {
    this.job = job;
    for (const id of ["pair", "samples", "trace", "distance", "columns"]) part(id).hidden = true;
    say("model", job.model || "no model");
    say("facts", job.id);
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
    const stale = this.#samples?.rows ? "The charts show rows that it made before." : "";
    // Rows may come before the list says that their job has left the queue.
    const state = stale && job.state === "queued" && !job.waiting ? "" : predicament(job);
    const trouble = [state && `The job ${state}.`, state && stale, this.#problem].filter(Boolean).join(" ");
    say("trouble", trouble);
    part("trouble").hidden = !trouble;
    part("job").className = state && `halted ${stateOf(job)}`;
  }

  async #refresh() {
    if (!this.job.planned) return;
    const { signal } = this.#ended;
    try {
      if (!this.#description) this.#introduce(/** @type {Description} */ (await get(`jobs/${this.job.id}`, {}, signal)));
      const asked = choice();
      /** @type {Samples | null} */
      const samples = await get(`jobs/${this.job.id}/samples`, { ...asked, have: this.#samples?.version ?? "" }, signal);
      if (samples && JSON.stringify(asked) === JSON.stringify(choice())) showSamples((this.#samples = samples));
      this.#problem = "";
      if (stateOf(this.job) !== "waiting") this.#trace?.resume();
    } catch (error) {
      this.#problem = error instanceof Outage ? "" : `${explain(error)}.`; // the headline speaks of an outage
    }
    if (!signal.aborted) this.update(this.job);
  }

  /** @param {Description} description */
  #introduce(description) {
    const { columns, images, solver, steps, seed } = (this.#description = description);
    const { signal } = this.#ended;
    say("facts", [solver, counted(steps, "step"), `seed ${seed}`, this.job.id].filter(Boolean).join(" · "));

    for (const select of [x, y]) select.replaceChildren(...columns.map((name, i) => new Option(name, String(i))));
    part("pair").hidden = images || columns.length < 2;
    first.replaceChildren();
    for (let i = 0; i < columns.length; i += histogramsShown) {
      first.append(new Option(`${i + 1} to ${Math.min(i + histogramsShown, columns.length)}`, String(i)));
    }
    first.hidden = first.length < 2;
    choose(description);

    // A failed job would only fail again.
    const traced = this.job.cause ? { ...description, traceRows: 0, traceCheap: false } : description;
    const trace = (this.#trace = new Trace(this.job.id, traced, () => ({ x: x.value, y: y.value }), signal));
    for (const select of [x, y, first]) select.addEventListener("change", () => goTo(this.job.id, choice()), { signal });
    window.addEventListener("popstate", () => {
      choose(description);
      this.#refresh();
      trace.update();
    }, { signal });
  }
}

/**
 * Selects the columns that the address names, or else the usual ones.
 * @param {Description} description
 */
function choose({ pair }) {
  [x, y, first].forEach((select, k) => {
    select.value = place().columns.get(select.id) ?? "";
    if (select.value === "") select.value = String([...pair, 0][k]);
  });
}
