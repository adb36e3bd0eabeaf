// The keyboard. index.html lists the keys for the user.

import { slowestCalls } from './details.js';
import { byId } from './dom.js';
import { NO_FUNCTION } from './kinds.js';

/** @typedef {import('./chart.js').Chart} Chart */
/** @typedef {import('./scene.js').Frame} Frame */
/** @typedef {Record<string, () => void>} Bindings */

/** @param {Frame[]} frames */
function widest(frames) {
  return frames.length
    ? frames.reduce((a, b) => (b.end - b.start > a.end - a.start ? b : a))
    : undefined;
}

/**
 * The frame that an arrow leads to. Without a cursor, every arrow leads to the first frame.
 * @param {Chart} chart
 * @param {number} across
 * @param {number} down
 */
function neighbour(chart, across, down) {
  const { cursor, scene } = chart;
  if (!cursor || down) {
    const direction = cursor ? down : 1;
    const next = cursor ? cursor.row + down : 0;
    let row = next;
    while (row >= 0 && row < scene.rows && scene.heading(row)) row += direction;
    if (!cursor) return widest(chart.visibleFrames(row));
    const frames = chart.visibleFrames(row);
    const touching = frames.filter(({ start, end }) => start < cursor.end && end > cursor.start);
    return widest(touching) ?? (row !== next ? widest(frames) : undefined);
  }
  const range = chart.to - chart.from;
  const frames = scene.frames(cursor.row, chart.from - range, chart.to + range, chart.pixel());
  return across > 0
    ? frames.find(({ start }) => start > cursor.start && start >= cursor.end)
    : frames.findLast(({ start, end }) => start < cursor.start && end <= cursor.start);
}

/** @param {Chart} chart @returns {Bindings} */
function chartBindings(chart) {
  const { state } = chart;
  /** @param {number} across @param {number} down */
  const step = (across, down) => () => {
    chart.scroller.focus();
    // The cursor starts from what was selected elsewhere.
    if (!chart.cursor && state.now.selected !== NO_FUNCTION) {
      if (chart.revealFunction(state.now.selected)) chart.describeCursor();
      return;
    }
    const frame = neighbour(chart, across, down);
    if (!frame) return;
    if (frame.end <= chart.from || frame.start >= chart.to) {
      chart.pan((frame.start + frame.end - chart.from - chart.to) / 2);
    }
    chart.moveCursor(frame);
    chart.describeCursor();
  };
  /** @param {number} factor */
  const zoom = (factor) => () => {
    const { start, end } = chart.hovered ?? chart.cursor ?? { start: chart.from, end: chart.to };
    const middle = (Math.max(start, chart.from) + Math.min(end, chart.to)) / 2;
    chart.zoom(factor, Math.max(chart.from, Math.min(chart.to, middle)));
  };
  const nextSlowCall = () => {
    const calls = slowestCalls(chart.model, state.now);
    const index = calls[(calls.indexOf(state.now.slowCall?.index ?? -1) + 1) % calls.length];
    if (calls.length) state.set({ view: 'timeline', slowCall: { index } });
  };
  return {
    1: () => state.set({ view: 'down' }),
    2: () => state.set({ view: 'up' }),
    3: () => state.set({ view: 'timeline' }),
    0: () => chart.showAll(),
    w: zoom(2),
    '+': zoom(2),
    '=': zoom(2),
    s: zoom(0.5),
    '-': zoom(0.5),
    a: () => chart.pan((chart.from - chart.to) / 5),
    d: () => chart.pan((chart.to - chart.from) / 5),
    c: () => state.set({ time: state.now.time === 'wall' ? 'cpu' : 'wall' }),
    r: () => state.set({ fold: !state.now.fold }),
    f: () => {
      const { focus, selected, view } = state.now;
      state.focusOn(focus === NO_FUNCTION || view === 'timeline' ? selected : NO_FUNCTION);
    },
    m: () => {
      const point = chart.pointer ?? chart.cursor?.start;
      if (point !== undefined) chart.measureTo(point);
    },
    u: () => {
      const { layout } = chart.timeline;
      if (chart.scene !== chart.timeline) return;
      layout.toggleAll();
      chart.relayout();
    },
    n: nextSlowCall,
    arrowleft: step(-1, 0),
    arrowright: step(1, 0),
    arrowup: step(0, -1),
    arrowdown: step(0, 1),
    enter: () => chart.cursor && chart.show(chart.cursor.start, chart.cursor.end),
  };
}

/**
 * @param {import('./state.js').State} state
 * @param {import('./search.js').Search} search
 * @param {Chart | null} chart
 */
export function followKeys(state, search, chart) {
  const help = /** @type {HTMLDialogElement} */ (byId('help'));
  /** @type {Bindings} */
  const bindings = {
    ...(chart && chartBindings(chart)),
    '/': () => search.input.select(),
    '?': () => help.showModal(),
    t: () => state.set({ dark: !state.now.dark }),
    escape: () => {
      if (state.now.search) state.set({ search: '' });
      else if (chart?.measured.length) chart.measure([]);
      else if (state.now.selected !== NO_FUNCTION) state.set({ selected: NO_FUNCTION });
      else if (state.now.focus !== NO_FUNCTION) state.set({ focus: NO_FUNCTION });
      else chart?.showAll();
      byId('tooltip').hidden = true;
    },
  };
  const buttons = {
    'zoom-in': 'w',
    'zoom-out': 's',
    'zoom-reset': '0',
    theme: 't',
    'help-button': '?',
  };
  for (const [id, key] of Object.entries(buttons))
    byId(id).addEventListener('click', () => bindings[key]());

  addEventListener('keydown', (event) => {
    const key = event.key.toLowerCase();
    const taken =
      event.defaultPrevented ||
      event.target === search.input ||
      help.open ||
      (key === 'enter' && event.target instanceof HTMLButtonElement);
    if (taken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(bindings, key))
      return;
    event.preventDefault();
    bindings[key]();
  });
}
