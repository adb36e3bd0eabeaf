// The figures of the frame under the pointer or the cursor.

import { byId, make } from './dom.js';
import { kindTag, shortPlaceOf } from './labels.js';
import { NO_FUNCTION } from './model.js';

export function hideTooltip() {
  byId('tooltip').hidden = true;
}

/**
 * @param {import('./model.js').Model} model
 * @param {import('./scene.js').Description} description
 * @param {number} x
 * @param {number} y
 */
export function showTooltip(model, { title, fn, figures, notes }, x, y) {
  const tooltip = byId('tooltip');
  const known = fn !== NO_FUNCTION;
  tooltip.replaceChildren(
    make('div', 'name', title, known ? kindTag(model, fn) : ''),
    make('div', 'dim', known ? shortPlaceOf(model, fn, 3) : ''),
    make(
      'dl',
      '',
      ...figures.flatMap(([key, value]) => [make('dt', '', key), make('dd', '', value)]),
    ),
    ...notes.map((note) => make('div', 'dim', note)),
  );
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(4, Math.min(x + 12, innerWidth - width - 8))}px`;
  tooltip.style.top = `${Math.max(4, y + height + 24 > innerHeight ? y - height - 12 : y + 18)}px`;
}
