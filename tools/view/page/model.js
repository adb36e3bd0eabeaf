// The trace, in columns, as sections.c and view.c write it. Times are nanoseconds.

import { byId } from './dom.js';
import { Section, unpackNear } from './unpack.js';

/** @typedef {import('./unpack.js').Time} Time */
/** @typedef {import('./unpack.js').TimeColumns} TimeColumns */
/** @typedef {Awaited<ReturnType<typeof loadModel>>} Model */
/** @typedef {ReturnType<typeof completeTree>} Tree */
/** @typedef {ReturnType<typeof readTimeline>} Timeline */
/**
 * @typedef {object} Summary
 * @property {string[]} commands
 * @property {string[]} endings how the programs that failed ended
 * @property {string[]} remarks
 * @property {string} arguments the shell words that select these calls, but for the window
 * @property {boolean} complete
 * @property {boolean} countsOnly
 * @property {boolean} raw
 * @property {boolean} windowed
 * @property {Time} time
 * @property {number} error of a sampled clock, or 0
 * @property {number} worstError likewise
 * @property {number} resolution
 * @property {number} fullCalls how many calls a page always holds unmerged
 */

export const KINDS = ['native', 'guest', 'sampled'];
export const [NATIVE, GUEST, SAMPLED] = [0, 1, 2];
export const NO_FUNCTION = -1;
export const SPAN = {
  merged: 1,
  mixed: 2,
  continued: 4,
  suspended: 8,
  unfinished: 16,
  unwound: 32,
};

/** @param {Float64Array} values */
export function sumOf(values) {
  return values.reduce((sum, value) => sum + value, 0);
}

/** Where each run starts, and at the end the total. @param {ArrayLike<number>} lengths */
export function offsetsOf(lengths) {
  const offsets = new Uint32Array(lengths.length + 1);
  for (let i = 0; i < lengths.length; i++) offsets[i + 1] = offsets[i] + lengths[i];
  return offsets;
}

/** @param {Section} section */
function readSpread(section) {
  return {
    known: section.column(),
    median: section.column(),
    p99: section.column(),
    max: section.column(),
  };
}

/**
 * @param {Section} section
 * @param {Time} time
 */
function readFunctions(section, time) {
  const numbers = {
    count: section.table(),
    kind: section.column(),
    line: section.column(),
    calls: section.column(),
    total: section.times(),
    self: section.times(),
  };
  const [own, other] = [readSpread(section), readSpread(section)];
  const spread = time === 'wall' ? { wall: own, cpu: other } : { wall: other, cpu: own };
  return { ...numbers, spread, name: section.texts(), file: section.texts() };
}

/** @param {Section} section */
function readEdges(section) {
  return {
    count: section.table(),
    caller: section.column().map((row) => row - 1),
    callee: section.column(),
    calls: section.column(),
    total: section.times(),
  };
}

/**
 * Nodes are in preorder, and node 0 is the root, so a subtree is the range up to `end[node]`.
 * `merged` is the time of the children that the page had no room for: `omitted` nodes in all.
 * @param {{
 *   omitted: number, fn: Int32Array, parent: Uint32Array, calls: Float64Array,
 *   self: TimeColumns, merged: TimeColumns,
 * }} nodes
 */
export function completeTree(nodes) {
  const { parent, self, merged } = nodes;
  const count = parent.length;
  const end = new Uint32Array(count).map((_, node) => node + 1);
  const height = new Uint32Array(count);
  const total = {
    wall: self.wall.map((ns, node) => ns + merged.wall[node]),
    cpu: self.cpu.map((ns, node) => ns + merged.cpu[node]),
  };
  for (let node = count - 1; node > 0; node--) {
    const above = parent[node];
    end[above] = Math.max(end[above], end[node]);
    height[above] = Math.max(height[above], height[node] + 1);
    total.wall[above] += total.wall[node];
    total.cpu[above] += total.cpu[node];
  }
  return { ...nodes, count, depth: height[0], end, total };
}

/** @param {Section} section */
function readTree(section) {
  const omitted = section.number();
  const parent = new Uint32Array(section.table());
  const [rise, fn, calls] = [section.column(), new Int32Array(section.column()), section.column()];
  fn[0] = NO_FUNCTION;
  for (let node = 1; node < parent.length; node++) {
    let above = node - 1;
    for (let level = 0; level < rise[node]; level++) above = parent[above];
    parent[node] = above;
  }
  return completeTree({
    omitted,
    fn,
    parent,
    calls,
    self: section.times(),
    merged: section.times(),
  });
}

/**
 * A thread owns a range of lanes, one for each depth, and a lane owns a range of spans.
 * @param {Section} section
 */
function readTimeline(section) {
  const limits = { cell: section.number(), depthLimit: section.number(), depth: section.number() };
  section.table();
  const threads = { firstLane: offsetsOf(section.column()), name: section.texts() };
  const lanes = section.table();
  const firstSpan = offsetsOf(section.column());
  section.table();
  const spans = {
    start: section.column(),
    end: section.column(),
    fn: section.column(),
    flags: section.column(),
    calls: section.column(),
    total: section.times(),
  };
  let [start, end] = [Infinity, 0];
  for (let lane = 0; lane < lanes; lane++) {
    for (let i = firstSpan[lane], last = 0; i < firstSpan[lane + 1]; i++) {
      spans.start[i] = unpackNear(spans.start[i], last);
      last = spans.end[i] += spans.start[i];
      start = Math.min(start, spans.start[i]);
      end = Math.max(end, last);
    }
  }
  const slowest = {
    count: section.table(),
    fn: section.column(),
    thread: section.column(),
    depth: section.column(),
    start: section.column(),
    length: section.column(),
    total: section.times(),
  };
  return { ...limits, start: Math.min(start, end), end, threads, firstSpan, spans, slowest };
}

export async function loadModel() {
  const summary = /** @type {Summary} */ (JSON.parse(byId('summary').textContent ?? ''));
  const section = await Section.open('functions-data');
  const functions = readFunctions(section, summary.time);
  return {
    summary,
    functions,
    edges: readEdges(section),
    calls: sumOf(functions.calls),
    total: { wall: sumOf(functions.self.wall), cpu: sumOf(functions.self.cpu) },
    tree: summary.countsOnly ? null : readTree(await Section.open('tree-data')),
    timeline: summary.countsOnly ? null : readTimeline(await Section.open('timeline-data')),
  };
}
