// The bars at the top: what was recorded, what qualifies the figures, and the switches.

import { byId, make, makeButton } from './dom.js';
import { formatCount, formatDuration } from './format.js';
import { NO_FUNCTION } from './model.js';

/** @typedef {import('./model.js').Model} Model */

/** @param {Model} model */
function factsOf({ summary, calls, functions, total, timeline }) {
  /** @param {string} figure @param {string} noun */
  const fact = (figure, noun) => make('span', '', make('b', '', figure), ` ${noun}`);
  /** @param {number} count @param {string} noun */
  const counted = (count, noun) => fact(formatCount(count), count === 1 ? noun : `${noun}s`);
  const facts = [counted(calls, 'call'), counted(functions.count, 'function')];
  if (timeline) {
    const { firstLane, name } = timeline.threads;
    const threads = name.filter((_, thread) => firstLane[thread + 1] > firstLane[thread]);
    facts.push(
      counted(threads.length, 'thread'),
      fact(formatDuration(total.wall), 'wall'),
      fact(formatDuration(total.cpu), 'CPU'),
    );
  }
  const badges = [
    ...new Set(summary.endings),
    summary.windowed ? 'a window' : '',
    summary.raw ? 'raw times' : '',
    summary.countsOnly ? 'counts only' : '',
    summary.error ? `sampled clock ± ${formatDuration(summary.error)}` : '',
  ];
  const showNotes = () => /** @type {HTMLDialogElement} */ (byId('help')).showModal();
  return [
    ...facts,
    ...badges.filter(Boolean).map((text) => makeButton('badge', 'Notes', showNotes, text)),
  ];
}

/** @param {Model} model */
function notesOf({ summary }) {
  const times = [
    summary.raw
      ? 'Times include the cost of tracing.'
      : 'The cost of tracing is taken out of all times.',
    'The timeline places calls where they ran, so its widths include that cost.',
    'Wall and CPU totals are sums over threads.',
  ];
  return [
    ...summary.commands.map((command) => `Recorded: ${command}`),
    `Selected: ${summary.arguments}`,
    ...summary.remarks,
    ...(summary.countsOnly
      ? ['Recorded with --mode count, which keeps no times or stacks.']
      : times),
  ];
}

/** @param {Model} model */
export function showSummary(model) {
  const { commands, complete, remarks, countsOnly } = model.summary;
  const title = commands[0] + (commands.length > 1 ? ` and ${commands.length - 1} more` : '');
  document.title = `${title} – ftrace`;
  document.body.classList.toggle('counts-only', countsOnly);
  byId('command').textContent = byId('command').title = title;
  byId('facts').replaceChildren(...factsOf(model));
  byId('notes').replaceChildren(...notesOf(model).map((note) => make('li', '', note)));
  const problems = remarks.filter((remark) => remark.startsWith('Incomplete'));
  byId('banner').hidden = complete && model.functions.count > 0;
  byId('banner').textContent = complete
    ? 'This trace holds no calls.'
    : `${problems.join(' ') || 'Incomplete: part of the trace is damaged.'} Counts and times may be too low.`;
}

/**
 * @param {import('./state.js').State} state
 * @param {string} id
 * @param {'view' | 'time'} key also the data attribute that holds each button's value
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
  const fold = /** @type {HTMLInputElement} */ (byId('fold'));
  fold.addEventListener('change', () => state.set({ fold: fold.checked }));
  byId('unfocus').addEventListener('click', () => state.set({ focus: NO_FUNCTION }));
  state.watch(['view', 'fold', 'focus'], () => {
    const { view, focus } = state.now;
    fold.checked = state.now.fold;
    byId('fold-label').hidden = view === 'timeline';
    byId('unfocus').hidden = view === 'timeline' || focus === NO_FUNCTION;
    byId('unfocus').textContent = `✕  ${model.functions.name[focus] ?? ''}`;
  });
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', ({ matches }) =>
    state.set({ dark: matches }),
  );
}
