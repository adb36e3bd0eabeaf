// The line under the chart: what the chart shows, and the command that shows the window in full.

import { byId, copyText, make } from './dom.js';
import { FlameScene } from './flame.js';
import { formatArgument, formatLength } from './format.js';
import { KINDS } from './kinds.js';
import { TimelineScene } from './timeline.js';

/** @typedef {import('./model.js').Model} Model */

/**
 * A page if one can hold every call, or if this one is served and so cannot be sent to anyone.
 * @param {Model} model
 * @param {TimelineScene} scene
 * @param {number} from
 * @param {number} to
 */
function windowCommand({ summary }, scene, from, to) {
  const step = 10 ** Math.max(0, Math.floor(Math.log10((to - from) / 100)));
  const [first, last] = [Math.floor(from / step) * step, Math.ceil(to / step) * step];
  const selectors = summary.files + summary.selectors;
  const window = `${selectors} --from ${formatArgument(first)} --to ${formatArgument(last)}`;
  const { depth, depthLimit } = scene.spans;
  if (depth > depthLimit) return `ftrace replay${window}`;
  return summary.served || scene.census(first, last).most <= summary.fullCalls
    ? `ftrace view${window} -o window.html`
    : `ftrace view${selectors} --serve`;
}

/**
 * @param {Model} model
 * @param {import('./scene.js').Scene} scene
 * @param {number} from
 * @param {number} to
 * @param {number[]} measured
 */
export function showStatus(model, scene, from, to, measured) {
  const status = byId('status');
  const command = byId('window-command');
  byId('window').hidden = !(scene instanceof TimelineScene);
  byId('legend').hidden = scene instanceof TimelineScene;
  if (scene instanceof FlameScene) status.textContent = scene.status();
  if (scene instanceof TimelineScene) {
    status.textContent = scene.status(scene.census(from, to));
    const text = windowCommand(model, scene, from, to);
    if (command.textContent !== text) {
      command.textContent = text;
      command.title = `Shows this window in full:\n${text}`;
      byId('copy').textContent = 'Copy';
    }
  }
  if (measured.length === 2)
    status.prepend(
      make('b', '', `Measured: ${formatLength(Math.abs(measured[1] - measured[0]))}. `),
    );
  status.title = status.textContent ?? '';
}

/**
 * @param {Model} model
 * @param {import('./state.js').State} state
 * @param {import('./theme.js').Theme} theme
 */
export function startFooter(model, state, theme) {
  const copy = byId('copy');
  copy.addEventListener('click', () => copyText(byId('window-command').textContent ?? '', copy));
  const kinds = [...new Set(model.functions.kind)].sort();
  /** @param {string} colour @param {string} text */
  const key = (colour, text) => {
    const swatch = make('i', '');
    swatch.style.background = colour;
    return make('span', '', swatch, text);
  };
  state.watch(['dark'], () => {
    let keys =
      kinds.length > 1 ? kinds.map((kind) => key(theme.shade(kind, 0, 2), KINDS[kind])) : [];
    if (model.old)
      keys = [key(theme.changeColour(0.8), 'slower'), key(theme.changeColour(-0.8), 'faster')];
    if (model.functions.estimated.includes(1)) keys.push(make('span', '', '≈ estimated'));
    const hint = make('span', 'hint', 'Double-click or Ctrl + wheel to zoom');
    byId('legend').replaceChildren(...keys, hint);
  });
}
