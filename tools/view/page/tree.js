// The calling-context tree: one node for each distinct stack.

import { NO_FUNCTION } from './kinds.js';

/** @typedef {import('./unpack.js').TimeColumns} TimeColumns */
/** @typedef {ReturnType<typeof completeTree>} Tree */

/**
 * Nodes are in preorder, and node 0 is the root, so a subtree is the range up to `end[node]`.
 * `merged` is the time of the children that the page had no room for: `omitted` nodes in all.
 * @param {{
 *   omitted: number, fn: Int32Array, parent: Uint32Array, estimated: Float64Array,
 *   calls: Float64Array, self: TimeColumns, merged: TimeColumns,
 * }} nodes
 */
export function completeTree(nodes) {
  const { parent, self, merged } = nodes;
  const count = parent.length;
  const end = new Uint32Array(count).map((_, node) => node + 1);
  const height = new Uint32Array(count);
  const total = {
    wall: self.wall.map((ns, node) => ns + merged.wall[node]),
    cpu: self.cpu.map((ns, node) => ns + merged.cpu[node]),
  };
  for (let node = count - 1; node > 0; node--) {
    const above = parent[node];
    end[above] = Math.max(end[above], end[node]);
    height[above] = Math.max(height[above], height[node] + 1);
    total.wall[above] += total.wall[node];
    total.cpu[above] += total.cpu[node];
  }
  return { ...nodes, count, depth: height[0], end, total };
}

/** @param {import('./unpack.js').Section} section */
export function readTree(section) {
  const omitted = section.number();
  const parent = new Uint32Array(section.table());
  const [rise, fn] = [section.column(), new Int32Array(section.column())];
  fn[0] = NO_FUNCTION;
  for (let node = 1; node < parent.length; node++) {
    let above = node - 1;
    for (let level = 0; level < rise[node]; level++) above = parent[above];
    parent[node] = above;
  }
  return completeTree({
    omitted,
    fn,
    parent,
    estimated: section.column(),
    calls: section.column(),
    self: section.times(),
    merged: section.times(),
  });
}

/** The nodes of a function that have no other of it above them. @param {Tree} tree @param {number} fn */
export function outermostNodes(tree, fn) {
  const nodes = [];
  for (let node = 1; node < tree.count; node = tree.fn[node] === fn ? tree.end[node] : node + 1) {
    if (tree.fn[node] === fn) nodes.push(node);
  }
  return nodes;
}
