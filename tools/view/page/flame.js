// A flame graph as a scene, with its root in the top row.

import { formatChange, formatCount, formatCounted, formatShare } from './format.js';
import { NO_FUNCTION } from './kinds.js';
import { callsText, ESTIMATED_CALLER, ESTIMATED_TIME, timeText } from './labels.js';
import { Stacks } from './stacks.js';

/** @typedef {import('./stacks.js').Stack} Stack */
/** @typedef {import('./scene.js').Frame & {stack: Stack}} FlameFrame */

/** Each level of callers can cost a pass over the whole tree. */
const MAX_CALLER_ROWS = 256;
/** A search among callers could otherwise make the whole bottom-up tree. */
const MAX_SOUGHT_STACKS = 200000;

export class FlameScene {
  start = 0;
  /** The rows that are known for one range and grain. @type {Stack[][]} */
  levels = [];
  levelsKey = '';

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./state.js').Choices} choices
   */
  constructor(model, choices) {
    this.model = model;
    this.choices = choices;
    const { old } = model;
    this.showsOld = choices.side === 'old' && old !== null;
    this.run = (this.showsOld && old) || model;
    this.stacks = new Stacks(this.run, choices);
    this.twins = old && new Stacks(this.showsOld ? model : old, choices);
    this.stacks.root.twin = this.twins?.root ?? null;
    this.end = Math.max(this.stacks.root.weight, 1);
    const { tree, upward } = this.stacks;
    this.rows = Math.min(tree.depth + 2, upward ? MAX_CALLER_ROWS : Infinity);
  }

  heading() {
    return null;
  }

  /** @param {number} row */
  depthOf(row) {
    return row;
  }

  emptiness() {
    const { root, upward, time } = this.stacks;
    if (root.weight) return '';
    if (!this.model.functions.count) return 'Nothing to draw: the trace holds no calls.';
    const kind = `${upward ? 'own ' : ''}${time === 'cpu' ? 'CPU ' : ''}time`;
    return `Nothing to draw: ${this.model.functions.name[root.fn] ?? 'the run'} has no ${kind} that the clock could see.`;
  }

  /** @param {Stack} stack */
  childrenOf(stack) {
    const isNew = !stack.children;
    const children = this.stacks.childrenOf(stack);
    if (isNew && stack.twin && this.twins) {
      const twins = new Map(this.twins.childrenOf(stack.twin).map((twin) => [twin.fn, twin]));
      for (const child of children) child.twin = twins.get(child.fn) ?? null;
    }
    return children;
  }

  /** The same stack in the old run and the new. @param {Stack} stack */
  sidesOf(stack) {
    return this.showsOld ? [stack, stack.twin] : [stack.twin, stack];
  }

  /**
   * @param {Stack} stack
   * @param {number} row
   * @returns {FlameFrame}
   */
  frameOf(stack, row) {
    const [before, after] = this.sidesOf(stack).map((side) => side?.weight ?? 0);
    return {
      row,
      start: stack.start,
      end: stack.start + stack.weight,
      fn: stack.fn,
      label: this.model.functions.name[stack.fn] ?? (row ? 'Merged stacks' : 'All threads'),
      merged: row > 0 && stack.fn === NO_FUNCTION,
      estimated: stack.estimated || this.run.functions.estimated[stack.subject] > 0,
      change: this.twins ? (after - before) / Math.max(before, after, 1) : undefined,
      stack,
    };
  }

  /**
   * @param {number} row
   * @param {number} from
   * @param {number} to
   * @param {number} grain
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
          this.childrenOf(stack).filter(
            ({ start, weight }) => weight >= grain && start <= to && start + weight >= from,
          ),
        ),
      );
    }
    return (this.levels[row] ?? []).map((stack) => this.frameOf(stack, row));
  }

  /** The function's widest frame. Bottom-up, its own comes first. @param {number} fn */
  find(fn) {
    const { root, upward } = this.stacks;
    let best = root.fn === fn ? this.frameOf(root, 0) : null;
    const waiting = best ? [] : [{ stack: root, row: 0 }];
    for (let next, left = MAX_SOUGHT_STACKS; left-- && (next = waiting.pop());) {
      const least = best?.stack.weight ?? 0;
      const children = this.childrenOf(next.stack).filter(({ weight }) => weight > least);
      const own = children.find((child) => child.fn === fn);
      if (own) best = this.frameOf(own, next.row + 1);
      if (own && upward && next.stack === root) break;
      if (next.row + 2 >= this.rows) continue;
      for (const stack of children.reverse())
        if (stack.fn !== fn) waiting.push({ stack, row: next.row + 1 });
    }
    return best;
  }

  /**
   * @param {FlameFrame} frame
   * @returns {import('./scene.js').Description}
   */
  describe({ stack, label, row, merged }) {
    const { upward, time, root } = this.stacks;
    const { run } = this;
    const { fn, subject } = stack;
    /** @type {(ns: number, wall: number, calls: number) => string} */
    const timed = (ns, wall, calls) =>
      timeText(run, subject, ns, wall, calls, stack.estimated) +
      (run.summary.hasSamples && time === 'wall' ? '' : `  (${formatShare(ns, run.total[time])})`);
    const isCaller = upward && row > (root.fn === NO_FUNCTION ? 1 : 0);
    const weighs = isCaller ? 'By this path' : upward && fn !== NO_FUNCTION ? 'Self' : 'Total';
    // The root of a focus stands for all calls, and the recursive ones are also drawn beneath it.
    const { self, calls } = run.functions;
    const all =
      stack === root && fn !== NO_FUNCTION
        ? { self: self[time][fn], wallSelf: self.wall[fn], calls: calls[fn] }
        : stack;
    /** @type {[string, string][]} */
    const figures = [[weighs, timed(stack.weight, stack.wall, all.calls)]];
    if (fn !== NO_FUNCTION && !upward)
      figures.push(['Self', timed(all.self, all.wallSelf, all.calls)]);
    if (fn !== NO_FUNCTION)
      figures.push(['Calls', callsText(run, subject, all.calls, stack.estimated)]);
    if (all.calls !== stack.calls) figures.push(['Outermost', formatCount(stack.calls)]);
    if (this.twins) figures.push(...this.compare(stack));
    const notes = [
      merged ? 'The page has no room for these stacks. The table counts them.' : '',
      isCaller && !merged ? `The time and calls are those of ${run.functions.name[subject]}.` : '',
      run.functions.estimated[subject] ? ESTIMATED_TIME : '',
      stack.estimated ? ESTIMATED_CALLER : '',
    ];
    return { title: label, fn, figures, notes };
  }

  /**
   * @param {Stack} stack
   * @returns {[string, string][]}
   */
  compare(stack) {
    const [before, after] = this.sidesOf(stack);
    const { twin, subject } = stack;
    const other = (!this.showsOld && this.model.old) || this.model;
    const calls = twin?.calls ? `, ${formatCounted(twin.calls, 'call')}` : '';
    const figures = twin && timeText(other, subject, twin.weight, twin.wall, twin.calls) + calls;
    return [
      [this.showsOld ? 'New' : 'Old', figures ?? 'No such stack'],
      ['Change', formatChange(before?.weight ?? 0, after?.weight ?? 0)],
    ];
  }

  status() {
    const { upward, time, root, tree } = this.stacks;
    const kind = `${time === 'cpu' ? 'CPU' : 'wall'} time`;
    const width = this.twins ? `${kind} in the ${this.showsOld ? 'old' : 'new'} run` : kind;
    const name = this.model.functions.name[root.fn];
    let text = `Width is ${width}. Callees are below their callers.`;
    if (upward) text = `Width is each function's own ${width}. Its callers are below it.`;
    if (name !== undefined)
      text = upward
        ? `All calls of ${name}, by its own ${width}, with callers below.`
        : `All calls of ${name}, by ${width}, with callees below.`;
    if (upward && tree.depth + 1 > this.rows) text += ` Only ${this.rows} levels are drawn.`;
    if (!tree.omitted) return text;
    return (
      `${text} ${formatCounted(tree.omitted, 'stack')}, the smallest or deepest, are merged; ` +
      '--under FUNCTION shows a part in full.'
    );
  }
}
