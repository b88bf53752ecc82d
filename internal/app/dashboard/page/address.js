// The view that the page's address stands for: #JOB, or #JOB?x=0&y=1&first=0 with its columns.

/** @typedef {{id: string, named: boolean, columns: URLSearchParams}} Place */

/**
 * An address that names no job stands for the one that was last shown under it.
 * @returns {Place}
 */
export function place() {
  const [id, query] = location.hash.slice(1).split("?");
  return { id: id || (history.state?.shown ?? ""), named: id !== "", columns: new URLSearchParams(query) };
}

/** @param {string} shown */
export function remember(shown) {
  if (history.state?.shown !== shown) history.replaceState({ shown }, "");
}

/**
 * @param {string} id
 * @param {Record<string, string>} columns
 */
export function goTo(id, columns) {
  location.hash = `${id}?${new URLSearchParams(columns)}`;
}
