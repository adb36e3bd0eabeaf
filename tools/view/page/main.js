import { Address } from './address.js';
import { Chart } from './chart.js';
import { Details } from './details.js';
import { byId } from './dom.js';
import { startFooter } from './footer.js';
import { showSummary, startSwitches } from './header.js';
import { followKeys } from './keys.js';
import { loadModel } from './model.js';
import { followPointer } from './pointer.js';
import { Search } from './search.js';
import { State } from './state.js';
import { Table } from './table.js';
import { Theme } from './theme.js';

async function start() {
  const model = await loadModel();
  const state = new State(model.summary.time);
  const theme = new Theme(model, state);
  showSummary(model);
  startSwitches(model, state);
  startFooter(model, state, theme);
  const table = new Table(model, state, theme);
  new Details(model, state, theme);
  const chart = model.spans && new Chart(model, model.spans, state, theme);
  const search = new Search(model, state, table, chart);
  new Address(model, state, chart);
  if (chart) followPointer(chart);
  followKeys(state, search, chart);
  requestAnimationFrame(() => {
    document.body.dataset.ready = 'true';
  });
}

start().catch((error) => {
  byId('command').textContent =
    'This page is cut short, or the browser is too old. Run ftrace view again.';
  throw error;
});
