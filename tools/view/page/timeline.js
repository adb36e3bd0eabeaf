// The threads' timelines as a scene: a heading for each thread, and under it a row for each depth.

import { formatCount, formatCounted, formatDuration, formatInstant } from './format.js';
import { NO_FUNCTION, offsetsOf, SAMPLED, SPAN, sumOf } from './model.js';

/** @typedef {import('./scene.js').Frame & {first: number, last: number}} SpanFrame */

const FEW_LANES = 4;

/** @type {[number, string][]} */
const SPAN_NOTES = [
  [SPAN.continued, 'It began earlier: this is a later part of the call.'],
  [SPAN.suspended, 'It is suspended or cut off here, and goes on later.'],
  [SPAN.unfinished, 'It never returned.'],
  [SPAN.unwound, 'A jump or an exception ended it.'],
];

/**
 * The first index from `low` whose value is at least `wanted`, or `high`.
 * @param {ArrayLike<number>} sorted
 * @param {number} wanted
 * @param {number} low
 * @param {number} high
 */
function firstAtLeast(sorted, wanted, low, high) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class TimelineScene {
  firstRow = new Uint32Array(1);
  rows = 0;

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./model.js').Timeline} timeline
   */
  constructor(model, timeline) {
    this.model = model;
    this.timeline = timeline;
    this.start = timeline.start;
    this.end = Math.max(timeline.end, timeline.start + 1);
    /** By thread: how many lanes have a row. One deep thread must not push the rest out of sight. */
    this.shown = timeline.threads.name.map((_, thread) => this.lanesOf(thread));
    if (this.shown.filter(Boolean).length > 1) {
      this.shown = this.shown.map((lanes, thread) => lanes && this.busyLanesOf(thread));
    }
    this.layOut();
  }

  /** @param {number} thread */
  lanesOf(thread) {
    const { firstLane } = this.timeline.threads;
    return firstLane[thread + 1] - firstLane[thread];
  }

  /** Leaves out the deep levels that are nearly empty. @param {number} thread */
  busyLanesOf(thread) {
    const { threads, firstSpan, spans } = this.timeline;
    /** @param {number} depth */
    const busy = (depth) => {
      const lane = threads.firstLane[thread] + depth;
      return sumOf(spans.total.wall.subarray(firstSpan[lane], firstSpan[lane + 1]));
    };
    const [lanes, least] = [this.lanesOf(thread), busy(0) / 100];
    let depth = Math.min(lanes, FEW_LANES);
    while (depth < lanes && busy(depth) > least) depth++;
    return lanes - depth < FEW_LANES ? lanes : depth;
  }

  layOut() {
    this.firstRow = offsetsOf(this.shown.map((lanes) => lanes && 1 + lanes));
    this.rows = this.firstRow[this.shown.length];
  }

  /** @param {number} row */
  threadOf(row) {
    return firstAtLeast(this.firstRow, row + 1, 0, this.firstRow.length) - 1;
  }

  /** -1 for a heading. @param {number} row */
  depthOf(row) {
    return row - this.firstRow[this.threadOf(row)] - 1;
  }

  /** @param {number} row */
  heading(row) {
    const thread = this.threadOf(row);
    if (this.depthOf(row) >= 0) return '';
    const hidden = this.lanesOf(thread) - this.shown[thread];
    if (!hidden) return `▾  ${this.threadName(row)}`;
    return `▸  ${this.threadName(row)}  ·  click for ${formatCounted(hidden, 'deeper level')}`;
  }

  /** @param {number} row */
  threadName(row) {
    return this.timeline.threads.name[this.threadOf(row)];
  }

  /** @param {number} row a heading */
  toggle(row) {
    const thread = this.threadOf(row);
    this.shown[thread] = this.shown[thread] < this.lanesOf(thread) ? this.lanesOf(thread) : 1;
    this.layOut();
  }

  /**
   * The spans of a lane that touch a range of time, as the first and one past the last.
   * @param {number} lane
   * @param {number} from
   * @param {number} to
   */
  spansWithin(lane, from, to) {
    const { spans, firstSpan } = this.timeline;
    const first = firstAtLeast(spans.end, from, firstSpan[lane], firstSpan[lane + 1]);
    return [first, firstAtLeast(spans.start, Math.floor(to) + 1, first, firstSpan[lane + 1])];
  }

  /**
   * Neighbours that are narrower than the grain become one frame, in the colour of the longest.
   * @param {number} row
   * @param {number} from
   * @param {number} to
   * @param {number} grain
   */
  frames(row, from, to, grain) {
    /** @type {SpanFrame[]} */
    const frames = [];
    const depth = this.depthOf(row);
    if (depth < 0) return frames;
    const { start, end } = this.timeline.spans;
    const lane = this.timeline.threads.firstLane[this.threadOf(row)] + depth;
    const [first, limit] = this.spansWithin(lane, from, to);
    for (let i = first; i < limit;) {
      let [next, longest] = [i + 1, i];
      const cellEnd = (Math.floor(start[i] / grain) + 1) * grain;
      for (; next < limit && start[next] < cellEnd && end[next] - start[next] < grain; next++) {
        if (end[next] - start[next] > end[longest] - start[longest]) longest = next;
      }
      frames.push(this.frameOf(row, i, next - 1, longest));
      i = next;
    }
    return frames;
  }

  /**
   * @param {number} row
   * @param {number} first
   * @param {number} last
   * @param {number} longest
   * @returns {SpanFrame}
   */
  frameOf(row, first, last, longest) {
    const { spans } = this.timeline;
    const [fn, flags] = [spans.fn[longest], spans.flags[longest]];
    const merged = first < last || (flags & SPAN.merged) !== 0;
    let label = this.model.functions.name[fn];
    if (flags & SPAN.mixed) label += ' and others';
    if (flags & SPAN.merged && spans.calls[longest]) label += ` ×${spans.calls[longest]}`;
    return { row, start: spans.start[first], end: spans.end[last], fn, label, merged, first, last };
  }

  /**
   * The frame of one of the slowest calls, or of its last part, with its thread unfolded.
   * @param {number} index
   */
  revealSlowCall(index) {
    const { slowest, threads, spans, depthLimit } = this.timeline;
    const thread = slowest.thread[index];
    this.shown[thread] = this.lanesOf(thread);
    this.layOut();
    const depth = Math.min(slowest.depth[index], depthLimit - 1);
    const end = slowest.start[index] + slowest.length[index];
    const [first, limit] = this.spansWithin(threads.firstLane[thread] + depth, end, end);
    let span = first;
    while (span + 1 < limit && spans.fn[span] !== slowest.fn[index]) span++;
    return this.frameOf(this.firstRow[thread] + 1 + depth, span, span, span);
  }

  /**
   * @param {SpanFrame} frame
   * @returns {import('./scene.js').Description}
   */
  describe({ first, last, fn, start, end, merged }) {
    const { spans } = this.timeline;
    const { functions, summary } = this.model;
    /** @param {Float64Array} column */
    const sum = (column) => sumOf(column.subarray(first, last + 1));
    const error = summary.error ? ` ± ${formatDuration(summary.error)}` : '';
    /** @type {[string, string][]} */
    const figures = [
      ['Wall', formatDuration(sum(spans.total.wall)) + error],
      ['CPU', formatDuration(sum(spans.total.cpu))],
      ['With tracing', formatDuration(end - start)],
      ['Start', formatInstant(start, (end - start) / 10)],
    ];
    if (merged) {
      const calls = sum(spans.calls);
      const title = calls > 1 ? `${formatCount(calls)} calls, merged` : 'Parts of calls, merged';
      const notes = [
        `The longest is in ${functions.name[fn]}.`,
        first < last ? 'Zoom in to see more.' : 'The command below shows them one by one.',
      ];
      return { title, fn: NO_FUNCTION, figures, notes };
    }
    const notes =
      functions.kind[fn] === SAMPLED
        ? ['Estimated from samples: not one call.']
        : SPAN_NOTES.filter(([flag]) => spans.flags[first] & flag).map(([, note]) => note);
    return { title: functions.name[fn], fn, figures, notes };
  }

  /**
   * How many calls touch a range, at most, and how many of those the page holds only as sums.
   * @param {number} from
   * @param {number} to
   */
  census(from, to) {
    const { spans, firstSpan } = this.timeline;
    let [calls, merged] = [0, 0];
    for (let lane = 0; lane + 1 < firstSpan.length; lane++) {
      const [first, limit] = this.spansWithin(lane, from, to);
      for (let i = first; i < limit; i++) {
        calls += spans.calls[i];
        if (spans.flags[i] & SPAN.merged) merged += spans.calls[i];
      }
    }
    return { calls, merged };
  }

  /** @param {{calls: number, merged: number}} census */
  status({ calls, merged }) {
    const { cell, depth, depthLimit } = this.timeline;
    const text = merged
      ? `${formatCounted(calls, 'call')} here. Those under ${formatDuration(cell)} are merged, but for the slowest.`
      : `${formatCounted(calls, 'call')} here, none merged.`;
    if (depth <= depthLimit) return text;
    return `Only ${formatCount(depthLimit)} of ${formatCount(depth)} levels are drawn. ${text}`;
  }
}
