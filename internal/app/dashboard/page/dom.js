// Elements and the spelling of numbers. A string only ever becomes a text node.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`#${id} is no ${type.name}`);
  return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * Sets an element's text, unless it has it: a screen reader speaks each change, and a selection would be lost.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  if (part(id).textContent !== text) part(id).textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {number} share */
export function bar(share) {
  const filled = make("i", "");
  filled.style.width = `${100 * share}%`;
  return make("div", "bar", filled);
}

/**
 * @param {HTMLImageElement} image
 * @param {string} png in base64
 */
export function showImage(image, png) {
  image.src = `data:image/png;base64,${png}`;
}

export const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const whole = new Intl.NumberFormat("en").format;
export const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 }).format;

/** @param {number} value */
export const rounded = (value) => String(Number(value.toPrecision(3)));

/**
 * @param {number} n
 * @param {string} noun
 */
export const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${(seconds / 3600).toFixed(1)} h` : `${short(Math.round(seconds / 86400))} days`;
}
