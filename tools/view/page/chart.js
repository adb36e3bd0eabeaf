// The window on a scene: which range and rows are visible, and which frame has the cursor.

import { byId, clearCanvas } from './dom.js';
import { FlameScene } from './flame.js';
import { showStatus } from './footer.js';
import { NO_FUNCTION } from './kinds.js';
import { Overview } from './overview.js';
import { Painter } from './paint.js';
import { AXIS_HEIGHT, ROW_HEIGHT } from './scene.js';
import { DetailFetcher } from './server.js';
import { TimelineScene } from './timeline.js';
import { hideTooltip, showTooltip } from './tooltip.js';
import { Tracks } from './tracks.js';

/** @typedef {import('./scene.js').Frame} Frame */
/** @typedef {import('./scene.js').Scene} Scene */
/** @typedef {import('./timeline.js').SpanFrame} SpanFrame */
/** @typedef {import('./timeline.js').CallPlace} CallPlace */

const MIN_RANGE = 20;
const MAX_TRUNK = 200;
/** A frame of fewer pixels is not yet in view. */
const MIN_VISIBLE_WIDTH = 12;

export class Chart {
  canvas = /** @type {HTMLCanvasElement} */ (byId('canvas'));
  scroller = byId('scroller');
  from = 0;
  to = 1;
  /** @type {Frame | null} */
  cursor = null;
  /** A call that is to have the cursor once the server has sent it. @type {CallPlace | null} */
  wanted = null;
  /** @type {Frame | null} */
  hovered = null;
  /** Where the pointer is on the axis, while it is over the chart. @type {number | null} */
  pointer = null;
  /** The range that is being dragged out. @type {[number, number] | null} */
  marked = null;
  /** The points that are measured between: none, one or two. @type {number[]} */
  measured = [];
  /** By the choices that make a scene. @type {Map<string, {from: number, to: number, scroll: number}>} */
  positions = new Map();
  sceneKey = '';
  pending = false;
  onMove = () => {};

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./spans.js').Spans} spans
   * @param {import('./state.js').State} state
   * @param {import('./theme.js').Theme} theme
   */
  constructor(model, spans, state, theme) {
    this.model = model;
    this.state = state;
    this.theme = theme;
    this.timeline = new TimelineScene(model, spans);
    this.fetcher = new DetailFetcher(this.timeline, () => {
      this.findCall(this.wanted ?? state.now.call);
      this.redraw();
    });
    /** @type {Scene} */
    this.scene = this.timeline;
    this.overview = new Overview(this);
    this.tracks = new Tracks(this);
    state.watch(['view', 'time', 'fold', 'focus', 'side'], () => this.changeScene());
    state.watch(['selected', 'matches', 'matchedThreads', 'dark'], () => this.redrawAll());
    state.watch(['selected'], () => {
      if (this.cursor && this.cursor.fn !== state.now.selected) this.dropCursor();
    });
    state.watch(['slowCall'], () => this.showSlowCall());
    new ResizeObserver(() => this.redrawAll()).observe(this.scroller);
    this.scroller.addEventListener('scroll', () => this.redraw());
  }

  changeScene() {
    const { view, time, fold, focus, side } = this.state.now;
    const key = view === 'timeline' ? view : [view, time, fold, focus, side].join();
    if (key === this.sceneKey) return;
    const position = { from: this.from, to: this.to, scroll: this.scroller.scrollTop };
    this.positions.set(this.sceneKey, position);
    this.sceneKey = key;
    this.scene = view === 'timeline' ? this.timeline : new FlameScene(this.model, this.state.now);
    const { from, to, scroll } = this.positions.get(key) ?? {
      from: this.scene.start,
      to: this.scene.end,
      scroll: this.trunkHeight(),
    };
    this.measured = [];
    this.fitHeight();
    this.scroller.scrollTop = scroll;
    this.overview.stale = true;
    this.show(from, to);
    this.dropCursor();
  }

  /** A long run of full-width frames at the top says little, so most of it starts out of sight. */
  trunkHeight() {
    const { scene } = this;
    const range = scene.end - scene.start;
    const limit = Math.min(scene.rows, MAX_TRUNK);
    let row = 1;
    for (; row < limit; row++) {
      const frames = scene.frames(row, scene.start, scene.end, range / 100);
      if (!frames.some(({ start, end }) => end - start > range * 0.9)) break;
    }
    const isLong = row * ROW_HEIGHT > this.scroller.clientHeight / 2 && row < limit;
    return isLong ? (row - 2) * ROW_HEIGHT : 0;
  }

  fitHeight() {
    const height = AXIS_HEIGHT + this.scene.rows * ROW_HEIGHT;
    byId('extent').style.height = `max(100%, ${height}px)`;
  }

  /** Scrolls a row to the middle, unless it is well in view. @param {number} row */
  centreRow(row) {
    const { scroller } = this;
    this.fitHeight();
    const y = row * ROW_HEIGHT - scroller.scrollTop;
    if (y < 0 || y > scroller.clientHeight * 0.7)
      scroller.scrollTop = row * ROW_HEIGHT - scroller.clientHeight / 2;
    this.redraw();
  }

  /** Gives the cursor to a call on the timeline, if it is there. @param {CallPlace | null} place */
  findCall(place) {
    const frame = place && this.scene === this.timeline ? this.timeline.frameAt(place) : null;
    if (!frame) return null;
    this.fitHeight();
    this.wanted = frame.merged && this.model.summary.served ? place : null;
    if (!frame.merged) this.setCursor(frame);
    return frame;
  }

  /** Goes where an address says. @param {number[] | null} range @param {CallPlace | null} call */
  restore(range, call) {
    this.dropCursor();
    this.show(range?.[0] ?? this.scene.start, range?.[1] ?? this.scene.end);
    const frame = this.findCall(call);
    if (frame) this.centreRow(frame.row);
  }

  showSlowCall() {
    const { slowCall } = this.state.now;
    if (!slowCall) return;
    const [thread, depth, first, start, end] = /** @type {const} */ ([
      'thread',
      'depth',
      'start',
      'pieceStart',
      'pieceEnd',
    ]).map((key) => this.model.slowest[key][slowCall.index]);
    const frame = this.findCall({ thread, depth, start, end });
    const [from, to] = [first, frame && !frame.merged ? frame.end : end];
    this.show(from - (to - from) / 2, to + (to - from) / 2);
    if (frame) this.centreRow(frame.row);
    this.scroller.focus();
    this.describeCursor();
  }

  /** Zooms only if it must. @param {Frame} frame */
  bringIntoView({ start, end, row }) {
    const shown = Math.min(end, this.to) - Math.max(start, this.from);
    const range = Math.min(this.to - this.from, (end - start) * 10);
    if (shown < MIN_VISIBLE_WIDTH * this.pixel())
      this.show(
        Math.min(start, (start + end - range) / 2),
        Math.max(end, (start + end + range) / 2),
      );
    this.centreRow(row);
  }

  /** Puts the cursor on its widest frame. @param {number} fn */
  revealFunction(fn) {
    const frame = this.scene.find(fn);
    if (!frame) return false;
    this.bringIntoView(frame);
    this.setCursor(frame);
    return true;
  }

  /** @param {number} thread */
  revealThread(thread) {
    this.state.set({ view: 'timeline' });
    this.dropCursor();
    this.centreRow(this.timeline.layout.reveal(thread, 0) - 1);
  }

  /** @param {number} row a heading */
  toggleThread(row) {
    const { layout } = this.timeline;
    layout.toggle(layout.placeOf(row).thread);
    this.relayout();
  }

  relayout() {
    this.dropCursor();
    this.fitHeight();
    this.redrawAll();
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
    this.onMove();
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

  /** @param {number[]} points */
  measure(points) {
    this.measured = points;
    this.redraw();
  }

  /** Ends the measurement that is begun, or begins one. @param {number} point */
  measureTo(point) {
    this.measure(this.measured.length === 1 ? [...this.measured, point] : [point]);
  }

  /** The frames of a row as they are drawn. @param {number} row */
  visibleFrames(row) {
    if (row < 0 || row >= this.scene.rows) return [];
    const grain = this.pixel() * (this.scene === this.timeline ? 2 : 0.5);
    return this.scene.frames(row, this.from, this.to, grain);
  }

  /** A frame that has no function leaves the selection as it is. @param {Frame} frame */
  setCursor(frame) {
    this.cursor = frame;
    this.wanted = null;
    const isCall = this.scene === this.timeline && !frame.merged;
    this.state.set({
      selected: frame.fn === NO_FUNCTION ? this.state.now.selected : frame.fn,
      call: isCall ? this.timeline.callOf(/** @type {SpanFrame} */ (frame)) : null,
    });
    this.redraw();
  }

  dropCursor() {
    this.cursor = this.wanted = null;
    this.state.set({ call: null });
  }

  /** Gives a frame the cursor, scrolls to it and selects its function. @param {Frame} frame */
  moveCursor(frame) {
    const top = frame.row * ROW_HEIGHT;
    const lowest = top + AXIS_HEIGHT + ROW_HEIGHT - this.scroller.clientHeight;
    this.scroller.scrollTop = Math.max(lowest, Math.min(this.scroller.scrollTop, top));
    this.setCursor(frame);
  }

  /** Shows its tooltip. @param {Frame} frame @param {number} [x] in the window */
  describe(frame, x) {
    const box = this.scroller.getBoundingClientRect();
    const [left, right] = [frame.start, frame.end].map(
      (position) => box.left + Math.max(0, (position - this.from) / this.pixel()),
    );
    const top = box.top + AXIS_HEIGHT + frame.row * ROW_HEIGHT - this.scroller.scrollTop;
    const place = { left, right, top, bottom: top + ROW_HEIGHT };
    showTooltip(this.model, this.scene.describe(frame), place, x ?? left);
  }

  describeCursor() {
    if (this.cursor) this.describe(this.cursor);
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

  /**
   * Draws the headings and the time off the CPU, and returns the threads whose lanes are in view.
   * @param {Painter} painter
   * @param {number[]} rows
   */
  drawThreads(painter, rows) {
    const { timeline, from, to } = this;
    const { width } = painter.view;
    /** By thread: the rows of its lanes. @type {Map<number, number[]>} */
    const lanes = new Map();
    for (const row of rows) {
      const heading = timeline.heading(row);
      const { thread } = timeline.layout.placeOf(row);
      if (heading)
        painter.heading(row, heading, timeline.activity(heading.threads, from, to, width));
      else lanes.set(thread, [...(lanes.get(thread) ?? []), row]);
    }
    for (const [thread, own] of lanes)
      painter.pauses(own, timeline.activity([thread], from, to, width).paused);
    return [...lanes.keys()];
  }

  draw() {
    const { scene, timeline, from, to } = this;
    const { clientWidth: width, clientHeight: height, scrollTop: scroll } = this.scroller;
    if (!width) return;
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    const context = clearCanvas(this.canvas, width, height);
    const view = { from, to, width, height, scroll };
    const painter = new Painter(context, this.theme, this.state.now, view);
    byId('empty').textContent = scene.emptiness();
    const rows = [];
    const limit = scene.emptiness() ? 0 : Math.min(scene.rows, (scroll + height) / ROW_HEIGHT);
    for (let row = Math.floor(scroll / ROW_HEIGHT); row < limit; row++) rows.push(row);

    if (rows.length) painter.grid();
    const frames = rows.flatMap((row) => this.visibleFrames(row));
    // The selection is drawn last, so that it is never pale.
    const { selected } = this.state.now;
    for (const frame of frames) if (frame.fn !== selected) painter.frame(frame);
    if (scene === timeline) this.fetcher.want(this.drawThreads(painter, rows), from, to);
    for (const frame of frames) if (frame.fn === selected) painter.frame(frame);
    byId('chart').ariaBusy = String(this.fetcher.isBusy);
    for (const frame of frames) painter.label(frame);
    if (this.hovered) painter.outline(this.hovered, 1);
    if (this.cursor) painter.outline(this.cursor, 2);
    if (rows.length) painter.axis();
    const top = Math.min(scene.rows - 1, Math.round(scroll / ROW_HEIGHT));
    const inThread = scene === timeline && top > 0 && scene.depthOf(top) >= 0;
    painter.above(inThread ? this.model.threads[timeline.layout.placeOf(top).thread].title : '');
    painter.range(this.marked ?? this.measured);
    this.overview.draw();
    this.tracks.draw(width);
    showStatus(this.model, scene, from, to, this.measured);
  }
}
