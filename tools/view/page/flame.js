// A flame graph as a scene, with its root in the top row.

import { formatCounted, formatDuration, formatShare } from './format.js';
import { callsText } from './labels.js';
import { NO_FUNCTION } from './model.js';
import { Stacks } from './stacks.js';

/** @typedef {import('./stacks.js').Stack} Stack */
/** @typedef {import('./scene.js').Frame & {stack: Stack}} FlameFrame */

/** Each level of callers can cost a pass over the whole tree. */
const MAX_CALLER_ROWS = 256;

export class FlameScene {
  start = 0;
  /** The rows that are known for one range and grain. @type {Stack[][]} */
  levels = [];
  levelsKey = '';

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./model.js').Tree} tree
   * @param {import('./state.js').Choices} choices
   */
  constructor(model, tree, choices) {
    this.model = model;
    this.stacks = new Stacks(tree, model.functions, choices);
    this.end = Math.max(this.stacks.root.weight, 1);
    this.rows = Math.min(tree.depth + 2, this.stacks.upward ? MAX_CALLER_ROWS : Infinity);
  }

  heading() {
    return '';
  }

  /** @param {number} row */
  depthOf(row) {
    return row;
  }

  /**
   * @param {number} row
   * @param {number} from
   * @param {number} to
   * @param {number} grain
   * @returns {FlameFrame[]}
   */
  frames(row, from, to, grain) {
    const key = `${from} ${to} ${grain}`;
    if (key !== this.levelsKey) this.levels = [[this.stacks.root]];
    this.levelsKey = key;
    for (
      let last;
      this.levels.length <= row && (last = this.levels[this.levels.length - 1]).length;
    ) {
      this.levels.push(
        last.flatMap((stack) =>
          this.stacks
            .childrenOf(stack)
            .filter(
              ({ start, weight }) => weight >= grain && start <= to && start + weight >= from,
            ),
        ),
      );
    }
    return (this.levels[row] ?? []).map((stack) => ({
      row,
      start: stack.start,
      end: stack.start + stack.weight,
      fn: stack.fn,
      label: this.model.functions.name[stack.fn] ?? (row ? 'Merged stacks' : 'All threads'),
      merged: row > 0 && stack.fn === NO_FUNCTION,
      stack,
    }));
  }

  /**
   * @param {FlameFrame} frame
   * @returns {import('./scene.js').Description}
   */
  describe({ stack, label, row, merged }) {
    const { upward, time, root } = this.stacks;
    const { fn } = stack;
    /** @param {number} ns */
    const timed = (ns) => `${formatDuration(ns)}  (${formatShare(ns, this.model.total[time])})`;
    const isCaller = upward && row > (root.fn === NO_FUNCTION ? 1 : 0);
    const weighs = isCaller ? 'By this path' : upward && row ? 'Self' : 'Total';
    /** @type {[string, string][]} */
    const figures = [[weighs, timed(stack.weight)]];
    if (fn !== NO_FUNCTION && !upward) figures.push(['Self', timed(stack.self)]);
    if (fn !== NO_FUNCTION && !isCaller)
      figures.push(['Calls', callsText(this.model, fn, stack.calls)]);
    const notes = merged ? ['The page has no room for these stacks. The table counts them.'] : [];
    return { title: label, fn, figures, notes };
  }

  status() {
    const { upward, time, root, tree } = this.stacks;
    const kind = time === 'cpu' ? 'CPU' : 'wall';
    const name = this.model.functions.name[root.fn];
    let text = `Width is ${kind} time. Callees are below their callers.`;
    if (upward) text = `Width is each function's own ${kind} time. Its callers are below it.`;
    if (name !== undefined)
      text = `All calls of ${name}, by ${kind} time, with ${upward ? 'callers' : 'callees'} below.`;
    if (upward && tree.depth + 1 > this.rows) text += ` Only ${this.rows} levels are drawn.`;
    if (!tree.omitted) return text;
    return (
      `${text} ${formatCounted(tree.omitted, 'stack')}, the smallest or deepest, are merged; ` +
      '--under FUNCTION shows a part in full.'
    );
  }
}
