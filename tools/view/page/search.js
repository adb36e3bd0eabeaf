// The search box: what it has found, and stepping from one match to the next.

import { byId } from './dom.js';
import { formatCount, formatCounted, formatShare } from './format.js';
import { NO_FUNCTION } from './kinds.js';
import { runQuery } from './query.js';
import { Stacks } from './stacks.js';

export class Search {
  input = /** @type {HTMLInputElement} */ (byId('search'));
  /** The place among the matching threads, after a step to one of them. Otherwise -1. */
  threadAt = -1;
  share = '';

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./state.js').State} state
   * @param {import('./table.js').Table} table
   * @param {import('./chart.js').Chart | null} chart
   */
  constructor(model, state, table, chart) {
    this.model = model;
    this.state = state;
    this.table = table;
    this.chart = chart;
    this.input.addEventListener('input', () => state.set({ search: this.input.value }));
    this.input.addEventListener('keydown', (event) => {
      if (event.key === 'Enter') this.step(event.shiftKey ? -1 : 1);
      else if (event.key === 'Escape') state.set({ search: '' });
      else if (event.key !== 'ArrowDown') return;
      if (event.key !== 'Enter') table.element.focus();
      if (event.key === 'ArrowDown') table.step(1);
      event.preventDefault();
    });
    state.watch(['search'], () => {
      const found = runQuery(model, state.now.search);
      this.input.value = state.now.search;
      this.threadAt = -1;
      state.set({ matches: found?.functions ?? null, matchedThreads: found?.threads ?? [] });
    });
    state.watch(['matches', 'time', 'focus', 'view', 'fold', 'side'], () => {
      this.share = this.findShare();
      this.showTally();
    });
    state.watch(['selected', 'matchedThreads'], () => {
      if (state.now.selected !== NO_FUNCTION) this.threadAt = -1;
      this.showTally();
    });
  }

  /** The matching functions come first, as the table has them, and then the threads. */
  progress() {
    const { matches, matchedThreads, selected } = this.state.now;
    const functions = matches ? this.table.order : [];
    const at = this.threadAt < 0 ? functions.indexOf(selected) : functions.length + this.threadAt;
    return { functions, at, count: functions.length + matchedThreads.length };
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { functions, at, count } = this.progress();
    if (!count) return;
    const next = at < 0 && direction < 0 ? count - 1 : (at + direction + count) % count;
    this.threadAt = Math.max(-1, next - functions.length);
    this.state.set({ selected: functions[next] ?? NO_FUNCTION });
    if (this.threadAt < 0) this.chart?.revealFunction(functions[next]);
    else this.chart?.revealThread(this.state.now.matchedThreads[this.threadAt]);
    this.showTally();
  }

  /** The share of the chart's time during which a match is open. */
  findShare() {
    const { matches, view, side, fold, focus } = this.state.now;
    if (!matches || !this.model.tree) return '';
    const run = (side === 'old' && view !== 'timeline' && this.model.old) || this.model;
    // Folding drops frames from stacks. That shows only in the callers of a focus.
    const stacks = new Stacks(run, {
      ...this.state.now,
      time: run.summary.hasSamples ? 'cpu' : this.state.now.time,
      focus: view === 'timeline' ? NO_FUNCTION : focus,
      fold: fold && view === 'up' && focus !== NO_FUNCTION,
    });
    const share = formatShare(stacks.weightOf(matches), stacks.root.weight);
    const whole = stacks.root.fn === NO_FUNCTION ? 'the time' : 'the focus';
    return `${stacks.tree.omitted ? 'at least ' : ''}${share} of ${whole}`;
  }

  showTally() {
    const { matches, matchedThreads } = this.state.now;
    const { functions, at, count } = this.progress();
    const parts = [
      at >= 0 && `${formatCount(at + 1)} of ${formatCount(count)}`,
      at < 0 && matches && formatCounted(functions.length, 'function'),
      at < 0 && matchedThreads.length && formatCounted(matchedThreads.length, 'thread'),
      functions.length && this.share,
    ];
    byId('matches').textContent = parts.filter(Boolean).join(', ');
  }
}
