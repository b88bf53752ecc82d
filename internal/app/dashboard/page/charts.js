// Charts on canvases, in the style sheet's colours.

import { short } from "./dom.js";

/** @import {Axis, Tick} from "./api.js" */
/** @typedef {{pen: CanvasRenderingContext2D, left: number, top: number, width: number, height: number}} Area */

const longestLabel = 112; // pixels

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
 * Clears a canvas, draws axes, and returns the area within them. The server has cut each label to fit.
 * @param {HTMLCanvasElement} canvas
 * @param {Axis} x
 * @param {Axis | null} y
 * @returns {Area}
 */
export function frame(canvas, x, y) {
  const { pen, width: right, height: bottom } = clear(canvas);
  /** @param {Tick[]} ticks */
  const widest = (ticks) => Math.ceil(Math.min(longestLabel, Math.max(0, ...ticks.map((tick) => pen.measureText(tick.text).width))));
  const left = y ? widest(y.ticks) + 7 : 0;
  const top = y?.name ? 20 : 6;
  const upright = x.levels && (widest(x.ticks) + 6) * x.bins > right - left;
  const base = bottom - (upright ? widest(x.ticks) + 8 : 18) - (nameOf(x) ? 15 : 0);
  const area = { pen, left, top, width: right - left, height: base - top };

  pen.fillStyle = colour("rule");
  pen.fillRect(left, base, area.width, 1);
  for (const { at } of x.levels ? [] : x.ticks) pen.fillRect(Math.round(left + at * area.width), top, 1, area.height + 4);
  for (const { at } of y && !y.levels ? y.ticks : []) pen.fillRect(left, Math.round(base - at * area.height), area.width, 1);

  pen.fillStyle = colour("faint");
  pen.textAlign = "right";
  for (const { at, text } of y?.ticks ?? []) pen.fillText(text, left - 6, base - at * area.height, longestLabel);
  if (upright) {
    pen.save();
    pen.rotate(-Math.PI / 2);
    for (const { at, text } of x.ticks) pen.fillText(text, -base - 5, left + at * area.width, longestLabel);
    pen.restore();
  } else {
    labelAcross(area, x.ticks);
  }

  pen.fillStyle = colour("ink");
  pen.textAlign = "right";
  pen.fillText(nameOf(x), right, bottom - 7, right);
  pen.textAlign = "left";
  if (y?.name) pen.fillText(nameOf(y), 0, 7, right);
  return area;
}

/** @param {Axis} axis */
const nameOf = ({ name, context }) => (name && context ? `${name} (${context})` : name || context);

/**
 * Writes the labels under an area, as many as there is room for.
 * @param {Area} area
 * @param {Tick[]} ticks
 */
function labelAcross({ pen, left, top, width, height }, ticks) {
  pen.textAlign = "center";
  let free = 0;
  for (const { at, text } of ticks) {
    const half = pen.measureText(text).width / 2;
    const centre = Math.min(Math.max(left + at * width, half), left + width - half);
    if (centre - half < free) continue;
    pen.fillText(text, centre, top + height + 11);
    free = centre + half + 5;
  }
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
 * Returns an axis from no rows to so many, with a few round ticks.
 * @param {number} most
 * @returns {Axis}
 */
function countAxis(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  const step = power * ([1, 2, 5].find((digit) => 4 * digit * power >= most) ?? 10);
  const ticks = Array.from({ length: Math.floor(most / step) + 1 }, (_, k) => ({ at: (k * step) / most, text: short(k * step) }));
  return { name: "rows", whole: "", context: "", bins: 1, ticks, levels: false };
}

/**
 * Draws a bar for each bin. Those of levels lie on their side, where their names have room.
 * @param {HTMLCanvasElement} canvas
 * @param {Axis} axis
 * @param {number[]} counts
 */
export function drawHistogram(canvas, axis, counts) {
  const most = Math.max(1, ...counts);
  const downwards = { ...axis, ticks: axis.ticks.map((tick) => ({ ...tick, at: 1 - tick.at })) };
  const { pen, left, top, width, height } = axis.levels ? frame(canvas, countAxis(most), downwards) : frame(canvas, axis, countAxis(most));
  const step = (axis.levels ? height : width) / axis.bins;
  const gap = step > 12 ? step / 5 : 0.5;
  pen.fillStyle = colour("first");
  counts.forEach((count, i) => {
    const length = count > 0 ? Math.max(1, ((axis.levels ? width : height) * count) / most) : 0;
    if (axis.levels) pen.fillRect(left, top + i * step + gap / 2, length, step - gap);
    else pen.fillRect(left + i * step + gap / 2, top + height - length, step - gap, length);
  });
}

/**
 * Draws counts in colours that go with their root.
 * @param {HTMLCanvasElement} canvas
 * @param {Axis} x
 * @param {Axis} y
 * @param {number[]} counts
 */
export function drawDensity(canvas, x, y, counts) {
  const { pen, left, top, width, height } = frame(canvas, x, y);
  const most = Math.max(1, ...counts);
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
