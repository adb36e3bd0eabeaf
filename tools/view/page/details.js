// The panel for the selected function: its slowest calls, its callers and its callees.

import { byId, make, makeButton } from './dom.js';
import { formatCounted, formatDuration, formatInstant } from './format.js';
import { barCell, functionLabel, kindTag, placeOf, shortPlaceOf } from './labels.js';
import { NO_FUNCTION, SAMPLED } from './model.js';

/** @typedef {import('./model.js').Model} Model */

const MAX_SLOW_CALLS = 5;
const MAX_LINKS = 500;

/**
 * The slowest calls of the selected function, as indexes into `timeline.slowest`.
 * @param {Model} model
 * @param {import('./state.js').Choices} choices
 */
export function slowestCalls({ timeline }, { selected, time }) {
  if (!timeline) return [];
  const { fn, total } = timeline.slowest;
  const calls = [...fn.keys()].filter((index) => fn[index] === selected);
  return calls.sort((a, b) => total[time][b] - total[time][a]).slice(0, MAX_SLOW_CALLS);
}

/** Their outermost calls hold the others, so those are no outliers. @param {Model} model */
function recursiveFunctions({ tree, functions }) {
  const openUntil = new Uint32Array(functions.count);
  /** @type {Set<number>} */
  const recursive = new Set();
  for (let node = 1; tree && node < tree.count; node++) {
    if (node < openUntil[tree.fn[node]]) recursive.add(tree.fn[node]);
    else openUntil[tree.fn[node]] = tree.end[node];
  }
  return recursive;
}

export class Details {
  /**
   * @param {Model} model
   * @param {import('./state.js').State} state
   * @param {import('./theme.js').Theme} theme
   */
  constructor(model, state, theme) {
    this.model = model;
    this.state = state;
    this.theme = theme;
    this.recursive = recursiveFunctions(model);
    state.watch(['selected', 'time', 'focus', 'dark'], () => {
      const panel = byId('details');
      const hadFocus = panel.contains(document.activeElement);
      panel.replaceChildren(
        ...(state.now.selected === NO_FUNCTION ? this.welcome() : this.content()),
      );
      panel.scrollTop = 0;
      if (hadFocus) byId('table').focus();
    });
  }

  /** With nothing selected: the calls that stand out most from their function's median. */
  welcome() {
    const { timeline, functions, summary } = this.model;
    const { recursive } = this;
    const { time } = this.state.now;
    if (!timeline)
      return [make('p', 'dim', 'Record without --mode count for times, callers and callees.')];
    const { fn, total } = timeline.slowest;
    const { median, max, known } = functions.spread[time];
    /** @param {number} index */
    const excess = (index) => total[time][index] - median[fn[index]];
    const outliers = [...fn.keys()].filter(
      (index) =>
        known[fn[index]] &&
        !recursive.has(fn[index]) &&
        total[time][index] === max[fn[index]] &&
        excess(index) > Math.max(9 * median[fn[index]], summary.worstError),
    );
    const links = outliers
      .sort((a, b) => excess(b) - excess(a))
      .slice(0, 10)
      .map((index) =>
        makeButton(
          'link',
          'Show it on the timeline',
          () => this.state.set({ selected: fn[index], view: 'timeline', slowCall: { index } }),
          functionLabel(this.model, this.theme, fn[index]),
          make('span', 'dim', `median ${formatDuration(median[fn[index]])}`),
          make('span', '', formatDuration(total[time][index])),
        ),
      );
    return [
      make(
        'p',
        'dim',
        'Select a function, in the chart or the table, to see its callers, its callees and its slowest calls.',
      ),
      ...(links.length ? [make('h3', '', 'Calls far slower than usual'), ...links] : []),
    ];
  }

  content() {
    const { model, state } = this;
    const { selected: fn, focus, time } = state.now;
    const { name, calls, self, total, kind } = model.functions;
    const title = [
      make('h2', '', name[fn], kindTag(model, fn)),
      Object.assign(make('p', 'dim', shortPlaceOf(model, fn, 3)), { title: placeOf(model, fn) }),
    ];
    const count =
      kind[fn] === SAMPLED ? 'Sampled, so no call count' : formatCounted(calls[fn], 'call');
    if (!model.timeline) return [...title, make('p', '', count)];
    return [
      makeButton(
        'plain',
        'Join all its calls at the root of the flame graphs (F)',
        () => state.toggleFocus(),
        focus === fn ? 'Unfocus' : 'Focus',
      ),
      ...title,
      make(
        'p',
        '',
        `${count} · self ${formatDuration(self[time][fn])} · total ${formatDuration(total[time][fn])}`,
      ),
      ...this.slowest(model.timeline),
      ...this.links('Callers', model.edges.callee, model.edges.caller),
      ...this.links('Callees', model.edges.caller, model.edges.callee),
    ];
  }

  /** @param {import('./model.js').Timeline} timeline */
  slowest({ slowest, threads }) {
    const buttons = slowestCalls(this.model, this.state.now).map((index) =>
      makeButton(
        '',
        `Show it on the timeline (N)\nAt ${formatInstant(slowest.start[index], slowest.length[index])} ` +
          `in ${threads.name[slowest.thread[index]]}`,
        () => this.state.set({ view: 'timeline', slowCall: { index } }),
        formatDuration(slowest.total[this.state.now.time][index]),
      ),
    );
    return buttons.length
      ? [make('h3', '', 'Slowest calls'), make('div', 'slowest', ...buttons)]
      : [];
  }

  /**
   * @param {string} title
   * @param {Float64Array} near the end of each edge that must be the selected function
   * @param {Float64Array} far the end to list
   */
  links(title, near, far) {
    const { model, state } = this;
    const { selected, time } = state.now;
    const {
      calls,
      callee,
      total: { [time]: times },
    } = model.edges;
    const edges = [...near.keys()].filter((edge) => near[edge] === selected);
    edges.sort((a, b) => times[b] - times[a] || calls[b] - calls[a]);
    const links = edges
      .slice(0, MAX_LINKS)
      .map((edge) =>
        makeButton(
          'link',
          '',
          () => far[edge] !== NO_FUNCTION && state.set({ selected: far[edge] }),
          far[edge] === NO_FUNCTION
            ? make('span', 'dim', 'No traced caller')
            : functionLabel(model, this.theme, far[edge]),
          make(
            'span',
            'dim',
            model.functions.kind[callee[edge]] === SAMPLED
              ? ''
              : formatCounted(calls[edge], 'call'),
          ),
          barCell(times[edge], model.functions.total[time][selected], formatDuration(times[edge])),
        ),
      );
    if (edges.length > MAX_LINKS) {
      links.push(
        make('p', 'dim', `And ${edges.length - MAX_LINKS} more, which ftrace graph lists.`),
      );
    }
    return links.length ? [make('h3', '', title), ...links] : [];
  }
}
