// The strip above the chart: the whole scene in small, with the visible range marked.

import { byId, clearCanvas, followDrag } from './dom.js';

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
    const scale = width / (scene.end - scene.start);
    const band = (height - 2) / Math.max(10, Math.min(scene.rows, OVERVIEW_DEPTH));
    for (let row = 0; row < scene.rows; row++) {
      const depth = scene.depthOf(row);
      if (depth >= OVERVIEW_DEPTH) continue;
      for (const { start, end, fn } of scene.frames(row, scene.start, scene.end, 2 / scale)) {
        [context.fillStyle] = theme.frameColours(fn, this.chart.state.now);
        context.fillRect(
          (start - scene.start) * scale,
          1 + depth * band,
          Math.max(1, (end - start) * scale),
          band,
        );
      }
    }
    this.stale = false;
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
