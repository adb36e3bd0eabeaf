// Draws the visible part of a scene.

import { formatCounted, formatInstant } from './format.js';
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

  /** @param {number} row @param {string} text */
  heading(row, text) {
    const {
      context,
      theme: { css },
    } = this;
    context.fillStyle = css.panel;
    context.fillRect(0, this.y(row), this.view.width, ROW_HEIGHT - 1);
    context.fillStyle = css.text;
    context.fillText(text, 8, this.y(row) + ROW_HEIGHT / 2);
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
  frame(frame) {
    const { context } = this;
    const [fill, ink] = this.theme.frameColours(frame.fn, this.choices);
    const [left, y] = [Math.round(this.x(frame.start)), this.y(frame.row)];
    const width = Math.max(1, Math.round(this.x(frame.end)) - left);
    context.fillStyle = fill;
    if (width < 5) {
      context.fillRect(left, y, width, ROW_HEIGHT - 1);
      return;
    }
    context.beginPath();
    context.roundRect(left, y, width - 1, ROW_HEIGHT - 1, 2);
    context.fill();
    if (frame.merged) this.stripes(left, y, width);
    const x = Math.max(left, 0) + LABEL_PADDING;
    const room = Math.min(left + width, this.view.width) - x - LABEL_PADDING;
    context.fillStyle = ink;
    if (room > 16) context.fillText(this.fit(frame.label, room), x, y + ROW_HEIGHT / 2);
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

  /** The range that is being dragged out. @param {number} from @param {number} to */
  range(from, to) {
    const { context } = this;
    context.fillStyle = this.theme.css.accent;
    context.globalAlpha = 0.2;
    context.fillRect(this.x(from), 0, this.x(to) - this.x(from), this.view.height);
    context.globalAlpha = 1;
  }
}
