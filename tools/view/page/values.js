// The values of calls and the program's counters, as extras.c writes them after the spans.

import { offsetsOf } from './unpack.js';

/** One counter of one process. A value holds until the next, and the last until `end`. */
/**
 * @typedef {{
 *   name: string, process: number, pid: number, end: number, ns: Float64Array, value: Float64Array,
 * }} Track
 */

/** @param {import('./unpack.js').Section} section */
function readValues(section) {
  const lacksValues = section.number() > 0;
  section.table();
  const steps = section.column();
  const [texts] = section.texts(1);
  let span = 0;
  return { lacksValues, values: new Map(texts.map((text, i) => [(span += steps[i]), text])) };
}

/** @param {import('./unpack.js').Section} section */
function readTracks(section) {
  const limits = { isThinned: section.number() > 0, trackCount: section.number() };
  section.table();
  const [process, pid, end, points] = Array.from({ length: 4 }, () => section.column());
  const [names] = section.texts(1);
  const first = offsetsOf(points);
  section.table();
  const [times, reals] = [section.column(), section.reals()];
  /** @type {Track[]} */
  const tracks = names.map((name, i) => {
    const [ns, value] = [times, reals].map((all) => all.subarray(first[i], first[i + 1]));
    for (let at = 1; at < ns.length; at++) ns[at] += ns[at - 1];
    return { name, process: process[i], pid: pid[i], end: end[i], ns, value };
  });
  return { ...limits, tracks };
}

/**
 * @param {import('./unpack.js').Section} section
 * @returns {ReturnType<typeof readValues> & ReturnType<typeof readTracks>}
 */
export function readExtras(section) {
  if (section.at < section.bytes.length) return { ...readValues(section), ...readTracks(section) };
  return { lacksValues: false, values: new Map(), isThinned: false, trackCount: 0, tracks: [] };
}

/**
 * The names and values of a span's call, and its result or ''.
 * @param {{values: Map<number, string>}} spans
 * @param {number} span
 */
export function valuesOf({ values }, span) {
  const [result, ...fields] = (values.get(span) ?? '').split('\t');
  /** @type {[string, string][]} */
  const pairs = [];
  for (let i = 0; i < fields.length; i += 2) pairs.push([fields[i], fields[i + 1]]);
  return { pairs, result };
}

/** What follows a frame's name. @param {ReturnType<typeof valuesOf>} values */
export function valuesLabel({ pairs, result }) {
  const wait = pairs.find(([name]) => name === 'Waited for');
  const named = pairs.filter((pair) => pair !== wait);
  const list = named.map(([name, value]) => `${name}=${value}`).join(', ');
  const call = `${list && ` (${list})`}${result && ` = ${result}`}`;
  return wait ? `${call} waited for ${wait[1]}` : call;
}
