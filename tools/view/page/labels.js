// How a function and its figures appear in the table, the details and the tooltip.

import { make } from './dom.js';
import { formatCount, formatDuration } from './format.js';
import { KINDS, NATIVE } from './kinds.js';

/** @typedef {import('./model.js').Model} Model */
/** @typedef {import('./model.js').Run} Run */

export const ESTIMATED_TIME = '≈ Its calls were not all timed, so its times are estimates.';
export const ESTIMATED_CALLER = '≈ Which caller these calls had is estimated.';

/**
 * @param {Model} model
 * @param {number} fn
 */
export function placeOf({ functions }, fn) {
  return functions.file[fn] + (functions.line[fn] ? `:${functions.line[fn]}` : '');
}

/**
 * The place, with only the last parts of its path.
 * @param {Model} model
 * @param {number} fn
 * @param {number} parts
 */
export function shortPlaceOf(model, fn, parts) {
  const place = placeOf(model, fn);
  // Outside a Windows path, a backslash starts an escape.
  const separator = /^[a-z]:\\/i.test(place) ? /[/\\]/ : '/';
  return place.split(separator).slice(-parts).join('/');
}

/**
 * The tag of a function that is not native, or was counted and not timed.
 * @param {Model} model
 * @param {number} fn
 */
export function kindTag({ functions }, fn) {
  const kind = KINDS[functions.kind[fn]];
  if (functions.estimated[fn] && functions.kind[fn] === NATIVE)
    return make('span', 'tag', 'estimated');
  if (functions.kind[fn] === NATIVE) return '';
  return make('span', `tag ${kind}`, functions.isZone[fn] ? 'zone' : kind);
}

/**
 * Its colour, name and kind.
 * @param {Model} model
 * @param {import('./theme.js').Theme} theme
 * @param {number} fn
 */
export function functionLabel(model, theme, fn) {
  const dot = make('span', 'dot');
  dot.style.background = theme.colour(fn);
  const name = model.functions.name[fn];
  const label = make('span', 'clip', dot, make('span', 'name', name), kindTag(model, fn));
  label.title = `${model.functions.fullName[fn]}\n${placeOf(model, fn)}`;
  return label;
}

/**
 * @param {Run} run
 * @param {number} fn
 * @param {number} calls
 */
export function callsText({ functions }, fn, calls, isEstimated = false) {
  if (functions.uncounted[fn]) return '–';
  return isEstimated ? (calls ? `≈${formatCount(calls)}` : '–') : formatCount(calls);
}

/** @param {number} ns @param {{estimated: boolean, vague: boolean}} marks */
export function markedTime(ns, { estimated, vague }) {
  return (estimated ? '≈' : vague ? '~' : '') + formatDuration(ns);
}

/**
 * A sum over calls. As in `ftrace report`, it is vague if their mean is below the resolution.
 * @param {Run} run
 * @param {number} fn
 * @param {number} ns
 * @param {number} wall the same sum in wall time
 * @param {number} calls
 */
export function timeText({ functions, summary }, fn, ns, wall, calls, isEstimated = false) {
  const estimated = isEstimated || functions.estimated[fn] > 0;
  return markedTime(ns, { estimated, vague: wall < summary.resolution * calls });
}

/**
 * A cell with a bar behind it.
 * @param {number} part
 * @param {number} whole
 * @param {import('./dom.js').Content[]} content
 */
export function barCell(part, whole, ...content) {
  const cell = make('span', 'bar', ...content);
  cell.style.setProperty('--share', `${whole ? Math.min(100, (100 * part) / whole) : 0}%`);
  return cell;
}
