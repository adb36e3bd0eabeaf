// Which threads the timeline shows, and how deep: a heading for each, and under it its lanes.

import { laneCount, spansWithin } from './spans.js';
import { firstAtLeast, offsetsOf, sumOf } from './unpack.js';

const FEW_LANES = 4;
const FEW_THREADS = 8;
/** Stands in `order` for the heading of the idle threads. */
export const IDLE_GROUP = -1;

export class Layout {
  /** Threads, from the top down. @type {number[]} */
  order = [];
  firstRow = new Uint32Array(1);
  rows = 0;
  showsIdle = false;

  /**
   * @param {import('./threads.js').Thread[]} threads
   * @param {import('./spans.js').Spans} spans
   */
  constructor(threads, spans) {
    this.spans = spans;
    const active = [...threads.keys()].filter((thread) => threads[thread].isActive);
    const ranked = [...active].sort((a, b) => threads[b].cpu - threads[a].cpu);
    const isMany = active.length > FEW_THREADS;
    /** @param {number} thread */
    const isIdle = (thread) =>
      isMany && !threads[thread].isSuspect && threads[thread].cpu < threads[ranked[0]].cpu / 100;
    this.idle = active.filter(isIdle);
    this.busy = active.filter((thread) => !isIdle(thread));
    /** By thread: how many lanes have a row. One deep thread must not push the rest out of sight. */
    this.shown = threads.map(() => 0);
    const suspects = ranked.filter((thread) => threads[thread].isSuspect);
    const first = [...new Set([...suspects.slice(0, FEW_THREADS / 2), ...ranked])];
    for (const thread of first.slice(0, FEW_THREADS).filter((each) => !isIdle(each)))
      this.shown[thread] = active.length > 1 ? this.busyLanesOf(thread) : laneCount(spans, thread);
    this.update();
  }

  /** Leaves out the deep levels that are nearly empty. @param {number} thread */
  busyLanesOf(thread) {
    const { spans } = this;
    /** @param {number} depth */
    const busy = (depth) => sumOf(spans.total.wall.subarray(...spansWithin(spans, thread, depth)));
    const [lanes, least] = [laneCount(spans, thread), busy(0) / 100];
    let depth = Math.min(lanes, FEW_LANES);
    while (depth < lanes && busy(depth) > least) depth++;
    return lanes - depth < FEW_LANES ? lanes : depth;
  }

  update() {
    const { busy, idle, showsIdle, shown } = this;
    this.order = busy.concat(idle.length ? IDLE_GROUP : [], showsIdle ? idle : []);
    this.firstRow = offsetsOf(this.order.map((thread) => 1 + (shown[thread] ?? 0)));
    this.rows = this.firstRow[this.order.length];
  }

  /** A heading has depth -1. @param {number} row */
  placeOf(row) {
    const index = firstAtLeast(this.firstRow, row + 1, 0, this.firstRow.length) - 1;
    return { thread: this.order[index], depth: row - this.firstRow[index] - 1 };
  }

  /** Unfolds what it takes for the lane to have a row. @param {number} thread @param {number} depth */
  reveal(thread, depth) {
    this.showsIdle ||= this.idle.includes(thread);
    if (depth >= this.shown[thread]) this.shown[thread] = laneCount(this.spans, thread);
    this.update();
    return this.firstRow[this.order.indexOf(thread)] + 1 + depth;
  }

  /** Unfolds every thread or, if that is done, folds every one. */
  toggleAll() {
    const lanes = this.shown.map((_, thread) => laneCount(this.spans, thread));
    this.showsIdle = this.shown.some((count, thread) => count < lanes[thread]);
    this.shown = this.showsIdle ? lanes : lanes.fill(0);
    this.update();
  }

  /** @param {number} thread or IDLE_GROUP */
  toggle(thread) {
    if (thread === IDLE_GROUP) this.showsIdle = !this.showsIdle;
    else {
      const lanes = laneCount(this.spans, thread);
      this.shown[thread] = this.shown[thread] < lanes ? lanes : 0;
    }
    this.update();
  }
}
