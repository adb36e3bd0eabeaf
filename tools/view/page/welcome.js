// The side panel while nothing is selected: where the run died, and the calls that stand out.

import { make, makeButton } from './dom.js';
import { formatCounted, formatDuration } from './format.js';
import { functionLabel, shortPlaceOf, timeText } from './labels.js';

/** @typedef {import('./model.js').Model} Model */
/** @typedef {import('./state.js').State} State */
/** @typedef {import('./theme.js').Theme} Theme */

const MAX_OUTLIERS = 10;
const MAX_RANKED = 200;
const MAX_LAST_STACKS = 20;
const NOTABLE_WAIT_NS = 1e6;

/**
 * @param {Model} model
 * @param {State} state
 * @param {Theme} theme
 * @param {import('./threads.js').Thread} thread
 */
function lastStack(model, state, theme, { title, lastFrames, open, ending, blocked }) {
  /** @type {{fn: number, frames: number}[]} */
  const runs = [];
  for (const fn of lastFrames) {
    if (runs.at(-1)?.fn === fn) runs[runs.length - 1].frames++;
    else runs.push({ fn, frames: 1 });
  }
  const rest = open - lastFrames.length;
  const wait = blocked >= NOTABLE_WAIT_NS ? `blocked for ${formatDuration(blocked)}` : '';
  return [
    make('p', 'dim', `${[title, ending, wait].filter(Boolean).join(', ')}; innermost first`),
    ...runs.map(({ fn, frames }) =>
      makeButton(
        'link wide',
        'Select it',
        () => state.set({ selected: fn }),
        functionLabel(model, theme, fn),
        make('span', 'dim', frames > 1 ? formatCounted(frames, 'frame') : ''),
        make('span', 'dim clip', shortPlaceOf(model, fn, 1)),
      ),
    ),
    rest ? make('p', 'dim', `And ${formatCounted(rest, 'more frame')}.`) : '',
  ];
}

/** @param {Model} model @param {State} state @param {Theme} theme @param {boolean} hasCrashed */
function lastStacks(model, state, theme, hasCrashed) {
  const threads = model.threads
    .filter((each) => each.lastFrames.length && !each.isReplaced && each.wasKilled === hasCrashed)
    .sort((a, b) => Number(a.wasStopped) - Number(b.wasStopped) || b.lastEvent - a.lastEvent);
  if (!threads.length) return [];
  const rest = threads.length - MAX_LAST_STACKS;
  return [
    make('h3', '', hasCrashed ? 'Stack at the crash' : 'Calls that never returned'),
    hasCrashed ? '' : make('p', 'dim', 'They were open at an exit, or when recording ended.'),
    ...threads.slice(0, MAX_LAST_STACKS).flatMap((each) => lastStack(model, state, theme, each)),
    rest > 0 ? make('p', 'dim', `And ${formatCounted(rest, 'thread')}, in ftrace info.`) : '',
  ];
}

/**
 * A function's slowest call is an outermost one, so it is held against the other outermost ones.
 * @param {Model} model
 * @param {State} state
 * @param {Theme} theme
 */
function outliers(model, state, theme) {
  const { time } = state.now;
  const { fn, thread, depth, start, total } = model.slowest;
  const { usual, max } = model.functions.spread[time];
  /** @param {number} index */
  const excess = (index) => total[time][index] - usual[fn[index]];
  const floor = Math.max(model.summary.worstError, 9 * model.summary.resolution);
  /** By function. @type {Map<number, number>} */
  const slowest = new Map();
  fn.forEach((each, index) => {
    if (total[time][index] === max[each] && excess(index) > Math.max(9 * usual[each], floor))
      slowest.set(each, index);
  });
  const ranked = [...slowest.values()].sort((a, b) => excess(b) - excess(a)).slice(0, MAX_RANKED);
  /** Whether one call is slow mostly for the other, which it holds. @type {(a: number, b: number) => boolean} */
  const wraps = (outer, inner) =>
    thread[outer] === thread[inner] &&
    depth[outer] < depth[inner] &&
    start[outer] <= start[inner] &&
    start[inner] <= start[outer] + total.wall[outer] &&
    total[time][inner] > total[time][outer] * 0.9;
  // Of a chain of such calls, the two ends say it all.
  const links = ranked
    .filter(
      (call) =>
        !ranked.some((other) => wraps(other, call)) || !ranked.some((other) => wraps(call, other)),
    )
    .slice(0, MAX_OUTLIERS)
    .map((index) => {
      const typical = usual[fn[index]];
      return makeButton(
        'link',
        'Show it on the timeline',
        () => state.set({ selected: fn[index], view: 'timeline', slowCall: { index } }),
        functionLabel(model, theme, fn[index]),
        make('span', 'dim', `usually ${timeText(model, fn[index], typical, typical, 1)}`),
        make('span', '', formatDuration(total[time][index])),
      );
    });
  return links.length ? [make('h3', '', 'Calls far slower than usual'), ...links] : [];
}

/** @param {Model} model @param {State} state @param {Theme} theme */
export function welcomePanel(model, state, theme) {
  if (!model.tree)
    return [make('p', 'dim', 'Record without --mode count for times, callers and callees.')];
  return [
    make('p', 'dim', 'Select a function to see its callers, its callees and its slowest calls.'),
    ...lastStacks(model, state, theme, true),
    ...outliers(model, state, theme),
    ...lastStacks(model, state, theme, false),
  ];
}
