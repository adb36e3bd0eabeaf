// The panel for the selected function: the selected call, its slowest calls, its callers and
// callees, and its source.

import { byId, copyText, make, makeButton, makeFigures } from './dom.js';
import { formatChange, formatCounted, formatInstant } from './format.js';
import { NO_FUNCTION } from './kinds.js';
import {
  barCell,
  ESTIMATED_CALLER,
  ESTIMATED_TIME,
  functionLabel,
  kindTag,
  markedTime,
  placeOf,
  shortPlaceOf,
  timeText,
} from './labels.js';
import { Sources } from './source.js';
import { makeValues } from './tooltip.js';
import { welcomePanel } from './welcome.js';

/** @typedef {import('./model.js').Model} Model */
/** @typedef {{calls: number, wall: number, cpu: number, estimated: boolean}} Sums */

const MAX_SLOW_CALLS = 5;
const MAX_LINKS = 500;

/**
 * The slowest calls of the selected function, as indexes into `model.slowest`.
 * @param {Model} model
 * @param {import('./state.js').Choices} choices
 */
export function slowestCalls({ slowest: { fn, total } }, { selected, time }) {
  const calls = [...fn.keys()].filter((index) => fn[index] === selected);
  return calls.sort((a, b) => total[time][b] - total[time][a]).slice(0, MAX_SLOW_CALLS);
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
    this.sources = new Sources(model);
    state.watch(['selected', 'call', 'time', 'focus', 'dark'], () => {
      const panel = byId('details');
      const hadFocus = panel.contains(document.activeElement);
      const isEmpty = state.now.selected === NO_FUNCTION;
      panel.replaceChildren(...(isEmpty ? welcomePanel(model, state, theme) : this.content()));
      panel.scrollTop = 0;
      if (hadFocus) byId('table').focus();
    });
  }

  content() {
    const { model, state } = this;
    const { selected: fn, focus, call } = state.now;
    const { name, fullName, estimated } = model.functions;
    const copy = makeButton('plain', fullName[fn], () => copyText(fullName[fn], copy), 'Copy name');
    const source = make('div', '');
    this.sources.show(fn).then((content) => source.append(...content));
    const title = [
      name[fn] === fullName[fn] ? '' : copy,
      Object.assign(make('h2', '', name[fn], kindTag(model, fn)), { title: fullName[fn] }),
      Object.assign(make('p', 'dim', shortPlaceOf(model, fn, 3)), { title: placeOf(model, fn) }),
      make('p', '', this.figures(model)),
    ];
    if (!model.tree) return [...title, source];
    return [
      makeButton(
        'plain',
        'Join all its calls at the root of the flame graphs',
        () => state.focusOn(focus === fn ? NO_FUNCTION : fn),
        focus === fn ? 'Unfocus' : 'Focus',
      ),
      ...title,
      model.old ? make('p', 'dim', `Old: ${this.figures(model.old)}`, this.change(model.old)) : '',
      estimated[fn] ? make('p', 'dim', ESTIMATED_TIME) : '',
      call?.fn === fn ? make('div', 'call', ...this.ownCall(call)) : '',
      ...this.slowest(),
      ...this.edges('Callers', model.edges.callee, model.edges.caller),
      ...this.edges('Callees', model.edges.caller, model.edges.callee),
      source,
    ];
  }

  /** @param {import('./model.js').Run} run */
  figures(run) {
    const { selected: fn, time } = this.state.now;
    const { calls, self, total, uncounted } = run.functions;
    const count = uncounted[fn] ? 'No call count' : formatCounted(calls[fn], 'call');
    const [own, all] = [self, total].map((ns) =>
      timeText(run, fn, ns[time][fn], ns.wall[fn], calls[fn]),
    );
    return run.tree ? `${count} · self ${own} · total ${all}` : count;
  }

  /** @param {import('./model.js').Run} old */
  change(old) {
    const { selected: fn, time } = this.state.now;
    const [before, after] = [old, this.model].map(({ functions }) => functions.total[time][fn]);
    return `. The total changed by ${formatChange(before, after)}.`;
  }

  /** @param {import('./timeline.js').Call} call */
  ownCall({ thread, figures, values = [], notes, callees, times, isExact }) {
    const { model } = this;
    const remedy = model.summary.served ? 'Zooming to it' : 'view --serve';
    const more = model.spans?.cell === 1 ? '' : ` ${remedy} shows more.`;
    const links = [...callees].map(([fn, sums]) => ({ fn, callee: fn, sums }));
    return [
      make('h3', '', 'This call'),
      makeValues(values),
      makeFigures([...figures, ['Thread', model.threads[thread].title]]),
      ...notes.map((note) => make('p', 'dim', note)),
      ...this.links('Its callees', links, times[this.state.now.time], 'Merged calls'),
      model.functions.estimated.includes(1)
        ? make('p', 'dim', 'Calls that were not timed show only where a sample met them.')
        : '',
      isExact
        ? ''
        : make('p', 'dim', `Callees that cannot be told from another call's are left out.${more}`),
    ];
  }

  slowest() {
    const { model, state } = this;
    const { start, thread, total } = model.slowest;
    const buttons = slowestCalls(model, state.now).map((index) =>
      makeButton(
        '',
        `Show it on the timeline (N)\nAt ${formatInstant(start[index], 1)} ` +
          `in ${model.threads[thread[index]].title}`,
        () => state.set({ view: 'timeline', slowCall: { index } }),
        timeText(model, NO_FUNCTION, total[state.now.time][index], total.wall[index], 1),
      ),
    );
    const title = model.functions.estimated[state.now.selected]
      ? 'Slowest of the calls that were timed'
      : 'Slowest calls';
    return buttons.length ? [make('h3', '', title), make('div', 'slowest', ...buttons)] : [];
  }

  /**
   * @param {string} title
   * @param {Float64Array} near the end of each edge that must be the selected function
   * @param {Float64Array} far the end to list
   */
  edges(title, near, far) {
    const { selected, time } = this.state.now;
    const { calls, callee, total, estimated } = this.model.edges;
    const links = [...near.keys()]
      .filter((edge) => near[edge] === selected)
      .map((edge) => ({
        fn: far[edge],
        callee: callee[edge],
        sums: {
          calls: calls[edge],
          wall: total.wall[edge],
          cpu: total.cpu[edge],
          estimated: estimated[edge] > 0,
        },
      }));
    return this.links(title, links, this.model.functions.total[time][selected], 'No traced caller');
  }

  /**
   * @param {string} title
   * @param {{fn: number, callee: number, sums: Sums}[]} links each leads to `fn`
   * @param {number} whole the time that fills a bar
   * @param {string} nameless stands for NO_FUNCTION
   */
  links(title, links, whole, nameless) {
    const { model, state } = this;
    const { time } = state.now;
    links.sort((a, b) => b.sums[time] - a.sums[time] || b.sums.calls - a.sums.calls);
    const buttons = links.slice(0, MAX_LINKS).map(({ fn, callee, sums }) => {
      const { calls, estimated, wall } = sums;
      const count = `${estimated ? '≈' : ''}${formatCounted(calls, 'call')}`;
      const marks = {
        estimated: estimated || model.functions.estimated[callee] > 0,
        vague: wall < model.summary.resolution * calls,
      };
      return makeButton(
        'link',
        estimated ? ESTIMATED_CALLER : '',
        () => fn !== NO_FUNCTION && state.set({ selected: fn }),
        fn === NO_FUNCTION ? make('span', 'dim', nameless) : functionLabel(model, this.theme, fn),
        make(
          'span',
          'dim',
          model.functions.uncounted[callee] || (estimated && !calls) ? '' : count,
        ),
        barCell(sums[time], whole, markedTime(sums[time], marks)),
      );
    });
    if (links.length > MAX_LINKS) {
      buttons.push(
        make('p', 'dim', `And ${links.length - MAX_LINKS} more, which ftrace graph lists.`),
      );
    }
    return buttons.length ? [make('h3', '', title), ...buttons] : [];
  }
}
