// What a test can ask of a page. This runs before the page's own scripts.

const faults = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"]) {
  addEventListener(kind, (e) => faults.push(`${kind}: ${e.message ?? e.reason ?? e.violatedDirective}`));
}

const $ = (selector) => document.querySelector(selector);
const shown = (selector, within = document) => [...within.querySelectorAll(selector)].filter((element) => element.checkVisibility());
const says = (selector, text) => shown(selector).some((element) => element.innerText.includes(text));
const inked = (selector) => shown(selector).some((c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.filter((v, i) => i % 4 === 3 && v).length > 500);

function set(selector, value, event) {
  $(selector).value = value;
  $(selector).dispatchEvent(new Event(event));
}

// A page redraws itself on a resize event, which follows the change of width.
let drawnWidth = innerWidth;
addEventListener("resize", () => (drawnWidth = innerWidth));
const settled = (width) => innerWidth === width && drawnWidth === width;

// A canvas keeps no text, so each label is noted as it is drawn. Setting the width clears a canvas.
const written = new WeakMap();
const { fillText } = CanvasRenderingContext2D.prototype;
const canvasWidth = Object.getOwnPropertyDescriptor(HTMLCanvasElement.prototype, "width");
Object.defineProperty(HTMLCanvasElement.prototype, "width", {
  get: canvasWidth.get,
  set(width) {
    written.set(this, []);
    canvasWidth.set.call(this, width);
  },
});
CanvasRenderingContext2D.prototype.fillText = function (text, x, y, room = Infinity) {
  const width = Math.min(this.measureText(text).width, room);
  const left = x - width * ({ center: 0.5, right: 1 }[this.textAlign] ?? 0);
  const [from, to] = [{ x: left, y: y - 5 }, { x: left + width, y: y + 5 }].map((corner) => this.getTransform().transformPoint(corner));
  written.get(this.canvas)?.push({ text, box: new DOMRect(from.x, from.y, to.x - from.x, to.y - from.y) });
  fillText.call(this, text, x, y, width);
};

/** Returns the labels of a canvas or an SVG chart, each with its box within the chart. */
function labelsOf(chart) {
  const origin = chart.getBoundingClientRect();
  return written.get(chart) ?? shown("text", chart).map((label) => {
    const { x, y, width, height } = label.getBoundingClientRect();
    const [across, down] = label.hasAttribute("transform") ? [width / 6, 0] : [0, height / 6]; // of the line's leading
    return { text: label.firstChild?.data ?? "", box: new DOMRect(x - origin.x + across, y - origin.y + down, width - 2 * across, height - 2 * down) };
  });
}

const labels = (selector) => shown(selector).flatMap(labelsOf).map((label) => label.text);

function* flawsOfChart(chart) {
  const { width, height } = chart.getBoundingClientRect();
  const all = labelsOf(chart);
  for (const [i, { text, box }] of all.entries()) {
    if (box.left < -3 || box.top < -3 || box.right > width + 3 || box.bottom > height + 3) yield `the label "${text}" leaves its chart`;
    for (const other of all.slice(0, i)) {
      const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
      const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
      if (across > 1 && down > 1) yield `the label "${text}" covers "${other.text}"`;
      // Labels of one axis are in line. Bars of equal length may well have the same figure.
      if ((box.right === other.box.right || box.top === other.box.top) && text === other.text && !text.endsWith("%")) yield `an axis has the label "${text}" twice`;
    }
  }
}

function* brokenNumbers() {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); ) {
    for (const number of node.data.matchAll(/(?<![\w:/.-])\d[\d,.]*\d[%KMB]?(?!\w)/g)) {
      const range = new Range();
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      if (new Set([...range.getClientRects()].map((line) => Math.round(line.top))).size > 1) yield `the number ${number[0]} is broken`;
    }
  }
}

/** Returns what is wrong with the page as it is laid out now, and any error of its scripts. */
function flaws() {
  const found = [...faults, ...brokenNumbers(), ...shown("canvas, svg").flatMap((chart) => [...flawsOfChart(chart)])];
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page is wider than the screen");
  if (shown("input[type=range]").some((slider) => slider.clientWidth < 120)) found.push("a slider is too short for a finger");
  return found;
}
