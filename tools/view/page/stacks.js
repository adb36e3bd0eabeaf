// The nodes of a flame graph. They are made only when drawn, because the whole bottom-up tree can
// be as large as the square of the top-down one.

import { NO_FUNCTION } from './model.js';

/** @typedef {import('./model.js').Tree} Tree */
/**
 * @typedef {object} Stack a group of tree nodes that are drawn as one frame
 * @property {number} fn
 * @property {number} start
 * @property {number} weight
 * @property {number} self
 * @property {number} calls
 * @property {number[]} nodes
 * @property {number[]} weights bottom-up: for each of `nodes`, the time that it carries up
 * @property {Stack[] | null} children
 */

/**
 * @param {number} fn
 * @returns {Stack}
 */
function emptyStack(fn) {
  return { fn, start: 0, weight: 0, self: 0, calls: 0, nodes: [], weights: [], children: null };
}

/**
 * @param {Map<number, Stack>} groups
 * @param {number} fn
 */
function groupFor(groups, fn) {
  let stack = groups.get(fn);
  if (!stack) groups.set(fn, (stack = emptyStack(fn)));
  return stack;
}

/** The outermost nodes of a function. @param {Tree} tree @param {number} fn */
function outermostNodes(tree, fn) {
  const nodes = [];
  for (let node = 1; node < tree.count; node = tree.fn[node] === fn ? tree.end[node] : node + 1) {
    if (tree.fn[node] === fn) nodes.push(node);
  }
  return nodes;
}

export class Stacks {
  /**
   * @param {Tree} tree
   * @param {import('./model.js').Model['functions']} functions
   * @param {import('./state.js').Choices} choices
   */
  constructor(tree, functions, { view, time, focus }) {
    this.tree = tree;
    this.functions = functions;
    this.time = time;
    this.upward = view === 'up';
    this.root = emptyStack(focus);
    for (const node of focus === NO_FUNCTION ? [0] : outermostNodes(tree, focus)) {
      this.addNode(this.root, node);
      this.root.weights.push(tree.total[time][node]);
    }
  }

  /** @param {Stack} stack @param {number} node */
  addNode(stack, node) {
    stack.nodes.push(node);
    stack.weight += this.tree.total[this.time][node];
    stack.self += this.tree.self[this.time][node];
    stack.calls += this.tree.calls[node];
  }

  /** @param {Stack} stack @param {Map<number, Stack>} groups */
  groupCallees(stack, groups) {
    const { tree } = this;
    for (const node of stack.nodes) {
      for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) {
        this.addNode(groupFor(groups, tree.fn[child]), child);
      }
      groupFor(groups, NO_FUNCTION).weight += tree.merged[this.time][node];
    }
  }

  /**
   * The first level of the bottom-up graph. Its figures are the table's, which miss no stack.
   * @param {Map<number, Stack>} groups
   */
  groupFunctions(groups) {
    this.functions.self[this.time].forEach((weight, fn) => {
      if (weight) groups.set(fn, { ...emptyStack(fn), weight, calls: this.functions.calls[fn] });
    });
    for (let node = 1; node < this.tree.count; node++) {
      const stack = groups.get(this.tree.fn[node]);
      stack?.nodes.push(node);
      stack?.weights.push(this.tree.self[this.time][node]);
    }
  }

  /** @param {Stack} stack @param {Map<number, Stack>} groups */
  groupCallers(stack, groups) {
    const { tree } = this;
    let unplaced = stack.weight;
    for (let i = 0; i < stack.nodes.length; i++) {
      const caller = tree.parent[stack.nodes[i]];
      const weight = stack.weights[i];
      unplaced -= weight;
      if (!caller || !weight) continue;
      const group = groupFor(groups, tree.fn[caller]);
      group.nodes.push(caller);
      group.weights.push(weight);
      group.weight += weight;
    }
    if (stack.fn !== NO_FUNCTION) groupFor(groups, NO_FUNCTION).weight = unplaced;
  }

  /** The widest first. A child with no function holds merged stacks. @param {Stack} stack */
  childrenOf(stack) {
    if (stack.children) return stack.children;
    /** @type {Map<number, Stack>} */
    const groups = new Map();
    if (!this.upward) this.groupCallees(stack, groups);
    else if (stack === this.root && stack.fn === NO_FUNCTION) this.groupFunctions(groups);
    else this.groupCallers(stack, groups);
    stack.nodes = stack.weights = [];
    stack.children = [...groups.values()].filter((child) => child.weight > 0);
    stack.children.sort((a, b) => b.weight - a.weight);
    let { start } = stack;
    for (const child of stack.children) {
      child.start = start;
      start += child.weight;
    }
    return stack.children;
  }
}
