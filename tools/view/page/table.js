// The table of functions. Only the rows in view are in the document.

import { byId, make, makeButton } from './dom.js';
import { formatChange, formatCount, formatShare } from './format.js';
import { barCell, callsText, functionLabel, markedTime, shortPlaceOf, timeText } from './labels.js';

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} help
 * @property {() => ArrayLike<number> | ArrayLike<string>} values what it sorts by
 * @property {(fn: number) => HTMLElement} cell
 */

const TABLE_ROW_HEIGHT = 24;
/** Browsers limit how tall an element can be, so a longer table scrolls faster than its rows. */
const MAX_TABLE_HEIGHT = 8e6;

/**
 * @param {import('./model.js').Model} model
 * @param {import('./state.js').State} state
 * @param {import('./theme.js').Theme} theme
 * @returns {Column[]}
 */
function tableColumns(model, state, theme) {
  const { functions, summary } = model;
  const name = {
    title: 'Function',
    help: 'Name and place',
    values: () => functions.name,
    cell: (/** @type {number} */ fn) => {
      const cell = functionLabel(model, theme, fn);
      cell.append(make('span', 'place', shortPlaceOf(model, fn, 1)));
      return cell;
    },
  };
  /** @param {number} part @param {number} whole @param {string} text */
  const shared = (part, whole, text) =>
    barCell(part, whole, text, make('span', 'share', formatShare(part, whole)));
  const calls = {
    title: 'Calls',
    help: 'The exact number of calls. Sampled code has none',
    values: () => functions.calls,
    cell: (/** @type {number} */ fn) =>
      summary.countsOnly
        ? shared(functions.calls[fn], model.calls, formatCount(functions.calls[fn]))
        : make('span', '', callsText(model, fn, functions.calls[fn])),
  };
  /** @type {(title: string, help: string, key: 'self' | 'total') => Column} */
  const sum = (title, help, key) => ({
    title,
    help: `${help}. ~ marks calls below the clock's resolution, and ≈ an estimate`,
    values: () => functions[key][state.now.time],
    cell: (fn) => {
      const ns = functions[key][state.now.time][fn];
      const text = timeText(model, fn, ns, functions[key].wall[fn], functions.calls[fn]);
      const time = summary.hasSamples ? 'cpu' : state.now.time;
      const cell = shared(functions[key][time][fn], model.total[time], text);
      cell.title = `${formatCount(ns)} ns`;
      return cell;
    },
  });
  /** @type {(title: string, help: string, key: 'median' | 'p99' | 'max') => Column} */
  const single = (title, help, key) => ({
    title,
    help: `${help}. ~ marks a time below the clock's resolution`,
    values: () => functions.spread[state.now.time][key],
    cell: (fn) => {
      const spread = functions.spread[state.now.time];
      if (!spread.known[fn] || functions.estimated[fn]) return make('span', 'dim', '–');
      const vague = spread[key][fn] < summary.resolution;
      return make(
        'span',
        vague ? 'dim' : '',
        markedTime(spread[key][fn], { estimated: false, vague }),
      );
    },
  });
  if (summary.countsOnly) return [name, calls];
  const sums = [
    name,
    calls,
    sum('Self', 'Exclusive time: in the function itself', 'self'),
    sum('Total', 'Inclusive time: with its callees, and recursion counted once', 'total'),
  ];
  if (model.old) return [...sums, ...changeColumns(model, model.old, state)];
  return [
    ...sums,
    single('Median', 'A typical call', 'median'),
    single('p99', 'Only 1% of calls take longer', 'p99'),
    single('Max', 'The slowest call', 'max'),
  ];
}

/**
 * @param {import('./model.js').Model} model
 * @param {import('./model.js').Run} old
 * @param {import('./state.js').State} state
 * @returns {Column[]}
 */
function changeColumns(model, old, state) {
  return /** @type {const} */ (['calls', 'self', 'total']).map((key) => {
    /** @param {import('./model.js').Run} run */
    const figures = ({ functions }) =>
      key === 'calls' ? functions.calls : functions[key][state.now.time];
    return {
      title: `Δ ${key}`,
      help: 'The change from the old run to the new',
      values: () => figures(model).map((value, fn) => value - figures(old)[fn]),
      cell: (fn) => {
        const isUnsure = [old, model].some(
          ({ functions }) => functions[key === 'calls' ? 'uncounted' : 'estimated'][fn],
        );
        if (isUnsure && key === 'calls') return make('span', 'dim', '–');
        const [before, after] = [figures(old)[fn], figures(model)[fn]];
        const title = formatChange(before, after, key === 'calls' ? formatCount : undefined);
        const kind = after > before ? 'slower' : after < before ? 'faster' : 'dim';
        const text = (isUnsure ? '≈' : '') + title.replace(/ \(.*/, '');
        return Object.assign(make('span', kind, text), { title });
      },
    };
  });
}

export class Table {
  element = byId('table');
  /** The functions that match, as they are sorted. @type {number[]} */
  order = [];
  descending = true;

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./state.js').State} state
   * @param {import('./theme.js').Theme} theme
   */
  constructor(model, state, theme) {
    this.model = model;
    this.state = state;
    this.columns = tableColumns(model, state, theme);
    this.sortedBy = model.summary.countsOnly ? 1 : 2;
    byId('columns').append(
      ...this.columns.map(({ title, help }, index) => {
        const button = makeButton('', help, () => this.sortBy(index), title);
        button.role = 'columnheader';
        return button;
      }),
    );
    state.watch(['time', 'matches'], () => this.sort());
    state.watch(['selected', 'matches'], () => this.reveal());
    state.watch(['dark'], () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.element);
    this.element.addEventListener('scroll', () => this.draw());
    this.element.addEventListener('keydown', (event) => this.press(event));
  }

  /** @param {number} index */
  sortBy(index) {
    this.descending = index === this.sortedBy ? !this.descending : index > 0;
    this.sortedBy = index;
    this.sort();
  }

  sort() {
    const { matches } = this.state.now;
    const values = this.columns[this.sortedBy].values();
    const sign = this.descending ? -1 : 1;
    this.order = [...this.model.functions.name.keys()].filter((fn) => !matches || matches[fn]);
    this.order.sort((a, b) => (values[a] < values[b] ? -sign : values[a] > values[b] ? sign : 0));
    [...byId('columns').children].forEach((header, index) => {
      header.ariaSort =
        index !== this.sortedBy ? null : this.descending ? 'descending' : 'ascending';
    });
    byId('rows').style.height =
      `${Math.min(this.order.length * TABLE_ROW_HEIGHT, MAX_TABLE_HEIGHT)}px`;
    this.element.ariaRowCount = String(this.order.length + 1);
    this.element.scrollTop = 0;
    this.draw();
  }

  room() {
    return this.element.clientHeight - byId('columns').offsetHeight;
  }

  /** How far the rows move for one pixel of scrolling. */
  gearing() {
    const height = this.order.length * TABLE_ROW_HEIGHT;
    return Math.max(1, (height - this.room()) / (MAX_TABLE_HEIGHT - this.room()));
  }

  reveal() {
    const top = this.order.indexOf(this.state.now.selected) * TABLE_ROW_HEIGHT;
    const shown = this.element.scrollTop * this.gearing();
    const wanted = Math.max(top + TABLE_ROW_HEIGHT - this.room(), Math.min(shown, top));
    if (top >= 0) this.element.scrollTop = wanted / this.gearing();
    this.draw();
  }

  /** Selects the row this far from the selected one. @param {number} rows */
  step(rows) {
    const { length } = this.order;
    const index = this.order.indexOf(this.state.now.selected) + rows;
    if (length) this.state.set({ selected: this.order[Math.max(0, Math.min(length - 1, index))] });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor(this.room() / TABLE_ROW_HEIGHT);
    const rows = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    }[event.key];
    const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if ((!rows && !across) || event.altKey) return;
    event.preventDefault();
    if (rows) this.step(rows);
    if (across) this.element.scrollLeft += across * 120;
  }

  draw() {
    const { scrollTop } = this.element;
    const shown = scrollTop * this.gearing();
    const first = Math.floor(shown / TABLE_ROW_HEIGHT);
    const visible = this.order.slice(first, Math.ceil((shown + this.room()) / TABLE_ROW_HEIGHT));
    byId('rows').replaceChildren(
      ...visible.map((fn, i) => {
        const cells = this.columns.map(({ cell }) => Object.assign(cell(fn), { role: 'gridcell' }));
        const row = make('div', 'row', ...cells);
        row.role = 'row';
        row.ariaSelected = String(fn === this.state.now.selected);
        row.style.top = `${(first + i) * TABLE_ROW_HEIGHT - shown + scrollTop}px`;
        row.addEventListener('click', () => this.state.set({ selected: fn }));
        return row;
      }),
    );
  }
}
