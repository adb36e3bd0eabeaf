// The strip above the chart: the whole scene in small, with the visible range marked.

import { byId, clearCanvas, followDrag } from './dom.js';
import { formatCounted } from './format.js';
import { addActivity, noActivity } from './spans.js';

const OVERVIEW_DEPTH = 32;

export class Overview {
  canvas = /** @type {HTMLCanvasElement} */ (byId('overview'));
  picture = document.createElement('canvas');
  stale = true;

  /** @param {import('./chart.js').Chart} chart */
  constructor(chart) {
    this.chart = chart;
    this.canvas.addEventListener('pointerdown', (event) => this.startDrag(event));
    this.canvas.addEventListener('dblclick', () => chart.showAll());
  }

  /** @param {PointerEvent} event */
  positionOf(event) {
    const { start, end } = this.chart.scene;
    const { left, width } = this.canvas.getBoundingClientRect();
    return start + ((event.clientX - left) / width) * (end - start);
  }

  /** Moves the range if the drag starts inside it, and otherwise makes one. @param {PointerEvent} down */
  startDrag(down) {
    const { chart } = this;
    const { from, to } = chart;
    const anchor = this.positionOf(down);
    const moves = chart.zoomed() && anchor > from && anchor < to;
    followDrag(
      down,
      (event) => {
        const here = this.positionOf(event);
        if (moves) chart.show(from + here - anchor, to + here - anchor);
        else
          chart.show(
            Math.max(Math.min(anchor, here), chart.scene.start),
            Math.min(Math.max(anchor, here), chart.scene.end),
          );
      },
      (moved) => {
        if (!moved) chart.show(anchor - (to - from) / 2, anchor + (to - from) / 2);
      },
    );
  }

  /** @param {number} width @param {number} height */
  drawPicture(width, height) {
    const { scene, theme } = this.chart;
    const context = clearCanvas(this.picture, width, height);
    this.stale = false;
    if (scene.emptiness()) return;
    const { busy, idle } = this.chart.timeline.layout;
    if (scene === this.chart.timeline && busy.length + idle.length > 1) {
      this.drawLoad(context, [...busy, ...idle], width, height);
      return;
    }
    const scale = width / (scene.end - scene.start);
    const band = (height - 2) / Math.max(10, Math.min(scene.rows, OVERVIEW_DEPTH));
    for (let row = 0; row < scene.rows; row++) {
      const depth = scene.depthOf(row);
      if (depth >= OVERVIEW_DEPTH) continue;
      for (const frame of scene.frames(row, scene.start, scene.end, 2 / scale)) {
        const { start, end } = frame;
        [context.fillStyle] = theme.frameColours(frame, this.chart.state.now);
        context.fillRect(
          (start - scene.start) * scale,
          1 + depth * band,
          Math.max(1, (end - start) * scale),
          band,
        );
      }
    }
  }

  /**
   * Several threads' frames would hide each other, so this draws how many were on a CPU.
   * @param {CanvasRenderingContext2D} context
   * @param {number[]} threads
   * @param {number} width
   * @param {number} height
   */
  drawLoad(context, threads, width, height) {
    const { timeline, theme } = this.chart;
    const activity = noActivity(width);
    for (const thread of threads)
      addActivity(timeline.spans, thread, timeline.start, timeline.end, activity);
    const running = activity.open.map((open, x) => Math.max(0, open - activity.paused[x]));
    for (const [counts, colour] of /** @type {const} */ ([
      [activity.open, theme.css.muted],
      [running, theme.css.busy],
    ])) {
      const scale = (height - 3) / Math.max(1, ...counts) / (counts === running ? 1.5 : 1);
      context.fillStyle = colour;
      counts.forEach((count, x) => context.fillRect(x, height, 1, -count * scale));
    }
    const most = formatCounted(Math.round(Math.max(...activity.open)), 'thread');
    context.fillStyle = theme.css.dim;
    context.font = `10px ${theme.css.sans}`;
    context.fillText(`Grey: in a call, up to ${most}. Orange: CPU use`, 6, 8);
  }

  draw() {
    const { scene, from, to, theme } = this.chart;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (this.stale) this.drawPicture(width, height);
    const context = clearCanvas(this.canvas, width, height);
    context.drawImage(this.picture, 0, 0, width, height);
    if (!this.chart.zoomed()) return;
    const scale = width / (scene.end - scene.start);
    const left = (from - scene.start) * scale;
    const right = Math.max(left + 1, (to - scene.start) * scale);
    context.fillStyle = theme.css.page;
    context.globalAlpha = 0.65;
    context.fillRect(0, 0, left, height);
    context.fillRect(right, 0, width - right, height);
    context.globalAlpha = 1;
    context.strokeStyle = theme.css.accent;
    context.lineWidth = 2;
    context.strokeRect(left, 1, right - left, height - 2);
  }
}
