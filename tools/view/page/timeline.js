// The threads' timelines as a scene: a heading for each thread, and under it a row for each depth.

import { formatCount, formatCounted, formatDuration, formatInstant } from './format.js';
import { NO_FUNCTION } from './kinds.js';
import { markedTime } from './labels.js';
import { IDLE_GROUP, Layout } from './layout.js';
import { addActivity, laneCount, noActivity, SPAN, spansBeneath, spansWithin } from './spans.js';
import { sumOf } from './unpack.js';
import { valuesLabel, valuesOf } from './values.js';

/** @typedef {import('./spans.js').Spans} Spans */
/**
 * @typedef {import('./scene.js').Frame & {
 *   spans: Spans, thread: number, depth: number, first: number, last: number,
 * }} SpanFrame
 */
/** @typedef {{thread: number, depth: number, start: number, end: number}} CallPlace */
/** @typedef {ReturnType<TimelineScene['callOf']>} Call */

/** @type {[number, string][]} */
const SPAN_NOTES = [
  [SPAN.continued, 'It began earlier: this is a later part of the call.'],
  [SPAN.suspended, 'It is suspended or cut off here, and goes on later.'],
  [SPAN.unfinished, 'It never returned.'],
  [SPAN.unwound, 'A jump or an exception ended it.'],
];
const ORIGINS = { fork: 'forked', exec: 'after exec' };

export class TimelineScene {
  /**
   * What the server last sent: finer spans, of some threads in a window.
   * @type {{spans: Spans, threads: number[], from: number, to: number} | null}
   */
  detail = null;

  /**
   * @param {import('./model.js').Model} model
   * @param {Spans} spans
   */
  constructor(model, spans) {
    this.model = model;
    this.spans = spans;
    this.start = spans.earliest;
    this.end = Math.max(spans.latest, spans.earliest + 1);
    this.layout = new Layout(model.threads, spans);
  }

  get rows() {
    return this.layout.rows;
  }

  /** -1 for a heading. @param {number} row */
  depthOf(row) {
    return this.layout.placeOf(row).depth;
  }

  emptiness() {
    return this.rows ? '' : 'Nothing to draw: the trace holds no timed calls.';
  }

  /**
   * The best spans for a window. While it moves, detail that covers most of it stands in.
   * @param {number} thread
   * @param {number} from
   * @param {number} to
   */
  spansFor(thread, from, to) {
    const { detail } = this;
    if (!detail?.threads.includes(thread) || detail.spans.cell > this.spans.cell) return this.spans;
    const covered = Math.min(to, detail.to) - Math.max(from, detail.from);
    return covered >= (to - from) * 0.7 && covered >= 0 ? detail.spans : this.spans;
  }

  /** @param {number} row */
  heading(row) {
    const { layout, model } = this;
    const { thread, depth } = layout.placeOf(row);
    if (depth >= 0) return null;
    if (thread === IDLE_GROUP) {
      const count = formatCounted(layout.idle.length, 'nearly idle thread');
      return { text: `${layout.showsIdle ? '▾' : '▸'}  ${count}`, threads: layout.idle };
    }
    const { title, origin, isReplaced, isSuspect, lastFrames, ending, isChildLeader } =
      model.threads[thread];
    const hidden = laneCount(this.spans, thread) - layout.shown[thread];
    const parts = [
      `${hidden ? '▸' : '▾'}  ${title}`,
      origin && ORIGINS[origin],
      isReplaced && 'until exec',
      isChildLeader && ending,
      isSuspect && `⚠ ended inside ${model.functions.name[lastFrames[0]]}`,
      hidden && layout.shown[thread] && `click for ${formatCounted(hidden, 'deeper level')}`,
    ];
    return { text: parts.filter(Boolean).join('  ·  '), threads: [thread], warns: isSuspect };
  }

  /**
   * By pixel: how many of the threads are in a call, and how many of those are off the CPU.
   * @param {number[]} threads
   * @param {number} from
   * @param {number} to
   * @param {number} width
   */
  activity(threads, from, to, width) {
    const activity = noActivity(width);
    for (const thread of threads)
      addActivity(this.spansFor(thread, from, to), thread, from, to, activity);
    return activity;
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
    const { thread, depth } = this.layout.placeOf(row);
    if (depth < 0) return frames;
    const spans = this.spansFor(thread, from, to);
    const { start, end } = spans;
    const [first, limit] = spansWithin(spans, thread, depth, from, to);
    for (let i = first; i < limit;) {
      let [next, longest] = [i + 1, i];
      const cellEnd = end[i] - start[i] < grain ? (Math.floor(start[i] / grain) + 1) * grain : 0;
      for (; next < limit && start[next] < cellEnd && end[next] - start[next] < grain; next++) {
        if (end[next] - start[next] > end[longest] - start[longest]) longest = next;
      }
      frames.push(this.frameOf({ row, spans, thread, depth, first: i, last: next - 1 }, longest));
      i = next;
    }
    return frames;
  }

  /**
   * @param {Pick<SpanFrame, 'row' | 'spans' | 'thread' | 'depth' | 'first' | 'last'>} place
   * @param {number} longest
   * @returns {SpanFrame}
   */
  frameOf({ row, spans, thread, depth, first, last }, longest) {
    const [fn, flags] = [spans.fn[longest], spans.flags[longest]];
    let label = this.model.functions.name[fn];
    if (flags & SPAN.mixed) label += ' and others';
    if (flags & SPAN.merged && !(flags & SPAN.estimated) && spans.calls[longest])
      label += ` ×${spans.calls[longest]}`;
    if (first === last && spans.values.has(first)) label += valuesLabel(valuesOf(spans, first));
    return {
      row,
      spans,
      thread,
      depth,
      first,
      last,
      start: spans.start[first],
      end: spans.end[last],
      fn,
      label,
      merged: first < last || (flags & SPAN.merged) !== 0,
      estimated: (flags & SPAN.estimated) !== 0,
      unfinished: (spans.flags[last] & SPAN.unfinished) !== 0,
    };
  }

  /**
   * The frame of the span that holds a stretch of a lane, with its thread unfolded.
   * @param {CallPlace} place
   */
  frameAt({ thread, depth: wanted, start, end }) {
    if (!this.model.threads[thread]?.isActive) return null;
    const depth = Math.min(wanted, laneCount(this.spans, thread) - 1);
    const spans = this.spansFor(thread, start, start);
    const [first, limit] = spansWithin(spans, thread, depth, end, end);
    let span = -1;
    for (let i = first; i < limit && spans.start[i] <= start; i++)
      if (span < 0 || (spans.start[i] === start && spans.end[i] === end)) span = i;
    if (span < 0) return null;
    const row = this.layout.reveal(thread, depth);
    return this.frameOf({ row, spans, thread, depth, first: span, last: span }, span);
  }

  /** The function's longest span. @param {number} fn */
  find(fn) {
    const { spans } = this;
    /** @type {CallPlace | null} */
    let best = null;
    for (const thread of this.model.threads.keys()) {
      for (let depth = 0; depth < laneCount(spans, thread); depth++) {
        const [first, limit] = spansWithin(spans, thread, depth);
        for (let i = first; i < limit; i++) {
          if (spans.fn[i] !== fn) continue;
          const [start, end] = [spans.start[i], spans.end[i]];
          if (!best || end - start > best.end - best.start) best = { thread, depth, start, end };
        }
      }
    }
    return best && this.frameAt(best);
  }

  /**
   * @param {SpanFrame} frame
   * @returns {import('./scene.js').Description}
   */
  describe({ spans, first, last, fn, start, end, merged, estimated }) {
    const { functions, summary } = this.model;
    /** @param {Float64Array} column */
    const sum = (column) => sumOf(column.subarray(first, last + 1));
    const [wall, cpu, calls] = [spans.total.wall, spans.total.cpu, spans.calls].map(sum);
    const marks = { estimated, vague: wall < summary.resolution * Math.max(1, calls) };
    const error = summary.error ? ` ± ${formatDuration(summary.error)}` : '';
    /** @type {[string, string][]} */
    const figures = [
      ['Wall', markedTime(wall, marks) + error],
      ['CPU', markedTime(cpu, marks)],
    ];
    if (wall > cpu) figures.push(['Off the CPU', markedTime(wall - cpu, marks)]);
    figures.push(['With tracing', formatDuration(end - start)], ['Start', formatInstant(start, 1)]);
    if (merged) {
      const title = calls > 1 ? `${formatCount(calls)} calls, merged` : 'Parts of calls, merged';
      const notes = [
        `The longest is in ${functions.name[fn]}.`,
        estimated ? 'Some of it is estimated from samples.' : '',
        first < last || summary.served
          ? 'Zoom in to see more.'
          : 'ftrace view --serve shows them one by one.',
      ];
      return { title, fn: NO_FUNCTION, figures, notes };
    }
    // Calls that were only counted have no place in the order.
    if (spans.ordinal[first] && !functions.estimated[fn])
      figures.push(['Ordinal', `#${formatCount(spans.ordinal[first])}`]);
    const notes = estimated
      ? ['Estimated from samples: not one call.']
      : SPAN_NOTES.filter(([flag]) => spans.flags[first] & flag).map(([, note]) => note);
    const { pairs, result } = valuesOf(spans, first);
    if (result) pairs.push(['Result', result]);
    if (spans.lacksValues && !pairs.length && !estimated) {
      const remedy = summary.served ? 'Zoom in to see' : 'ftrace view --serve shows';
      notes.push(`Only the slower calls have their values here. ${remedy} any of this one's.`);
    }
    return { title: functions.name[fn], fn, figures, values: pairs, notes };
  }

  /**
   * One call, with its own callees. Those that were merged with others have NO_FUNCTION.
   * @param {SpanFrame} frame
   */
  callOf(frame) {
    const { thread, depth, start, end } = frame;
    const spans = this.spansFor(thread, start, end);
    const isCovered = this.detail && this.detail.from <= start && end <= this.detail.to;
    const source = isCovered ? spans : this.spans;
    /** @type {Map<number, {calls: number, wall: number, cpu: number, estimated: boolean}>} */
    const callees = new Map();
    let isExact = true;
    const [first, limit] = spansBeneath(source, thread, depth, start, end);
    /** An empty call where two callers meet could be either's. @param {number} from @param {number} to */
    const isContested = (from, to) => {
      if (from !== to || (from !== start && from !== end)) return false;
      const [caller, last] = spansWithin(source, thread, depth, from, to);
      return last - caller > 1;
    };
    // Short calls are merged by cell, with no regard for who called them.
    const [touching] = spansWithin(source, thread, depth + 1, start + 1, end);
    for (let i = Math.min(first, touching); i < limit; i++) {
      const isOwn =
        source.start[i] >= start &&
        source.end[i] <= end &&
        !isContested(source.start[i], source.end[i]);
      isExact &&= isOwn;
      if (!isOwn) continue;
      const fn = source.flags[i] & SPAN.mixed ? NO_FUNCTION : source.fn[i];
      const sums = callees.get(fn) ?? { calls: 0, wall: 0, cpu: 0, estimated: false };
      const isEstimated = this.model.functions.estimated[fn] > 0;
      sums.calls += isEstimated ? 0 : source.calls[i];
      sums.wall += source.total.wall[i];
      sums.cpu += source.total.cpu[i];
      sums.estimated ||= isEstimated || (source.flags[i] & SPAN.estimated) !== 0;
      callees.set(fn, sums);
    }
    const { total } = frame.spans;
    const times = { wall: total.wall[frame.first], cpu: total.cpu[frame.first] };
    return { thread, depth, start, end, times, callees, isExact, ...this.describe(frame) };
  }

  /**
   * How many calls touch a range, at least and at most, and how many of those are held only as sums.
   * @param {number} from
   * @param {number} to
   */
  census(from, to) {
    let [least, most, merged, cell] = [0, 0, 0, 0];
    for (const thread of this.model.threads.keys()) {
      const spans = this.spansFor(thread, from, to);
      for (let depth = 0; depth < laneCount(spans, thread); depth++) {
        const [first, limit] = spansWithin(spans, thread, depth, from, to);
        for (let i = first; i < limit; i++) {
          const isMerged = (spans.flags[i] & SPAN.merged) !== 0;
          most += spans.calls[i];
          if (!isMerged || (spans.start[i] >= from && spans.end[i] <= to)) least += spans.calls[i];
          if (isMerged) [merged, cell] = [merged + spans.calls[i], Math.max(cell, spans.cell)];
        }
      }
    }
    return { least, most, merged, cell };
  }

  /** @param {ReturnType<TimelineScene['census']>} census */
  status({ least, most, merged, cell }) {
    const { depth, depthLimit } = this.spans;
    const { summary, functions } = this.model;
    const noun = functions.estimated.includes(1) ? 'timed call' : 'call';
    const count = `${least < most ? `${formatCount(least)} to ` : ''}${formatCounted(most, noun)}`;
    const more = summary.served ? 'zoom in for each' : 'view --serve shows each';
    const text = merged
      ? `${count} here. Those under ${formatDuration(cell)} are merged: ${more}.`
      : `${count} here, none merged.`;
    if (depth <= depthLimit) return text;
    return `Only ${formatCount(depthLimit)} of ${formatCount(depth)} levels are drawn. ${text}`;
  }
}
