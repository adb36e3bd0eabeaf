// What the user has chosen. Every part of the page follows it, which is what links them.

import { NO_FUNCTION } from './model.js';

/**
 * @typedef {object} Choices
 * @property {'down' | 'up' | 'timeline'} view
 * @property {import('./unpack.js').Time} time
 * @property {boolean} fold
 * @property {boolean} dark
 * @property {number} selected a function
 * @property {number} focus the function at the root of the flame graphs
 * @property {Uint8Array | null} matches by function, during a search
 * @property {{index: number} | null} slowCall the slowest call that was last asked for
 */

export class State {
  /** @type {{keys: (keyof Choices)[], listener: () => void}[]} */
  watchers = [];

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
      matches: null,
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
    const before = this.now;
    const after = (this.now = { ...before, ...changes });
    for (const { keys, listener } of this.watchers) {
      if (keys.some((key) => before[key] !== after[key])) listener();
    }
  }

  toggleFocus() {
    const { focus, selected, view } = this.now;
    this.set({
      focus: focus === selected ? NO_FUNCTION : selected,
      view: view === 'timeline' ? 'down' : view,
    });
  }
}
