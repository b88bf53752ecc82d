// What the server sends. The Go types of the same names say what each field means.

/**
 * @typedef {{host: string, slots: number, busy: number}} Worker
 * @typedef {{name: string, workers: Worker[], busy: number, rate: number, backlog: number}} Stage
 * @typedef {{id: string, model: string, state: string, planned: boolean, rows: number, done: number,
 *   rate: number, left: number, waiting: string, cause: string}} Job
 * @typedef {{stages: Stage[], bottleneck: string, jobs: Job[], unlisted: number}} Cluster
 * @typedef {{seed: string, solver: string, steps: number, level: string, images: boolean, columns: string[],
 *   pair: [number, number], traceRows: number, traceCheap: boolean}} Description
 * @typedef {{name: string, bins: number, ticks: {at: number, text: string}[], levels: boolean}} Axis
 * @typedef {{x: Axis, y: Axis | null, counts: number[], missed: number}} Grid
 * @typedef {{w2: number, floor: number, rows: number}} Measurement
 * @typedef {{grade: string, sentence: string, rows: number}} Verdict
 * @typedef {{version: string, rows: number, density: Grid | null, histograms: Grid[] | null,
 *   sheet: string | null, distances: Measurement[] | null, verdict: Verdict | null}} Samples
 * @typedef {{step: number, level: number, x: Axis, y: Axis | null, particles: [number, number][],
 *   barycentres: [number, number][] | null, sheets: string[] | null}} Scene
 */

/**
 * Asks the server. The answer is null if nothing has changed.
 * @template T
 * @param {string} path
 * @param {Record<string, string>} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T | null>}
 */
export async function get(path, query, signal) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { headers: { "Ebb-Dashboard": "1" }, signal });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.status === 204 ? null : response.json();
}

/**
 * Puts what get threw in the user's terms.
 * @param {unknown} error
 */
export function explain(error) {
  const text = error instanceof Error && !(error instanceof TypeError) ? error.message : "the dashboard does not answer";
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Calls step once a second while the page can be seen, and never twice at once.
 * @param {() => Promise<void>} step
 * @param {AbortSignal} [signal]
 */
export async function poll(step, signal) {
  while (!signal?.aborted) {
    const second = new Promise((resolve) => setTimeout(resolve, 1000));
    if (!document.hidden) await step();
    await second;
  }
}
