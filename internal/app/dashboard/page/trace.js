// The slider from noise to data.

import { explain, get, Outage } from "./api.js";
import { colour, frame, onRestyle } from "./charts.js";
import { counted, find, part, rounded, showImage } from "./dom.js";

/** @import {Axis, Description, Scene} from "./api.js" */

const slider = find("step", HTMLInputElement);
const playTime = 5000; // milliseconds from noise to data

export class Trace {
  /** @type {Scene[]} */
  #scenes = [];
  #asked = 0;
  #due = false;
  #player = 0;

  /**
   * @param {string} id
   * @param {Description} job
   * @param {() => Record<string, string>} columns
   * @param {AbortSignal} signal ends it
   */
  constructor(id, job, columns, signal) {
    this.id = id;
    this.job = job;
    this.columns = columns;
    this.signal = signal;
    part("trace").hidden = job.traceRows === 0;
    part("replay").textContent = `Trace ${counted(job.traceRows, "row")}`;
    this.#offer("The scorers take the job's first rows through every step again.", true);

    part("replay").addEventListener("click", () => this.#load(), { signal });
    part("play").addEventListener("click", () => (this.#player ? this.#pause() : this.#play()), { signal });
    slider.addEventListener("input", () => { this.#pause(); this.#draw(); }, { signal });
    signal.addEventListener("abort", () => this.#pause());
    onRestyle(() => this.#draw(), signal);
    this.#due = job.traceCheap;
  }

  /** Loads a trace that needs no click, or that an outage cut short. */
  resume() {
    if (this.#due) this.#load();
  }

  /** Follows a change of columns. */
  update() {
    if (this.#asked > 0) this.#load();
  }

  /**
   * @param {string} text
   * @param {boolean} possible
   */
  #offer(text, possible) {
    this.#scenes = [];
    for (const id of ["particles", "sheets", "controls"]) part(id).hidden = true;
    part("offer").hidden = false;
    part("replay").hidden = !possible;
    part("offered").textContent = text;
  }

  async #load() {
    const turn = ++this.#asked;
    this.#due = false;
    const fresh = this.#scenes.length === 0;
    if (fresh) this.#offer("Tracing…", false);
    try {
      /** @type {Scene[] | null} */
      const scenes = await get(`jobs/${this.id}/trace`, this.columns(), this.signal);
      if (!scenes || turn !== this.#asked) return;
      this.#scenes = scenes;
    } catch (error) {
      this.#due = error instanceof Outage;
      if (!this.signal.aborted && turn === this.#asked) this.#offer(explain(error), true);
      return;
    }
    slider.max = String(this.#scenes.length - 1);
    if (fresh) slider.value = String(this.#scenes.length >> 1);
    part("offer").hidden = true;
    part("controls").hidden = false;
    part(this.job.images ? "sheets" : "particles").hidden = false;
    part("barycentres").hidden = !this.job.images && !this.#scenes[0].barycentres;
    this.#draw();
  }

  #play() {
    slider.value = "0";
    this.#draw();
    part("play").textContent = "Pause";
    this.#player = setInterval(() => {
      slider.stepUp();
      this.#draw();
      if (slider.value === slider.max) this.#pause();
    }, Math.min(400, playTime / this.#scenes.length));
  }

  #pause() {
    clearInterval(this.#player);
    this.#player = 0;
    part("play").textContent = "Play";
  }

  #draw() {
    const scene = this.#scenes[slider.valueAsNumber];
    if (!scene) return;
    slider.ariaValueText = part("level").textContent = `step ${scene.step}/${this.job.steps} · ${this.job.level} ${rounded(scene.level)}`;
    if (scene.sheets) {
      showImage(find("noisy", HTMLImageElement), scene.sheets[0]);
      showImage(find("clean", HTMLImageElement), scene.sheets[1]);
    } else {
      drawParticles(find("particles", HTMLCanvasElement), scene);
    }
  }
}

/**
 * Draws each particle, its barycentre, and the pull between them.
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
function drawParticles(canvas, { x, y, particles, barycentres }) {
  const { pen, left, top, width, height } = frame(canvas, x, y);
  // Each row keeps an offset of its own, which spreads it over a category or over a missing axis.
  /** @type {(axis: Axis | null, place: number, offset: number) => number} */
  const spread = (axis, place, offset) => (axis ? place / 1000 + (0.7 * ((offset % 1) - 0.5)) / axis.bins : 0.05 + 0.9 * (offset % 1));
  /** @param {[number, number][]} points */
  const pixels = (points) => points.map(([across, up], i) =>
    across < 0 ? null : { x: left + width * spread(x, across, i * 0.7549), y: top + height * (1 - spread(y, up, i * 0.5698)) });
  const from = pixels(particles);
  const to = pixels(barycentres ?? []);

  pen.strokeStyle = colour("faint");
  pen.globalAlpha = 0.16;
  pen.beginPath();
  to.forEach((end, i) => {
    const start = from[i];
    if (!start || !end) return;
    pen.moveTo(start.x, start.y);
    pen.lineTo(end.x, end.y);
  });
  pen.stroke();

  pen.globalAlpha = 0.85;
  for (const { points, name, radius } of [{ points: from, name: "first", radius: 2.2 }, { points: to, name: "second", radius: 1.6 }]) {
    pen.fillStyle = colour(name);
    for (const point of points) {
      if (!point) continue;
      pen.beginPath();
      pen.arc(point.x, point.y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}
