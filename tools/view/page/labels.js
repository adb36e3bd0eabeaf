// How a function and its figures appear in the table, the details and the tooltip.

import { make } from './dom.js';
import { formatCount } from './format.js';
import { KINDS, NATIVE, SAMPLED } from './model.js';

/** @typedef {import('./model.js').Model} Model */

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
 * The tag of a function that is not native.
 * @param {Model} model
 * @param {number} fn
 */
export function kindTag({ functions }, fn) {
  const kind = KINDS[functions.kind[fn]];
  return functions.kind[fn] === NATIVE ? '' : make('span', `tag ${kind}`, kind);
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
  label.title = `${name}\n${placeOf(model, fn)}`;
  return label;
}

/**
 * @param {Model} model
 * @param {number} fn
 * @param {number} calls
 */
export function callsText({ functions }, fn, calls) {
  return functions.kind[fn] === SAMPLED ? '–' : formatCount(calls);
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
