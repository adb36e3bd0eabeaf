// The nodes of a flame graph. They are made only when drawn, because the whole bottom-up tree can
// be as large as the square of the top-down one.
//
// The figures are those of `ftrace tree`. A focus is --under there, and bottom-up it is --function.

import { foldRecursion } from './fold.js';
import { NO_FUNCTION } from './kinds.js';
import { outermostNodes } from './tree.js';

/** @typedef {import('./tree.js').Tree} Tree */
/**
 * @typedef {object} Stack a group of tree nodes that are drawn as one frame
 * @property {number} fn
 * @property {number} subject whose calls and time it has: bottom-up, the function at the top
 * @property {number} start
 * @property {number} weight
 * @property {number} wall its weight in wall time, which says whether the clock can resolve it
 * @property {number} self
 * @property {number} wallSelf
 * @property {number} calls
 * @property {boolean} estimated samples, and not events, put it under its parent
 * @property {number[]} nodes
 * @property {number[]} origins bottom-up: for each of `nodes`, the node whose own time it carries
 * @property {Stack[] | null} children
 * @property {Stack | null} twin the same stack in the other run of a comparison
 */

/**
 * @param {number} fn
 * @returns {Stack}
 */
function emptyStack(fn, subject = fn) {
  const figures = { start: 0, weight: 0, wall: 0, self: 0, wallSelf: 0, calls: 0 };
  const links = { nodes: [], origins: [], children: null, twin: null };
  return { fn, subject, estimated: false, ...figures, ...links };
}

/**
 * @param {Map<number, Stack>} groups
 * @param {number} fn
 */
function groupFor(groups, fn, subject = fn) {
  let stack = groups.get(fn);
  if (!stack) groups.set(fn, (stack = emptyStack(fn, subject)));
  return stack;
}

export class Stacks {
  /**
   * @param {import('./model.js').Run} run
   * @param {import('./state.js').Choices} choices
   */
  constructor({ tree, functions }, { view, time, focus, fold }) {
    this.functions = functions;
    this.time = time;
    this.upward = view === 'up';
    const whole = /** @type {Tree} */ (tree);
    this.tree = fold ? foldRecursion(whole, this.upward ? NO_FUNCTION : focus) : whole;
    this.root = emptyStack(focus);
    if (focus === NO_FUNCTION) {
      this.addCallee(this.root, 0);
    } else if (this.upward) {
      this.root = /** @type {Stack} */ (this.functionStacks((fn) => fn === focus).get(focus));
    } else {
      for (const node of outermostNodes(this.tree, focus)) this.addCallee(this.root, node);
      this.root.weight = functions.total[time][focus];
      this.root.estimated = false;
    }
  }

  /** @param {Stack} stack @param {number} node */
  addCallee(stack, node) {
    const { total, self, calls, estimated } = this.tree;
    stack.nodes.push(node);
    stack.weight += total[this.time][node];
    stack.wall += total.wall[node];
    stack.self += self[this.time][node];
    stack.wallSelf += self.wall[node];
    stack.calls += calls[node];
    stack.estimated ||= estimated[node] > 0;
  }

  /** @param {Stack} stack @param {Map<number, Stack>} groups */
  groupCallees(stack, groups) {
    const { tree } = this;
    let unplaced = stack.weight;
    for (const node of stack.nodes) {
      for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) {
        this.addCallee(groupFor(groups, tree.fn[child]), child);
      }
      unplaced -= tree.total[this.time][node] - tree.merged[this.time][node];
    }
    if (stack.nodes.length || stack === this.root) groupFor(groups, NO_FUNCTION).weight = unplaced;
  }

  /**
   * The first level of the bottom-up graph. Its figures are the table's, which miss no stack.
   * @param {(fn: number) => boolean} isWanted
   */
  functionStacks(isWanted) {
    const { self, calls } = this.functions;
    /** @type {Map<number, Stack>} */
    const groups = new Map();
    self[this.time].forEach((weight, fn) => {
      if (isWanted(fn))
        groups.set(fn, { ...emptyStack(fn), weight, wall: self.wall[fn], calls: calls[fn] });
    });
    for (let node = 1; node < this.tree.count; node++) {
      const stack = groups.get(this.tree.fn[node]);
      stack?.nodes.push(node);
      stack?.origins.push(node);
    }
    return groups;
  }

  /** @param {Stack} stack @param {Map<number, Stack>} groups */
  groupCallers(stack, groups) {
    const { parent, fn, self, calls, estimated } = this.tree;
    let unplaced = stack.weight;
    stack.nodes.forEach((node, i) => {
      const origin = stack.origins[i];
      unplaced -= self[this.time][origin];
      if (!parent[node]) return;
      const group = groupFor(groups, fn[parent[node]], stack.subject);
      group.nodes.push(parent[node]);
      group.origins.push(origin);
      group.weight += self[this.time][origin];
      group.wall += self.wall[origin];
      group.calls += calls[origin];
      group.estimated ||= estimated[node] > 0 || estimated[origin] > 0;
    });
    if (stack.fn !== NO_FUNCTION) groupFor(groups, NO_FUNCTION).weight = unplaced;
  }

  /** The widest first. A child with no function holds merged stacks. @param {Stack} stack */
  childrenOf(stack) {
    if (stack.children) return stack.children;
    /** @type {Map<number, Stack>} */
    let groups = new Map();
    if (!this.upward) this.groupCallees(stack, groups);
    else if (stack === this.root && stack.fn === NO_FUNCTION)
      groups = this.functionStacks((fn) => this.functions.self[this.time][fn] > 0);
    else this.groupCallers(stack, groups);
    stack.nodes = stack.origins = [];
    stack.children = [...groups.values()].filter((child) => child.weight > 0 || child.calls > 0);
    stack.children.sort((a, b) => b.weight - a.weight);
    let { start } = stack;
    for (const child of stack.children) {
      child.start = start;
      start += child.weight;
    }
    return stack.children;
  }

  /** How much of the root's weight has a match in its stack. @param {Uint8Array} matches */
  weightOf(matches) {
    const { tree, time, upward } = this;
    const focus = this.root.fn;
    if (matches[focus]) return this.root.weight;
    const [inFocus, matched] = [new Uint8Array(tree.count), new Uint8Array(tree.count)];
    inFocus[0] = Number(focus === NO_FUNCTION);
    let ns = 0;
    for (let node = 1; node < tree.count; node++) {
      const [above, fn] = [tree.parent[node], tree.fn[node]];
      inFocus[node] = inFocus[above] || Number(fn === focus);
      matched[node] = matched[above] || (upward || inFocus[node] ? matches[fn] : 0);
      if (!matched[node]) continue;
      if (!upward || focus === NO_FUNCTION) ns += tree.self[time][node] + tree.merged[time][node];
      else if (fn === focus) ns += tree.self[time][node];
    }
    return ns;
  }
}
