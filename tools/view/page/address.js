// Keeps the view in the address, so that a link, a reload, Back and Forward all lead to it.

import { NO_FUNCTION } from './kinds.js';
import { placeOf } from './labels.js';

/** Browsers limit how often the address may change. */
const ADDRESS_DELAY_MS = 150;
/** A change to one of these always gets its own entry in the history. */
const STEPS = ['view', 'time', 'fold', 'focus', 'side'];

/** By function: its name, with as much more as tells it apart. @param {import('./model.js').Model} model */
function addressKeys(model) {
  /** @type {(texts: string[], more: (fn: number) => string) => string[]} */
  const distinct = (texts, more) => {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
    return texts.map((text, fn) => (counts.get(text) === 1 ? text : more(fn)));
  };
  const { name, fullName } = model.functions;
  const placed = distinct(name, (fn) => `${fullName[fn]} ${placeOf(model, fn)}`);
  return distinct(placed, (fn) => `${placed[fn]} ${fn}`);
}

/** Whole numbers joined by dashes, or null. @param {string | null} text @param {number} count */
function addressNumbers(text, count) {
  const isValid = text !== null && /^\d{1,16}(-\d{1,16})*$/.test(text);
  const numbers = isValid ? text.split('-').map(Number) : [];
  return numbers.length === count ? numbers : null;
}

export class Address {
  timer = 0;
  /** What changed to make the present entry. More of the same replaces it. */
  lastChange = '';

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./state.js').State} state
   * @param {import('./chart.js').Chart | null} chart
   */
  constructor(model, state, chart) {
    this.model = model;
    this.state = state;
    this.chart = chart;
    this.keys = addressKeys(model);
    this.written = this.describe();
    this.read();
    addEventListener('popstate', () => this.read());
    // What was still waiting belongs to the entry that is being left.
    state.beforeChange = (changes) => {
      if (this.timer && STEPS.some((key) => key in changes)) this.write();
    };
    state.watch(['view', 'time', 'fold', 'focus', 'side', 'selected', 'search', 'call'], () =>
      this.schedule(),
    );
    if (chart) chart.onMove = () => this.schedule();
  }

  describe() {
    const { view, time, fold, focus, side, selected, search, call } = this.state.now;
    const { chart, keys } = this;
    const place = view === 'timeline' ? (chart?.wanted ?? call) : null;
    const values = {
      view: view === 'down' ? '' : view,
      time: time === this.model.summary.time ? '' : time,
      fold: fold ? '1' : '',
      focus: keys[focus],
      side: side === 'old' ? side : '',
      select: keys[selected],
      search,
      zoom: chart?.zoomed() ? `${Math.round(chart.from)}-${Math.round(chart.to)}` : '',
      call: place ? [place.thread, place.depth, place.start, place.end].join('-') : '',
    };
    return new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  }

  schedule() {
    this.timer ||= setTimeout(() => this.write(), ADDRESS_DELAY_MS);
  }

  write() {
    clearTimeout(this.timer);
    this.timer = 0;
    const [before, after] = [this.written, (this.written = this.describe())];
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      (key) => before.get(key) !== after.get(key),
    );
    if (!changed.length) return;
    const change = changed.some((key) => STEPS.includes(key)) ? '' : changed.sort().join();
    if (change && change === this.lastChange) history.replaceState(null, '', `#${after}`);
    else history.pushState(null, '', `#${after}`);
    this.lastChange = change;
  }

  /** What the address lacks, or has wrong, is as on a new page. */
  read() {
    clearTimeout(this.timer);
    this.timer = 0;
    const given = new URLSearchParams(location.hash.slice(1));
    const [view, time] = [given.get('view'), given.get('time')];
    /** @param {string} key */
    const functionIn = (key) =>
      given.get(key) ? this.keys.indexOf(given.get(key) ?? '') : NO_FUNCTION;
    this.state.set({
      view: view === 'up' || view === 'timeline' ? view : 'down',
      time: time === 'wall' || time === 'cpu' ? time : this.model.summary.time,
      fold: given.get('fold') === '1',
      focus: functionIn('focus'),
      side: given.get('side') === 'old' ? 'old' : 'new',
      selected: functionIn('select'),
      search: given.get('search') ?? '',
      call: null,
    });
    const call = this.state.now.view === 'timeline' && addressNumbers(given.get('call'), 4);
    this.chart?.restore(
      addressNumbers(given.get('zoom'), 2),
      call ? { thread: call[0], depth: call[1], start: call[2], end: call[3] } : null,
    );
    this.written = this.describe();
    this.lastChange = '';
  }
}
