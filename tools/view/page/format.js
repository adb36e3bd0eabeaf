// Numbers as people read them.

/** @type {[string, number][]} */
const UNITS = [
  ['s', 1e9],
  ['ms', 1e6],
  ['µs', 1e3],
  ['ns', 1],
];
const GROUPED = new Intl.NumberFormat('en-US');

/** @param {number} ns */
function unitFor(ns) {
  return UNITS.find(([, size]) => ns >= size * 0.9995) ?? UNITS[3];
}

/** Three significant digits. @param {number} ns */
export function formatDuration(ns) {
  const [unit, size] = unitFor(ns);
  const value = ns / size;
  return `${value.toFixed(size === 1 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${unit}`;
}

/**
 * A point in time, with the digits that it takes to show a difference of `step`.
 * @param {number} ns
 * @param {number} step
 * @param {number} [largest] the time that decides the unit
 */
export function formatInstant(ns, step, largest = ns) {
  const [unit, size] = unitFor(largest);
  const digits = Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9);
  return `${(ns / size).toFixed(Math.max(0, digits))} ${unit}`;
}

/** A measured distance, to five digits. @param {number} ns */
export function formatLength(ns) {
  return formatInstant(ns, ns / 10000);
}

/** Whole nanoseconds as an option's value, exactly. @param {number} ns */
export function formatArgument(ns) {
  const [unit, size] = UNITS.find(([, each]) => ns % each === 0) ?? UNITS[3];
  return `${ns / size}${unit.replace('µ', 'u')}`;
}

/** @param {number} count */
export function formatCount(count) {
  return GROUPED.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatCounted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  if (percent > 0 && percent < 0.05) return '<0.1%';
  return `${percent.toFixed(percent >= 99.95 || !percent ? 0 : 1)}%`;
}

/** @param {number} before @param {number} after */
export function formatChange(before, after, format = formatDuration) {
  const sign = after > before ? '+' : after < before ? '−' : '';
  const size = Math.abs(after - before);
  return sign + format(size) + (before && size ? ` (${sign}${formatShare(size, before)})` : '');
}
