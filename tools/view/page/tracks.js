// The program's counters, drawn above the timeline and along its axis.

import { byId, clearCanvas } from './dom.js';
import { formatCounted, formatInstant } from './format.js';
import { NO_FUNCTION } from './kinds.js';
import { hideTooltip, showTooltip } from './tooltip.js';
import { firstAtLeast } from './unpack.js';

/** @typedef {import('./values.js').Track} Track */

const TRACK_HEIGHT = 44;
const TRACK_LABEL_HEIGHT = 16;

/** @param {number} value */
function formatReading(value) {
  const isPlain = !value || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e16);
  return isPlain ? value.toLocaleString('en-US', { maximumSignificantDigits: 16 }) : String(value);
}

/** The point that holds at a moment, or -1. @param {Track} track @param {number} ns */
function pointAt(track, ns) {
  return firstAtLeast(track.ns, Math.floor(ns) + 1, 0, track.ns.length) - 1;
}

/**
 * By pixel: the lowest and the highest value that it has there, or NaN.
 * @param {Track} track
 * @param {{from: number, to: number, width: number}} view
 */
function extremesOf(track, { from, to, width }) {
  const [low, high] = [0, 1].map(() => new Float64Array(width).fill(NaN));
  const { ns, value } = track;
  /** @param {number} time */
  const pixel = (time) => Math.min(width - 1, Math.floor(((time - from) / (to - from)) * width));
  for (let i = Math.max(0, pointAt(track, from)); i < ns.length && ns[i] <= to; i++) {
    for (let x = Math.max(0, pixel(ns[i])), last = pixel(ns[i + 1] ?? track.end); x <= last; x++) {
      if (!(low[x] <= value[i])) low[x] = value[i];
      if (!(high[x] >= value[i])) high[x] = value[i];
    }
  }
  return { low, high };
}

export class Tracks {
  canvas = /** @type {HTMLCanvasElement} */ (byId('tracks-canvas'));

  /** @param {import('./chart.js').Chart} chart */
  constructor(chart) {
    this.chart = chart;
    this.spans = chart.timeline.spans;
    const { tracks } = this.spans;
    const hasProcesses = tracks.some(({ process }) => process !== tracks[0].process);
    this.titles = tracks.map(({ name, pid }) => (hasProcesses ? `${name} (${pid})` : name));
    this.canvas.addEventListener('pointermove', (event) => this.describe(event));
    this.canvas.addEventListener('pointerleave', hideTooltip);
  }

  /** The track with the finest points that there are for the window. @param {number} index */
  best(index) {
    const { timeline, from, to } = this.chart;
    const { detail } = timeline;
    const own = this.spans.tracks[index];
    const isCovered = detail && this.spans.isThinned && detail.from <= from && to <= detail.to;
    const spans = isCovered ? detail.spans : this.spans;
    const track = spans.tracks.find((it) => it.name === own.name && it.process === own.process);
    return { track: track ?? own, isThinned: spans.isThinned };
  }

  /** @param {PointerEvent} event */
  describe({ clientX, offsetX, offsetY }) {
    const { model, from } = this.chart;
    const index = Math.min(this.titles.length - 1, Math.floor(offsetY / TRACK_HEIGHT));
    const { track, isThinned } = this.best(index);
    const ns = from + offsetX * this.chart.pixel();
    const point = ns <= track.end ? pointAt(track, ns) : -1;
    if (point < 0) return hideTooltip();
    const remedy = model.summary.served ? 'Zoom in' : 'Use view --serve';
    const top = this.canvas.getBoundingClientRect().top + index * TRACK_HEIGHT;
    showTooltip(
      model,
      {
        title: this.titles[index],
        fn: NO_FUNCTION,
        figures: [
          ['Value', formatReading(track.value[point])],
          ['Set at', formatInstant(track.ns[point], 1)],
        ],
        notes: isThinned
          ? [`Only the extremes of close readings are here. ${remedy} for all.`]
          : [],
      },
      { left: clientX, right: clientX, top, bottom: top + TRACK_HEIGHT },
      clientX,
    );
  }

  /**
   * Its scale runs from zero to its extremes in the window.
   * @param {CanvasRenderingContext2D} context
   * @param {number} index
   * @param {number} width
   */
  drawTrack(context, index, width) {
    const { from, to, theme } = this.chart;
    const { low, high } = extremesOf(this.best(index).track, { from, to, width });
    const least = low.reduce((all, value) => (value < all ? value : all), Infinity);
    const most = high.reduce((all, value) => (value > all ? value : all), -Infinity);
    const [floor, ceiling] = [Math.min(0, least) / 2, Math.max(0, most) / 2];
    const top = index * TRACK_HEIGHT;
    const room = TRACK_HEIGHT - TRACK_LABEL_HEIGHT - 3;
    /** Halves, so that the widest range is finite. @param {number} value */
    const y = (value) =>
      top + TRACK_HEIGHT - 3 - Math.round(((value / 2 - floor) / (ceiling - floor || 1)) * room);
    context.fillStyle = theme.css.accent;
    for (let x = 0; x < width; x++) {
      if (Number.isNaN(low[x])) continue;
      const [upper, lower] = [y(Math.max(0, high[x])), y(Math.min(0, low[x]))];
      context.globalAlpha = 0.25;
      context.fillRect(x, upper, 1, lower - upper + 1);
      context.globalAlpha = 1;
      context.fillRect(x, y(high[x]), 1, y(low[x]) - y(high[x]) + 1);
    }
    context.fillStyle = theme.css.line;
    context.fillRect(0, top + TRACK_HEIGHT - 1, width, 1);
    const ends = [least, most].map((end) => (end % 1 ? Number(end.toPrecision(6)) : end));
    const range = [...new Set(ends)].map(formatReading).join(' to ');
    const more = index === this.titles.length - 1 && this.spans.trackCount - this.titles.length;
    const parts = [
      this.titles[index],
      least <= most && range,
      more && `${formatCounted(more, 'more counter')} in ftrace export`,
    ];
    context.fillStyle = theme.css.text;
    context.fillText(parts.filter(Boolean).join('  ·  '), 8, top + TRACK_LABEL_HEIGHT / 2 + 1);
  }

  /** @param {number} width the chart's */
  draw(width) {
    const { chart, canvas, titles } = this;
    byId('tracks').hidden = !titles.length || chart.scene !== chart.timeline;
    if (byId('tracks').hidden) return;
    const height = titles.length * TRACK_HEIGHT;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    canvas.ariaLabel = `Counters: ${titles.join(', ')}`;
    const context = clearCanvas(canvas, width, height);
    context.font = `11.5px ${chart.theme.css.sans}`;
    for (const index of titles.keys()) this.drawTrack(context, index, width);
  }
}
