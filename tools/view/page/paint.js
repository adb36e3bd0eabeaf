// Draws the visible part of a scene.

import { formatCounted, formatInstant, formatLength } from './format.js';
import { AXIS_HEIGHT, ROW_HEIGHT } from './scene.js';

/** @typedef {import('./scene.js').Frame} Frame */

const LABEL_PADDING = 4;
const MAX_LABEL_LENGTH = 400;

export class Painter {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {import('./theme.js').Theme} theme
   * @param {import('./state.js').Choices} choices
   * @param {{from: number, to: number, width: number, height: number, scroll: number}} view
   */
  constructor(context, theme, choices, view) {
    this.context = context;
    this.theme = theme;
    this.choices = choices;
    this.view = view;
    this.scale = view.width / (view.to - view.from);
    context.font = `11.5px ${theme.css.sans}`;
  }

  /** Kept near the canvas, which loses precision far outside. @param {number} position */
  x(position) {
    return Math.max(-4, Math.min(this.view.width + 4, (position - this.view.from) * this.scale));
  }

  /** @param {number} row */
  y(row) {
    return AXIS_HEIGHT + row * ROW_HEIGHT - this.view.scroll;
  }

  ticks() {
    const { from, to } = this.view;
    const least = Math.max(1, 120 / this.scale);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
    const ticks = [];
    for (let tick = Math.ceil(from / step) * step; tick < to; tick += step) ticks.push(tick);
    return { ticks, step };
  }

  grid() {
    this.context.fillStyle = this.theme.css.panel;
    for (const tick of this.ticks().ticks) {
      this.context.fillRect(Math.round(this.x(tick)), 0, 1, this.view.height);
    }
  }

  axis() {
    const {
      context,
      theme: { css },
      view,
    } = this;
    const { ticks, step } = this.ticks();
    context.fillStyle = css.page;
    context.fillRect(0, 0, view.width, AXIS_HEIGHT - 1);
    for (const tick of ticks) {
      const x = Math.round(this.x(tick));
      context.fillStyle = css.line;
      context.fillRect(x, 0, 1, AXIS_HEIGHT);
      context.fillStyle = css.dim;
      context.fillText(formatInstant(tick, step, view.to), x + 5, AXIS_HEIGHT / 2);
    }
  }

  /** Says at the end of the axis what has scrolled out of sight. @param {string} heading */
  above(heading) {
    const { context, view } = this;
    const rows = Math.round(view.scroll / ROW_HEIGHT);
    if (!rows) return;
    const text = `↑ ${heading || formatCounted(rows, 'more row')}`;
    const width = context.measureText(text).width + 20;
    context.fillStyle = this.theme.css.page;
    context.fillRect(view.width - width - 40, 0, width + 40, AXIS_HEIGHT - 1);
    context.fillStyle = this.theme.css.accent;
    context.fillText(text, view.width - width + 6, AXIS_HEIGHT / 2);
  }

  /**
   * Fills each pixel of a band to the strength that it has, from 0 to 1.
   * @param {(x: number) => number} strength
   * @param {number} y
   * @param {number} height
   */
  shadeBand(strength, y, height) {
    const { context } = this;
    /** @param {number} x */
    const level = (x) => Math.round(Math.min(1, strength(x)) * 16) / 16;
    for (let x = 0, end = 1; x < this.view.width; x = end++) {
      const alpha = level(x);
      while (end < this.view.width && level(end) === alpha) end++;
      context.globalAlpha = Math.max(0, alpha);
      if (alpha > 0) context.fillRect(x, y, end - x, height);
    }
    context.globalAlpha = 1;
  }

  /**
   * Behind the text is when its threads were in a call: coloured on the CPU, and grey off it.
   * @param {number} row
   * @param {import('./scene.js').Heading} heading
   * @param {{open: Float32Array, paused: Float32Array}} activity
   */
  heading(row, { text, threads, warns }, { open, paused }) {
    const { context, theme } = this;
    const { css } = theme;
    const y = this.y(row);
    const isMatch = threads.some((thread) => this.choices.matchedThreads.includes(thread));
    context.fillStyle = isMatch ? css.match : css.panel;
    context.fillRect(0, y, this.view.width, ROW_HEIGHT - 1);
    context.fillStyle = css.line;
    this.shadeBand((x) => open[x], y + ROW_HEIGHT - 4, 3);
    context.fillStyle = css.busy;
    this.shadeBand((x) => Math.sqrt(Math.max(0, open[x] - paused[x])), y + ROW_HEIGHT - 4, 3);
    context.fillStyle = isMatch ? css.onMatch : warns ? css.danger : css.text;
    context.fillText(text, 8, y + ROW_HEIGHT / 2 - 1);
  }

  /**
   * Fades a thread's frames where it was off the CPU.
   * @param {number[]} rows which follow each other
   * @param {Float32Array} paused
   */
  pauses(rows, paused) {
    this.context.fillStyle = this.theme.css.page;
    this.shadeBand((x) => paused[x] * 0.65, this.y(rows[0]), rows.length * ROW_HEIGHT);
  }

  /** Cuts the end off a label that does not fit. @param {string} text @param {number} room */
  fit(text, room) {
    let shown = text.slice(0, MAX_LABEL_LENGTH);
    for (
      let width, length = shown.length;
      (width = this.context.measureText(shown).width) > room;
    ) {
      length = Math.min(length - 1, Math.floor((length * room) / width));
      if (length < 2) return '';
      shown = `${text.slice(0, length)}…`;
    }
    return shown;
  }

  /** @param {Frame} frame */
  boxOf(frame) {
    const left = Math.round(this.x(frame.start));
    return { left, y: this.y(frame.row), width: Math.max(1, Math.round(this.x(frame.end)) - left) };
  }

  /** @param {Frame} frame */
  frame(frame) {
    const { context } = this;
    const { left, y, width } = this.boxOf(frame);
    [context.fillStyle] = this.theme.frameColours(frame, this.choices);
    if (width < 5) {
      context.fillRect(left, y, width, ROW_HEIGHT - 1);
      return;
    }
    context.beginPath();
    context.roundRect(left, y, width - 1, ROW_HEIGHT - 1, 2);
    context.fill();
    if (frame.merged) this.stripes(left, y, width);
  }

  /** Its text, a red end if it never returned, and dashes if it is estimated. @param {Frame} frame */
  label(frame) {
    const { context, theme } = this;
    const { left, y, width } = this.boxOf(frame);
    if (frame.unfinished) {
      context.fillStyle = theme.css.danger;
      context.fillRect(Math.max(left, left + width - 4), y, Math.min(3, width), ROW_HEIGHT - 1);
    }
    if (width < 5) return;
    if (frame.estimated) {
      context.fillStyle = theme.css.page;
      for (let x = left + 2; x < left + width - 1; x += 6)
        context.fillRect(x, y + ROW_HEIGHT - 3, 3, 2);
    }
    const x = Math.max(left, 0) + LABEL_PADDING;
    const room = Math.min(left + width, this.view.width) - x - LABEL_PADDING;
    if (room <= 16) return;
    [, context.fillStyle] = theme.frameColours(frame, this.choices);
    const text = frame.estimated ? `≈${frame.label}` : frame.label;
    context.fillText(this.fit(text, room), x, y + ROW_HEIGHT / 2);
  }

  /** Marks a frame as merged. @param {number} left @param {number} y @param {number} width */
  stripes(left, y, width) {
    const { context } = this;
    context.fillStyle = this.theme.css.page;
    context.globalAlpha = 0.4;
    for (let x = left + 2; x < left + width - 1; x += 3) context.fillRect(x, y, 1, ROW_HEIGHT - 1);
    context.globalAlpha = 1;
  }

  /** @param {Frame} frame @param {number} thickness */
  outline(frame, thickness) {
    const { context } = this;
    const left = Math.round(this.x(frame.start));
    const width = Math.max(2, Math.round(this.x(frame.end)) - left - 1);
    context.strokeStyle = this.theme.css.text;
    context.lineWidth = thickness;
    context.beginPath();
    context.roundRect(left, this.y(frame.row), width, ROW_HEIGHT - 1, 2);
    context.stroke();
  }

  /** Up to two points, and the distance between them. @param {number[]} points */
  range(points) {
    if (!points.length) return;
    const { context, view, theme } = this;
    const [from, to] = [Math.min(...points), Math.max(...points)];
    const [left, right] = [Math.round(this.x(from)), Math.round(this.x(to))];
    context.fillStyle = theme.css.accent;
    for (const x of [left, right]) context.fillRect(x, 0, 1, view.height);
    if (points.length < 2) return;
    context.globalAlpha = 0.15;
    context.fillRect(left, 0, right - left, view.height);
    context.globalAlpha = 1;
    const text = formatLength(to - from);
    const width = context.measureText(text).width + 12;
    const x = Math.max(0, Math.min((left + right - width) / 2, view.width - width));
    context.fillRect(x, 2, width, AXIS_HEIGHT - 5);
    context.fillStyle = theme.css.onAccent;
    context.fillText(text, x + 6, AXIS_HEIGHT / 2);
  }
}
