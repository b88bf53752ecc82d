// Charts on canvases, in the style sheet's colours.

/** @import {Axis, Grid} from "./api.js" */
/** @typedef {{pen: CanvasRenderingContext2D, left: number, top: number, width: number, height: number}} Area */

/** @param {string} name */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @param {HTMLCanvasElement} canvas */
const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * Clears a canvas, and gives it the screen's resolution.
 * @param {HTMLCanvasElement} canvas
 * @returns {Area}
 */
function clear(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = penOf(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, left: 0, top: 0, width, height };
}

/**
 * Writes text, cut to fit.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
function label(pen, text, x, y, room) {
  const letters = [...text];
  while (letters.length > 0 && pen.measureText(text).width > room) {
    letters.pop();
    text = letters.length > 0 ? `${letters.join("")}…` : "";
  }
  pen.fillText(text, x, y);
}

/**
 * Clears a canvas, draws axes, and returns the area within them.
 * @param {HTMLCanvasElement} canvas
 * @param {Axis} x
 * @param {Axis | null} y
 * @returns {Area}
 */
export function frame(canvas, x, y) {
  const { pen, width: right, height: bottom } = clear(canvas);
  const widest = Math.max(0, ...(y?.ticks ?? []).map((tick) => pen.measureText(tick.text).width));
  const left = y ? Math.round(Math.min(widest, 76)) + 24 : 0;
  const area = { pen, left, top: 2, width: right - left, height: bottom - 36 };
  const base = area.top + area.height;

  pen.fillStyle = colour("rule");
  pen.fillRect(left, base, area.width, 1);
  for (const { at } of x.levels ? [] : x.ticks) pen.fillRect(Math.round(left + at * area.width), y ? area.top : base, 1, y ? area.height : 4);
  for (const { at } of y && !y.levels ? y.ticks : []) pen.fillRect(left, Math.round(base - at * area.height), area.width, 1);

  pen.fillStyle = colour("faint");
  pen.textAlign = "center";
  let free = 0;
  for (const { at, text } of x.ticks) {
    const room = x.levels ? area.width / x.bins - 2 : right;
    const half = Math.min(pen.measureText(text).width, room) / 2;
    const centre = Math.min(Math.max(left + at * area.width, half), right - half);
    if (!x.levels && centre - half < free) continue;
    label(pen, text, centre, base + 11, room);
    free = centre + half + 8;
  }
  pen.textAlign = "right";
  for (const { at, text } of y?.ticks ?? []) label(pen, text, left - 6, Math.max(6, base - at * area.height), 76);

  pen.fillStyle = colour("ink");
  pen.textAlign = "center";
  label(pen, x.name, left + area.width / 2, base + 26, area.width);
  if (y) {
    pen.save();
    pen.rotate(-Math.PI / 2);
    label(pen, y.name, -area.top - area.height / 2, 6, area.height);
    pen.restore();
  }
  return area;
}

/** Returns 256 colours from sparse to dense, as RGBA bytes. */
function ramp() {
  const pen = penOf(document.createElement("canvas"));
  const gradient = pen.createLinearGradient(0, 0, 256, 0);
  ["sparse", "middle", "dense"].forEach((name, i) => gradient.addColorStop(i / 2, colour(name)));
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, 256, 1);
  return pen.getImageData(0, 0, 256, 1).data;
}

/**
 * Draws counts as a density, or as a histogram if they have one axis.
 * @param {HTMLCanvasElement} canvas
 * @param {Grid} grid
 */
export function drawGrid(canvas, { x, y, counts }) {
  const { pen, left, top, width, height } = frame(canvas, x, y);
  const most = Math.max(1, ...counts);
  if (!y) {
    const step = width / x.bins;
    const gap = step > 12 ? step / 5 : 0.5;
    pen.fillStyle = colour("first");
    counts.forEach((count, i) => {
      const tall = count > 0 ? Math.max(1, (height * count) / most) : 0;
      pen.fillRect(left + i * step + gap / 2, top + height - tall, step - gap, tall);
    });
    return;
  }
  const colours = ramp();
  const image = new ImageData(x.bins, y.bins);
  counts.forEach((count, i) => {
    if (count === 0) return;
    const shade = 4 * Math.round(255 * Math.sqrt(count / most));
    const line = y.bins - 1 - Math.floor(i / x.bins);
    image.data.set(colours.subarray(shade, shade + 4), 4 * (line * x.bins + (i % x.bins)));
  });
  const cells = Object.assign(document.createElement("canvas"), { width: x.bins, height: y.bins });
  penOf(cells).putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(cells, left, top, width, height);
}

/**
 * Draws series on one scale from zero, each in the named colour.
 * @param {HTMLCanvasElement} canvas
 * @param {Record<string, number[]>} series
 */
export function drawLines(canvas, series) {
  const { pen, width, height } = clear(canvas);
  const most = Math.max(...Object.values(series).flat()) || 1;
  pen.fillStyle = colour("rule");
  pen.fillRect(0, height - 1, width, 1);
  pen.lineWidth = 1.6;
  pen.lineJoin = "round";
  for (const [name, values] of Object.entries(series)) {
    const points = values.map((value, i) => [width - 4 - ((width - 8) * (values.length - 1 - i)) / Math.max(1, values.length - 1), height - 3 - ((height - 7) * value) / most]);
    const [x, y] = points[points.length - 1];
    pen.strokeStyle = pen.fillStyle = colour(name);
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    pen.stroke();
    pen.beginPath();
    pen.arc(x, y, 2.6, 0, 2 * Math.PI);
    pen.fill();
  }
}

/**
 * Calls draw when canvases need painting again for a new size or colour scheme.
 * @param {() => void} draw
 * @param {AbortSignal} signal
 */
export function onRestyle(draw, signal) {
  window.addEventListener("resize", draw, { signal });
  window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw, { signal });
}
