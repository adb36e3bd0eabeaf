// The trace, in columns, as sections.c and document.c write it. Times are nanoseconds.

import { joinOldRun } from './compare.js';
import { byId } from './dom.js';
import { readSpans } from './spans.js';
import { readThreads } from './threads.js';
import { readTree } from './tree.js';
import { Section, sumOf, unpackNear } from './unpack.js';

/** @typedef {import('./unpack.js').Time} Time */
/** @typedef {Awaited<ReturnType<typeof loadModel>>} Model */
/** @typedef {Awaited<ReturnType<typeof loadRun>>} Run */
/** @typedef {ReturnType<typeof readFunctions>} Functions */
/**
 * @typedef {object} Summary
 * @property {string[]} commands by file, like the next two
 * @property {string[]} paths
 * @property {string[]} endings how the command ended if it failed, or else empty
 * @property {string[]} remarks
 * @property {string} files as shell words, each with a space before it
 * @property {string} selectors likewise, but for the window
 * @property {number} from where the window starts
 * @property {number} to where it ends, or 0
 * @property {boolean} complete
 * @property {boolean} countsOnly
 * @property {boolean} raw
 * @property {boolean} hasGaps only parts of the run were recorded
 * @property {boolean} hasSamples they know only CPU time, so a share of wall time would mix the two
 * @property {boolean} served
 * @property {Time} time
 * @property {number} error of a sampled clock, or 0
 * @property {number} worstError likewise
 * @property {number} resolution
 * @property {number} fullCalls how many calls a page always holds unmerged
 */

/** @param {Section} section */
function readSpread(section) {
  return {
    known: section.column(),
    median: section.column(),
    p99: section.column(),
    max: section.column(),
    /** The median of the outermost calls. */
    usual: section.column(),
  };
}

/** @param {Section} section */
function readFunctions(section) {
  const numbers = {
    count: section.table(),
    kind: section.column(),
    /** It is a guest that FTRACE_ZONE made. */
    isZone: section.column(),
    line: section.column(),
    /** Its times come from samples. */
    estimated: section.column(),
    /** Its number of calls is not known. */
    uncounted: section.column(),
    calls: section.column(),
    total: section.times(),
    self: section.times(),
    spread: { wall: readSpread(section), cpu: readSpread(section) },
  };
  const [fullName, name, bareName, file] = section.texts(4);
  return {
    ...numbers,
    fullName,
    /** What is shown: a long C++ name is shortened. */
    name: name.map((text, fn) => text || fullName[fn]),
    /** Without a signature. */
    bareName: bareName.map((text, fn) => text || fullName[fn]),
    file,
  };
}

/** @param {Section} section */
function readEdges(section) {
  return {
    count: section.table(),
    caller: section.column().map((row) => row - 1),
    callee: section.column(),
    estimated: section.column(),
    calls: section.column(),
    total: section.times(),
  };
}

/** `thread` and `depth` are true of one piece of each call. @param {Section} section */
function readSlowest(section) {
  const calls = {
    count: section.table(),
    fn: section.column(),
    thread: section.column(),
    depth: section.column(),
    start: section.column(),
  };
  const pieceStart = section.column().map((near, i) => unpackNear(near, calls.start[i]));
  const pieceEnd = section.column().map((length, i) => pieceStart[i] + length);
  return { ...calls, pieceStart, pieceEnd, total: section.times() };
}

/** @param {string} prefix of the ids of its elements */
async function loadRun(prefix) {
  const summary = /** @type {Summary} */ (JSON.parse(byId(`${prefix}summary`).textContent ?? ''));
  const section = await Section.open(`${prefix}functions-data`);
  const functions = readFunctions(section);
  return {
    summary,
    functions,
    edges: readEdges(section),
    slowest: readSlowest(section),
    calls: sumOf(functions.calls),
    total: { wall: sumOf(functions.self.wall), cpu: sumOf(functions.self.cpu) },
    tree: summary.countsOnly ? null : readTree(await Section.open(`${prefix}tree-data`)),
  };
}

export async function loadModel() {
  const run = await loadRun('');
  const spans = run.tree && readSpans(await Section.open('spans-data'));
  const threads = spans ? readThreads(await Section.open('threads-data'), spans, run.summary) : [];
  const old = byId('old-summary') ? await loadRun('old-') : null;
  if (old) joinOldRun(run, old, await Section.open('pairs-data'));
  return { ...run, spans, threads, old };
}
