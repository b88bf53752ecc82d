// What the server sends. The Go types of the same names say what each field means.

/**
 * @typedef {{host: string, slots: number, busy: number}} Worker
 * @typedef {{name: string, workers: Worker[], busy: number, rate: number, backlog: number}} Stage
 * @typedef {{id: string, model: string, state: string, planned: boolean, rows: number, done: number,
 *   rate: number, left: number, age: number, waiting: string, cause: string}} Job
 * @typedef {{url: string, domain: string, credentials: boolean}} Address
 * @typedef {{address: Address, stages: Stage[], bottleneck: string, trouble: string, jobs: Job[], unlisted: number,
 *   asked: Job | null, gone: string}} Cluster
 * @typedef {{seed: string, solver: string, steps: number, level: string, images: boolean, columns: string[],
 *   pair: [number, number], traceRows: number, traceCheap: boolean}} Description
 * @typedef {{at: number, text: string, whole?: string}} Tick
 * @typedef {{name: string, whole: string, context: string, bins: number, ticks: Tick[], levels: boolean}} Axis
 * @typedef {{x: Axis, y: Axis | null, counts: number[], missed: number, blank: number}} Grid
 * @typedef {{w2: number, floor: number, rows: number}} Measurement
 * @typedef {{grade: string, sentence: string, rows: number}} Verdict
 * @typedef {{version: string, rows: number, density: Grid | null, histograms: Grid[] | null,
 *   sheet: string | null, distances: Measurement[] | null, verdict: Verdict | null}} Samples
 * @typedef {{step: number, level: number, x: Axis, y: Axis | null, particles: [number, number][],
 *   barycentres: [number, number][] | null, sheets: string[] | null}} Scene
 */

/** An Outage says that the dashboard or its cluster is out of reach, for now. */
export class Outage extends Error {}

/**
 * Asks the server. The answer is null if nothing has changed.
 * @template T
 * @param {string} path
 * @param {Record<string, string>} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T | null>}
 */
export async function get(path, query, signal) {
  // Both limits are past the server's own, which tell more.
  const limit = AbortSignal.timeout(path.endsWith("/trace") ? 130_000 : 15_000);
  const request = { headers: { "Ebb-Dashboard": "1" }, signal: AbortSignal.any(signal ? [signal, limit] : [limit]) };
  const { status, text } = await fetch(`api/${path}?${new URLSearchParams(query)}`, request)
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => Promise.reject(new Outage("the dashboard does not answer")));
  if (status >= 400) throw new (status === 502 ? Outage : Error)(text.trim());
  return status === 204 ? null : JSON.parse(text);
}

/**
 * Makes a sentence of the server's words or of what get threw, without its full stop.
 * @param {unknown} error
 */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.$/, "");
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
