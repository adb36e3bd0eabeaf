// The calls on the timeline. A thread owns a range of lanes, one for each depth, and a lane owns a
// range of spans, in order of time. A span is a call, a piece of one, or several that were merged.

import { firstAtLeast, offsetsOf, unpackNear } from './unpack.js';
import { readExtras } from './values.js';

/** @typedef {ReturnType<typeof readSpans>} Spans */
/** A stretch of time, of which the call in `span` spent `share` off the CPU. */
/** @typedef {{start: number, end: number, share: number, span: number}} Pause */

/** As in timeline.h. */
export const SPAN = {
  merged: 1,
  mixed: 2,
  estimated: 4,
  unfinished: 8,
  unwound: 16,
  continued: 32,
  suspended: 64,
};

/** The runtime looks for sleep only in gaps of about 50 µs or more. */
const MIN_PAUSE = 20000;

/** @param {import('./unpack.js').Section} section */
export function readSpans(section) {
  const limits = { cell: section.number(), depthLimit: section.number(), depth: section.number() };
  section.table();
  const firstLane = offsetsOf(section.column());
  const lanes = section.table();
  const firstSpan = offsetsOf(section.column());
  section.table();
  const spans = {
    start: section.column(),
    end: section.column(),
    fn: section.column(),
    flags: section.column(),
    calls: section.column(),
    /** Among the calls of its function on its thread, from 1. 0 if it is not known. */
    ordinal: section.column(),
    total: section.times(),
  };
  let [earliest, latest] = [Infinity, 0];
  /** @type {number[]} */
  const ordinals = [];
  for (let lane = 0; lane < lanes; lane++) {
    for (let i = firstSpan[lane], last = 0; i < firstSpan[lane + 1]; i++) {
      spans.start[i] = unpackNear(spans.start[i], last);
      last = spans.end[i] += spans.start[i];
      earliest = Math.min(earliest, spans.start[i]);
      latest = Math.max(latest, last);
      const fn = spans.fn[i];
      if (spans.ordinal[i])
        ordinals[fn] = spans.ordinal[i] = unpackNear(spans.ordinal[i] - 1, ordinals[fn] ?? 0);
    }
  }
  /** By thread, once asked for. @type {Pause[][]} */
  const pauses = [];
  const extras = readExtras(section);
  for (const { ns } of extras.tracks) {
    earliest = Math.min(earliest, ns[0]);
    latest = Math.max(latest, ns[ns.length - 1]);
  }
  earliest = Math.min(earliest, latest);
  return { ...limits, ...spans, ...extras, earliest, latest, firstLane, firstSpan, pauses };
}

/** @param {Spans} spans @param {number} thread */
export function laneCount({ firstLane }, thread) {
  return firstLane[thread + 1] - firstLane[thread];
}

/**
 * The spans of a lane that touch a range of time, as the first and one past the last.
 * @param {Spans} spans
 * @param {number} thread
 * @param {number} depth
 */
export function spansWithin(spans, thread, depth, from = 0, to = Infinity) {
  if (depth >= laneCount(spans, thread)) return [0, 0];
  const lane = spans.firstLane[thread] + depth;
  const limit = spans.firstSpan[lane + 1];
  const first = firstAtLeast(spans.end, from, spans.firstSpan[lane], limit);
  return [first, firstAtLeast(spans.start, Math.floor(to) + 1, first, limit)];
}

/**
 * The spans that begin beneath a call.
 * @param {Spans} spans
 * @param {number} thread
 * @param {number} depth the call's
 * @param {number} start
 * @param {number} end
 */
export function spansBeneath(spans, thread, depth, start, end) {
  let [first, limit] = spansWithin(spans, thread, depth + 1, start, end);
  while (first < limit && spans.start[first] < start) first++;
  while (first < limit && spans.start[limit - 1] === end && spans.end[limit - 1] > end) limit--;
  return [first, limit];
}

/**
 * Where a thread was off the CPU, in no order. A call's own part of that time is spread over the
 * long gaps between its callees.
 * @param {Spans} spans
 * @param {number} thread
 */
export function pausesOf(spans, thread) {
  if (spans.pauses[thread]) return spans.pauses[thread];
  /** @type {Pause[]} */
  const pauses = (spans.pauses[thread] = []);
  const { start, end, total, flags } = spans;
  /** @param {number} span @param {number} depth */
  const place = (span, depth) => {
    const whole = total.wall[span] - total.cpu[span];
    if (whole <= 0) return 0;
    const [first, limit] =
      flags[span] & SPAN.merged
        ? [0, 0]
        : spansBeneath(spans, thread, depth, start[span], end[span]);
    const gaps = [];
    let [own, room, at] = [whole, 0, start[span]];
    for (let i = first; i <= limit; at = end[i++]) {
      const until = i < limit ? start[i] : end[span];
      if (until - at >= MIN_PAUSE) {
        gaps.push({ start: at, end: until });
        room += until - at;
      }
      if (i < limit) own -= place(i, depth + 1);
    }
    if (own > room / 100)
      for (const gap of gaps) pauses.push({ ...gap, span, share: Math.min(1, own / room) });
    return whole;
  };
  const [first, limit] = spansWithin(spans, thread, 0);
  for (let span = first; span < limit; span++) place(span, 0);
  return pauses;
}

/**
 * Spans of a window lack the callees outside it. So the pauses of a long call that crosses its edge
 * come from the whole timeline.
 * @param {Spans} part
 * @param {Spans} whole
 * @param {{threads: number[], from: number, to: number}} window
 */
export function mendPauses(part, whole, { threads, from, to }) {
  /** @type {(spans: Spans, pause: Pause) => boolean} */
  const crosses = ({ start, end, flags }, { span }) =>
    !(flags[span] & SPAN.merged) &&
    end[span] - start[span] >= whole.cell &&
    (start[span] < from || end[span] > to);
  for (const thread of threads)
    part.pauses[thread] = [
      ...pausesOf(part, thread).filter((pause) => !crosses(part, pause)),
      ...pausesOf(whole, thread).filter(
        (pause) => pause.end >= from && pause.start <= to && crosses(whole, pause),
      ),
    ];
}

/**
 * Adds to each pixel of `open` the share of it in which the thread was in a call, and to `paused`
 * the share in which it was in a call and off the CPU.
 * @param {Spans} spans
 * @param {number} thread
 * @param {number} from
 * @param {number} to
 * @param {{open: Float32Array, paused: Float32Array}} activity
 */
export function addActivity(spans, thread, from, to, { open, paused }) {
  const scale = open.length / (to - from);
  /** @type {(pixels: Float32Array, start: number, end: number, share: number) => void} */
  const cover = (pixels, start, end, share) => {
    const left = Math.max(0, (start - from) * scale);
    const right = Math.min(pixels.length, (end - from) * scale);
    for (let x = Math.floor(left); x < right; x++)
      pixels[x] += share * (Math.min(right, x + 1) - Math.max(left, x));
  };
  const [first, limit] = spansWithin(spans, thread, 0, from, to);
  for (let i = first; i < limit; i++) {
    const length = spans.end[i] - spans.start[i];
    const share = spans.flags[i] & SPAN.merged ? Math.min(1, spans.total.wall[i] / length) : 1;
    cover(open, spans.start[i], spans.end[i], share || 0);
  }
  for (const { start, end, share } of pausesOf(spans, thread)) cover(paused, start, end, share);
  return { open, paused };
}

/** @param {number} width */
export function noActivity(width) {
  return { open: new Float32Array(width), paused: new Float32Array(width) };
}
