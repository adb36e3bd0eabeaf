// Finds the functions whose name or file contains every word of the query, in any case.

import { byId } from './dom.js';
import { formatCounted, formatShare } from './format.js';

export class Search {
  input = /** @type {HTMLInputElement} */ (byId('search'));
  /** @type {string[] | null} */
  texts = null;

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./state.js').State} state
   * @param {import('./table.js').Table} table
   */
  constructor(model, state, table) {
    this.model = model;
    this.state = state;
    this.input.addEventListener('input', () => this.run());
    this.input.addEventListener('keydown', (event) => {
      if (event.key === 'Enter') table.step(event.shiftKey ? -1 : 1, true);
      else if (event.key === 'Escape') this.clear();
      else if (event.key !== 'ArrowDown') return;
      if (event.key !== 'Enter') table.element.focus();
      if (event.key === 'ArrowDown') table.step(1, false);
      event.preventDefault();
    });
    state.watch(['matches', 'time'], () => {
      byId('matches').textContent = this.tally();
    });
  }

  clear() {
    this.input.value = '';
    this.run();
  }

  run() {
    const { name, file } = this.model.functions;
    const words = this.input.value.toLowerCase().split(' ').filter(Boolean);
    // A folder that every file is in would match everything, so only a path's end counts.
    const texts = (this.texts ??= name.map((text, fn) =>
      `${text} ${file[fn].replace(/^.*[/\\]/, '')}`.toLowerCase(),
    ));
    /** @type {(text: string, fn: number) => number} */
    const test = (text, fn) =>
      Number(
        words.every(
          (word) =>
            text.includes(word) || (word.includes('/') && file[fn].toLowerCase().includes(word)),
        ),
      );
    this.state.set({ matches: words.length ? Uint8Array.from(texts, test) : null });
  }

  /** How many functions match, and the share of the time during which any of them is open. */
  tally() {
    const { matches, time } = this.state.now;
    const { tree, total } = this.model;
    if (!matches) return '';
    const count = formatCounted(
      matches.reduce((sum, match) => sum + match, 0),
      'function',
    );
    if (!tree) return count;
    let ns = 0;
    for (
      let node = 1;
      node < tree.count;
      node = matches[tree.fn[node]] ? tree.end[node] : node + 1
    ) {
      if (matches[tree.fn[node]]) ns += tree.total[time][node];
    }
    return `${count}, ${tree.omitted ? 'at least ' : ''}${formatShare(ns, total[time])} of the time`;
  }
}
