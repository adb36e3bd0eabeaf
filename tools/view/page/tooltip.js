// The figures of the frame under the pointer or the cursor.

import { byId, make, makeFigures } from './dom.js';
import { NO_FUNCTION } from './kinds.js';
import { kindTag, shortPlaceOf } from './labels.js';

const TOOLTIP_GAP = 6;
const TOOLTIP_VALUES = 10;

/** @param {[string, string][]} values */
export function makeValues(values) {
  return values.length ? Object.assign(makeFigures(values), { className: 'values' }) : '';
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}

/**
 * It goes where it covers neither the frame nor its callees: above the frame, or else beside it.
 * @param {import('./model.js').Model} model
 * @param {import('./scene.js').Description} description
 * @param {{left: number, right: number, top: number, bottom: number}} frame in the window
 * @param {number} x the point of the frame that it should be near
 */
export function showTooltip(model, { title, fn, figures, values = [], notes }, frame, x) {
  const tooltip = byId('tooltip');
  const known = fn !== NO_FUNCTION;
  tooltip.replaceChildren(
    make('div', 'name', title, known ? kindTag(model, fn) : ''),
    make('div', 'dim', known ? shortPlaceOf(model, fn, 3) : ''),
    makeValues(values.slice(0, TOOLTIP_VALUES)),
    values.length > TOOLTIP_VALUES ? make('div', 'dim', 'Click for all its values.') : '',
    makeFigures(figures),
    ...notes.filter(Boolean).map((note) => make('div', 'dim', note)),
  );
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const near = Math.max(0, Math.min(x + 12, innerWidth - width - TOOLTIP_GAP));
  const level = Math.max(0, Math.min(frame.top, innerHeight - height - TOOLTIP_GAP));
  const below = [near, frame.bottom + TOOLTIP_GAP];
  const [left, top] =
    [
      [near, frame.top - height - TOOLTIP_GAP],
      [frame.right + TOOLTIP_GAP, level],
      [frame.left - width - TOOLTIP_GAP, level],
    ].find(([across, down]) => across >= 0 && down >= 0 && across + width <= innerWidth) ?? below;
  Object.assign(tooltip.style, { left: `${left}px`, top: `${top}px` });
}
