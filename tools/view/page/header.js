// The bars at the top: what was recorded, what qualifies the figures, and the switches.

import { byId, make, makeButton } from './dom.js';
import { formatArgument, formatCount, formatDuration } from './format.js';
import { NO_FUNCTION } from './kinds.js';

/** @typedef {import('./model.js').Model} Model */

/** The options that narrowed the page. @param {import('./model.js').Summary} summary */
function selectorsOf({ selectors, from, to }) {
  const window = Object.entries({ from, to })
    .filter(([, ns]) => ns)
    .map(([key, ns]) => ` --${key} ${formatArgument(ns)}`);
  return (selectors.replace(/ --time cpu\b/, '') + window.join('')).trim();
}

/** @param {Model} model */
function factsOf({ summary, calls, functions, total, tree, threads }) {
  /** @param {string} figure @param {string} noun */
  const fact = (figure, noun) => make('span', '', make('b', '', figure), ` ${noun}`);
  /** @param {number} count @param {string} noun */
  const counted = (count, noun) => fact(formatCount(count), count === 1 ? noun : `${noun}s`);
  const facts = [counted(calls, 'call'), counted(functions.count, 'function')];
  if (tree) {
    facts.push(
      counted(threads.filter(({ isActive }) => isActive).length, 'thread'),
      fact(formatDuration(total.wall), 'wall'),
      fact(formatDuration(total.cpu), 'CPU'),
    );
  }
  const badges = [
    ...new Set(summary.endings),
    selectorsOf(summary),
    functions.estimated.includes(1) ? '≈ some times are estimated' : '',
    summary.countsOnly ? 'counts only' : '',
    summary.error ? `sampled clock ± ${formatDuration(summary.error)}` : '',
  ];
  const showNotes = () => /** @type {HTMLDialogElement} */ (byId('help')).showModal();
  return [
    ...facts,
    ...badges.filter(Boolean).map((text) => makeButton('badge', text, showNotes, text)),
  ];
}

/** @param {Model} model */
function notesOf({ summary, old }) {
  const times = [
    summary.raw
      ? 'Times include the cost of tracing.'
      : 'The cost of tracing is taken out of all times.',
    'The timeline places calls where they ran, so its widths include that cost.',
    'Wall and CPU totals are sums over threads.',
    ...(summary.hasSamples ? ['Samples know only CPU time, so shares are of that.'] : []),
    'On the timeline, calls are pale where their thread was off the CPU.',
    "~ marks a time from calls below the clock's resolution, and ≈ an estimate from samples.",
  ];
  return [
    ...summary.commands.map((command) => `Recorded: ${command}`),
    `Selected:${summary.files} ${selectorsOf(summary)}`,
    ...(old?.summary.remarks ?? []).map((remark) => `The old run. ${remark}`),
    ...summary.remarks,
    ...(summary.countsOnly
      ? ['Recorded with --mode count, which keeps no times or stacks.']
      : times),
  ];
}

/** @param {import('./model.js').Summary} summary */
function incompleteness({ complete, remarks }) {
  const problems = remarks.filter((remark) => remark.startsWith('Incomplete')).join(' ');
  const cause = problems || 'Incomplete: part of the trace is damaged.';
  return complete ? '' : `${cause} Counts and times may be too low.`;
}

/** @param {Model} model */
function warningsOf({ summary, old, functions, threads }) {
  const killing = summary.endings.find((ending) => ending.startsWith('killed'));
  const [last] = threads
    .filter(({ isSuspect, wasKilled }) => isSuspect && wasKilled)
    .sort((a, b) => b.lastEvent - a.lastEvent);
  const killed = threads.filter(
    ({ isChildLeader, wasKilled, wasStopped }) => isChildLeader && wasKilled && !wasStopped,
  );
  const others = killed.length > 1 ? ` ${formatCount(killed.length - 1)} more crashed.` : '';
  const place = last ? `. The last function to run was ${functions.name[last.lastFrames[0]]}` : '';
  return [
    killing ? `The command was ${killing}${place}.` : '',
    killed.length && !killing
      ? `The child ${killed[0].title} was ${killed[0].ending}.${others}`
      : '',
    incompleteness(summary),
    old && !old.summary.complete ? `The old run: ${incompleteness(old.summary)}` : '',
    functions.count ? '' : 'This trace holds no calls.',
  ].filter(Boolean);
}

/** @param {Model} model */
export function showSummary(model) {
  const { commands, countsOnly } = model.summary;
  const title = model.old
    ? `${model.old.summary.paths[0]} → ${model.summary.paths[0]}`
    : commands[0] + (commands.length > 1 ? ` and ${commands.length - 1} more` : '');
  document.title = `${title} – ftrace`;
  document.body.classList.toggle('counts-only', countsOnly);
  byId('command').textContent = byId('command').title = title;
  byId('facts').replaceChildren(...factsOf(model));
  byId('notes').replaceChildren(...notesOf(model).map((note) => make('li', '', note)));
  document.body.classList.toggle('compares', model.old !== null);
  byId('banner').textContent = warningsOf(model).join(' ');
  byId('banner').hidden = !byId('banner').textContent;
}

/**
 * @param {import('./state.js').State} state
 * @param {string} id
 * @param {'view' | 'time' | 'side'} key also the data attribute that holds each button's value
 */
function startSwitch(state, id, key) {
  for (const button of byId(id).querySelectorAll('button')) {
    button.addEventListener('click', () => state.set({ [key]: button.dataset[key] }));
    state.watch([key], () => {
      button.ariaPressed = String(state.now[key] === button.dataset[key]);
    });
  }
}

/**
 * @param {Model} model
 * @param {import('./state.js').State} state
 */
export function startSwitches(model, state) {
  startSwitch(state, 'views', 'view');
  startSwitch(state, 'times', 'time');
  startSwitch(state, 'sides', 'side');
  const fold = /** @type {HTMLInputElement} */ (byId('fold'));
  fold.addEventListener('change', () => state.set({ fold: fold.checked }));
  byId('unfocus').addEventListener('click', () => state.set({ focus: NO_FUNCTION }));
  state.watch(['view', 'fold', 'focus'], () => {
    const { view, focus } = state.now;
    fold.checked = state.now.fold;
    byId('fold-label').hidden = view === 'timeline';
    byId('sides').hidden = view === 'timeline' || !model.old;
    byId('unfocus').hidden = view === 'timeline' || focus === NO_FUNCTION;
    byId('unfocus').textContent = `✕  ${model.functions.name[focus] ?? ''}`;
  });
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', ({ matches }) =>
    state.set({ dark: matches }),
  );
}
