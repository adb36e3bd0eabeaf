// The window on a scene: which range and rows are visible, and which frame has the cursor.

import { byId, clearCanvas } from './dom.js';
import { FlameScene } from './flame.js';
import { foldRecursion } from './fold.js';
import { showStatus } from './footer.js';
import { Overview } from './overview.js';
import { Painter } from './paint.js';
import { AXIS_HEIGHT, ROW_HEIGHT } from './scene.js';
import { TimelineScene } from './timeline.js';
import { hideTooltip, showTooltip } from './tooltip.js';

/** @typedef {import('./scene.js').Frame} Frame */
/** @typedef {import('./scene.js').Scene} Scene */

const MIN_RANGE = 20;
const MAX_TRUNK = 200;

export class Chart {
  canvas = /** @type {HTMLCanvasElement} */ (byId('canvas'));
  scroller = byId('scroller');
  from = 0;
  to = 1;
  /** @type {Frame | null} */
  cursor = null;
  /** @type {Frame | null} */
  hovered = null;
  /** The range that is being dragged out. @type {[number, number] | null} */
  marked = null;
  /** @type {WeakMap<Scene, {from: number, to: number, scroll: number}>} */
  positions = new WeakMap();
  /** @type {Map<string, FlameScene>} */
  flames = new Map();
  /** @type {import('./model.js').Tree | null} */
  folded = null;
  pending = false;

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./model.js').Tree} tree
   * @param {import('./model.js').Timeline} timeline
   * @param {import('./state.js').State} state
   * @param {import('./theme.js').Theme} theme
   */
  constructor(model, tree, timeline, state, theme) {
    this.model = model;
    this.tree = tree;
    this.state = state;
    this.theme = theme;
    this.timeline = new TimelineScene(model, timeline);
    /** @type {Scene} */
    this.scene = this.timeline;
    [this.from, this.to] = [this.scene.start, this.scene.end];
    this.overview = new Overview(this);
    state.watch(['time', 'fold', 'focus'], () => this.flames.clear());
    state.watch(['view', 'time', 'fold', 'focus'], () => this.changeScene());
    state.watch(['selected', 'matches', 'dark'], () => this.redrawAll());
    state.watch(['selected'], () => {
      if (this.cursor?.fn !== state.now.selected) this.cursor = null;
    });
    state.watch(['slowCall'], () => this.showSlowCall());
    new ResizeObserver(() => this.redrawAll()).observe(this.scroller);
    this.scroller.addEventListener('scroll', () => this.redraw());
  }

  flameScene() {
    const choices = this.state.now;
    const tree = choices.fold ? (this.folded ??= foldRecursion(this.tree)) : this.tree;
    const scene = this.flames.get(choices.view) ?? new FlameScene(this.model, tree, choices);
    this.flames.set(choices.view, scene);
    return scene;
  }

  changeScene() {
    this.positions.set(this.scene, {
      from: this.from,
      to: this.to,
      scroll: this.scroller.scrollTop,
    });
    this.scene = this.state.now.view === 'timeline' ? this.timeline : this.flameScene();
    const { from, to, scroll } = this.positions.get(this.scene) ?? {
      from: this.scene.start,
      to: this.scene.end,
      scroll: this.trunkHeight(),
    };
    this.cursor = null;
    this.fitHeight();
    this.scroller.scrollTop = scroll;
    this.overview.stale = true;
    this.show(from, to);
  }

  /** A long run of full-width frames at the top says little, so most of it starts out of sight. */
  trunkHeight() {
    const { scene } = this;
    const range = scene.end - scene.start;
    const limit = Math.min(scene.rows, MAX_TRUNK);
    let row = 1;
    for (; row < limit; row++) {
      const frames = scene.frames(row, scene.start, scene.end, range / 100);
      if (!frames.some(({ start, end }) => end - start > range * 0.97)) break;
    }
    const isLong = row * ROW_HEIGHT > this.scroller.clientHeight / 2 && row < limit;
    return isLong ? (row - 2) * ROW_HEIGHT : 0;
  }

  fitHeight() {
    const height = AXIS_HEIGHT + this.scene.rows * ROW_HEIGHT;
    byId('extent').style.height = `max(100%, ${height}px)`;
  }

  showSlowCall() {
    const { slowCall } = this.state.now;
    if (!slowCall) return;
    const frame = this.timeline.revealSlowCall(slowCall.index);
    const start = Math.min(frame.start, this.timeline.timeline.slowest.start[slowCall.index]);
    const margin = (frame.end - start) / 2;
    this.fitHeight();
    this.show(start - margin, frame.end + margin);
    this.scroller.scrollTop = frame.row * ROW_HEIGHT - this.scroller.clientHeight / 2;
    this.scroller.focus();
    this.cursor = frame;
    this.describeCursor();
  }

  /** How much of the axis one pixel covers. */
  pixel() {
    return (this.to - this.from) / Math.max(1, this.scroller.clientWidth);
  }

  zoomed() {
    return this.from > this.scene.start || this.to < this.scene.end;
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const { start, end } = this.scene;
    const range = Math.min(Math.max(to - from, MIN_RANGE), end - start);
    this.from = Math.max(start, Math.min((from + to - range) / 2, end - range));
    this.to = this.from + range;
    this.hovered = null;
    hideTooltip();
    this.redraw();
  }

  showAll() {
    this.show(this.scene.start, this.scene.end);
  }

  /** @param {number} factor @param {number} centre stays where it is */
  zoom(factor, centre) {
    if (factor > 1 && this.to - this.from <= MIN_RANGE) return;
    this.show(centre - (centre - this.from) / factor, centre + (this.to - centre) / factor);
  }

  /** @param {number} distance */
  pan(distance) {
    this.show(this.from + distance, this.to + distance);
  }

  /** The frames of a row as they are drawn. @param {number} row */
  visibleFrames(row) {
    if (row < 0 || row >= this.scene.rows) return [];
    const grain = this.pixel() * (this.scene === this.timeline ? 2 : 0.5);
    return this.scene.frames(row, this.from, this.to, grain);
  }

  /** Gives a frame the cursor, scrolls to it and selects its function. @param {Frame} frame */
  moveCursor(frame) {
    this.cursor = frame;
    const top = frame.row * ROW_HEIGHT;
    const lowest = top + AXIS_HEIGHT + ROW_HEIGHT - this.scroller.clientHeight;
    this.scroller.scrollTop = Math.max(lowest, Math.min(this.scroller.scrollTop, top));
    this.state.set({ selected: frame.fn });
    this.redraw();
  }

  describeCursor() {
    if (!this.cursor) return;
    const { left, top } = this.scroller.getBoundingClientRect();
    const x = Math.max(0, (this.cursor.start - this.from) / this.pixel());
    const y = AXIS_HEIGHT + (this.cursor.row + 0.5) * ROW_HEIGHT - this.scroller.scrollTop;
    showTooltip(this.model, this.scene.describe(this.cursor), left + x, top + y);
  }

  redrawAll() {
    this.overview.stale = true;
    this.redraw();
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      this.draw();
    });
  }

  draw() {
    const { scene, from, to } = this;
    const { clientWidth: width, clientHeight: height, scrollTop: scroll } = this.scroller;
    if (!width) return;
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    const context = clearCanvas(this.canvas, width, height);
    const painter = new Painter(context, this.theme, this.state.now, {
      from,
      to,
      width,
      height,
      scroll,
    });
    painter.grid();
    const limit = Math.min(scene.rows, (scroll + height) / ROW_HEIGHT);
    for (let row = Math.floor(scroll / ROW_HEIGHT); row < limit; row++) {
      if (scene.heading(row)) painter.heading(row, scene.heading(row));
      for (const frame of this.visibleFrames(row)) painter.frame(frame);
    }
    if (this.hovered) painter.outline(this.hovered, 1);
    if (this.cursor) painter.outline(this.cursor, 2);
    painter.axis();
    const top = Math.min(scene.rows - 1, Math.round(scroll / ROW_HEIGHT));
    const inThread = scene === this.timeline && top > 0 && scene.depthOf(top) >= 0;
    painter.above(inThread ? this.timeline.threadName(top) : '');
    if (this.marked) painter.range(...this.marked);
    this.overview.draw();
    showStatus(this.model, scene, from, to);
  }
}
