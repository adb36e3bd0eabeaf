// What the user has chosen. Every part of the page follows it, which is what links them.

import { NO_FUNCTION } from './kinds.js';

/**
 * @typedef {object} Choices
 * @property {'down' | 'up' | 'timeline'} view
 * @property {import('./unpack.js').Time} time
 * @property {boolean} fold
 * @property {boolean} dark
 * @property {number} selected a function
 * @property {number} focus the function at the root of the flame graphs
 * @property {'new' | 'old'} side the run whose widths a comparison draws
 * @property {string} search
 * @property {Uint8Array | null} matches by function, during a search
 * @property {number[]} matchedThreads
 * @property {import('./timeline.js').Call | null} call the one that has the timeline's cursor
 * @property {{index: number} | null} slowCall the slowest call that was last asked for
 */

export class State {
  /** @type {{keys: (keyof Choices)[], listener: () => void}[]} */
  watchers = [];
  /** @type {(changes: Partial<Choices>) => void} */
  beforeChange = () => {};

  /** @param {import('./unpack.js').Time} time */
  constructor(time) {
    /** @type {Choices} */
    this.now = {
      view: 'down',
      time,
      fold: false,
      dark: matchMedia('(prefers-color-scheme: dark)').matches,
      selected: NO_FUNCTION,
      focus: NO_FUNCTION,
      side: 'new',
      search: '',
      matches: null,
      matchedThreads: [],
      call: null,
      slowCall: null,
    };
  }

  /**
   * Calls the listener now, and after each change to one of the keys.
   * @param {(keyof Choices)[]} keys
   * @param {() => void} listener
   */
  watch(keys, listener) {
    this.watchers.push({ keys, listener });
    listener();
  }

  /** @param {Partial<Choices>} changes */
  set(changes) {
    this.beforeChange(changes);
    const before = this.now;
    const after = (this.now = { ...before, ...changes });
    for (const { keys, listener } of this.watchers) {
      if (keys.some((key) => before[key] !== after[key])) listener();
    }
  }

  /** @param {number} focus */
  focusOn(focus) {
    const { view } = this.now;
    this.set({ focus, view: view === 'timeline' && focus !== NO_FUNCTION ? 'down' : view });
  }
}
