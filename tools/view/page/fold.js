// Folds recursion in the calling-context tree.

import { NO_FUNCTION } from './kinds.js';
import { completeTree } from './tree.js';

/** @typedef {import('./tree.js').Tree} Tree */

/**
 * The tree in which a call to a function that is already on the path joins that node. With a focus,
 * paths begin there: a callee must not be folded away into a frame above it.
 * @param {Tree} tree
 * @param {number} focus
 * @returns {Tree}
 */
export function foldRecursion(tree, focus) {
  const [fn, parent] = [[NO_FUNCTION], [0]];
  /** By node: the one that it joins, or 0 outside the focus. */
  const target = new Uint32Array(tree.count);
  /** @type {Map<number, number>} */
  const children = new Map();
  for (let node = 1; node < tree.count; node++) {
    const from = target[tree.parent[node]];
    if (!from && focus !== NO_FUNCTION && tree.fn[node] !== focus) continue;
    const key = tree.fn[node] * tree.count + from;
    let to = children.get(key) ?? from;
    while (to && fn[to] !== tree.fn[node]) to = parent[to];
    if (!to) {
      to = fn.push(tree.fn[node]) - 1;
      parent.push(from);
    }
    children.set(key, (target[node] = to));
  }

  // Numbers the new nodes in preorder.
  const count = fn.length;
  const size = new Uint32Array(count).fill(1);
  for (let node = count - 1; node > 0; node--) size[parent[node]] += size[node];
  const place = new Uint32Array(count);
  const nextFree = new Uint32Array(count).fill(1);
  for (let node = 1; node < count; node++) {
    place[node] = nextFree[parent[node]];
    nextFree[parent[node]] += size[node];
    nextFree[node] = place[node] + 1;
  }

  /** @param {Float64Array} column */
  const gather = (column) => {
    const sums = new Float64Array(count);
    column.forEach((value, node) => {
      sums[place[target[node]]] += value;
    });
    return sums;
  };
  const self = { wall: gather(tree.self.wall), cpu: gather(tree.self.cpu) };
  const merged = { wall: gather(tree.merged.wall), cpu: gather(tree.merged.cpu) };
  const shape = { fn: new Int32Array(count), parent: new Uint32Array(count) };
  place.forEach((at, node) => {
    shape.fn[at] = fn[node];
    shape.parent[at] = place[parent[node]];
  });
  const [calls, estimated] = [gather(tree.calls), gather(tree.estimated)];
  return completeTree({ ...shape, omitted: tree.omitted, estimated, calls, self, merged });
}
