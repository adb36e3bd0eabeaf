// Gives two runs one numbering of their functions, for view --diff.

import { NO_FUNCTION } from './kinds.js';

/** @typedef {import('./model.js').Run} Run */
/** @typedef {import('./model.js').Functions} Functions */

/**
 * The functions of `run` in new places. One that it lacks has no figures, and the names of `other`.
 * @param {Functions} run
 * @param {number[]} rows by new place: the row in `run`, or NO_FUNCTION
 * @param {Functions} other
 * @param {number[]} otherRows
 * @returns {Functions}
 */
function renumbered(run, rows, other, otherRows) {
  /** @param {Float64Array} column */
  const figures = (column) => Float64Array.from(rows, (row) => column[row] ?? 0);
  /** @template {Record<string, Float64Array>} T @param {T} columns */
  const each = (columns) =>
    /** @type {T} */ (
      Object.fromEntries(Object.entries(columns).map(([key, column]) => [key, figures(column)]))
    );
  /** @param {'kind' | 'isZone' | 'line'} key */
  const numbers = (key) =>
    Float64Array.from(rows, (row, fn) => run[key][row] ?? other[key][otherRows[fn]]);
  /** @param {'name' | 'fullName' | 'bareName' | 'file'} key */
  const texts = (key) => rows.map((row, fn) => run[key][row] ?? other[key][otherRows[fn]]);
  return {
    count: rows.length,
    kind: numbers('kind'),
    isZone: numbers('isZone'),
    line: numbers('line'),
    ...each({ estimated: run.estimated, uncounted: run.uncounted, calls: run.calls }),
    total: each(run.total),
    self: each(run.self),
    spread: { wall: each(run.spread.wall), cpu: each(run.spread.cpu) },
    name: texts('name'),
    fullName: texts('fullName'),
    bareName: texts('bareName'),
    file: texts('file'),
  };
}

/**
 * The new run's functions keep their numbers, and those that only the old run had come after them.
 * Of the old run, only the functions and the tree are renumbered.
 * @param {Run} run
 * @param {Run} old
 * @param {import('./unpack.js').Section} pairs
 */
export function joinOldRun(run, old, pairs) {
  pairs.table();
  const [before, after] = [pairs.column(), pairs.column()];
  const newRows = [...run.functions.name.keys()];
  const oldRows = newRows.map(() => NO_FUNCTION);
  const places = old.functions.name.map(() => NO_FUNCTION);
  before.forEach((row, i) => {
    oldRows[(places[row] = after[i])] = row;
  });
  places.forEach((place, row) => {
    if (place !== NO_FUNCTION) return;
    places[row] = oldRows.push(row) - 1;
    newRows.push(NO_FUNCTION);
  });
  [run.functions, old.functions] = [
    renumbered(run.functions, newRows, old.functions, oldRows),
    renumbered(old.functions, oldRows, run.functions, newRows),
  ];
  if (old.tree) old.tree.fn = old.tree.fn.map((row) => places[row] ?? NO_FUNCTION);
}
