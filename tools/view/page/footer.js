// The line under the chart: what the chart shows, and the command that shows the window in full.

import { byId, make } from './dom.js';
import { FlameScene } from './flame.js';
import { formatArgument } from './format.js';
import { KINDS } from './model.js';
import { TimelineScene } from './timeline.js';

/** @typedef {import('./model.js').Model} Model */

/**
 * A page if one can hold every call, and otherwise a file for Perfetto.
 * @param {Model} model
 * @param {TimelineScene} scene
 * @param {number} from
 * @param {number} to
 */
function windowCommand({ summary }, scene, from, to) {
  const step = 10 ** Math.max(0, Math.floor(Math.log10((to - from) / 100)));
  const [first, last] = [Math.floor(from / step) * step, Math.ceil(to / step) * step];
  const selectors = `${summary.arguments} --from ${formatArgument(first)} --to ${formatArgument(last)}`;
  const { depth, depthLimit } = scene.timeline;
  if (depth > depthLimit) return `ftrace replay ${selectors}`;
  return scene.census(first, last).calls <= summary.fullCalls
    ? `ftrace view ${selectors} -o window.html`
    : `ftrace export ${selectors} -o window.pftrace`;
}

/**
 * @param {Model} model
 * @param {import('./scene.js').Scene} scene
 * @param {number} from
 * @param {number} to
 */
export function showStatus(model, scene, from, to) {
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
      command.title = `Shows every call in this window:\n${text}`;
      byId('copy').textContent = 'Copy';
    }
  }
  status.title = status.textContent ?? '';
}

/**
 * @param {Model} model
 * @param {import('./state.js').State} state
 * @param {import('./theme.js').Theme} theme
 */
export function startFooter(model, state, theme) {
  byId('copy').addEventListener('click', () => {
    getSelection()?.selectAllChildren(byId('window-command'));
    // The newer clipboard API is missing from pages served over plain HTTP.
    if (document.execCommand('copy')) byId('copy').textContent = 'Copied';
  });
  const kinds = [...new Set(model.functions.kind)].sort();
  state.watch(['dark'], () => {
    const keys = kinds.map((kind) => {
      const swatch = make('i', '');
      swatch.style.background = theme.shade(kind, 0, 2);
      return make('span', '', swatch, KINDS[kind]);
    });
    const hint = 'Double-click or Ctrl + wheel to zoom';
    byId('legend').replaceChildren(...(kinds.length > 1 ? keys : []), make('span', '', hint));
  });
}
