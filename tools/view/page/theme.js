// Colours. A native function's hue comes from its source file, so that a module reads as one area.
// Guest functions are green, and sampled ones are grey.

import { GUEST, NO_FUNCTION, SAMPLED } from './kinds.js';

const WARM_HUES = [24, 44, 4, 34, 342, 14, 52];
const ALL_HUES = [26, 46, 8, 172, 96, 262, 344, 198, 36, 140, 300, 62];
const FEW_FILES = 4;

/** @param {string} text */
function hashOf(text) {
  let hash = 2166136261;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return hash >>> 8;
}

export class Theme {
  /** @type {Map<number, string>} */
  cache = new Map();
  /** @type {Map<string, number>} the files with the most time first */
  fileRanks = new Map();
  dark = false;
  css = {
    page: '',
    panel: '',
    line: '',
    text: '',
    dim: '',
    accent: '',
    onAccent: '',
    muted: '',
    match: '',
    onMatch: '',
    busy: '',
    danger: '',
    sans: '',
  };

  /**
   * @param {import('./model.js').Model} model
   * @param {import('./state.js').State} state
   */
  constructor({ functions }, state) {
    this.functions = functions;
    this.hues = functions.kind.includes(GUEST) ? WARM_HUES : ALL_HUES;
    /** @type {Map<string, number>} */
    const times = new Map();
    functions.file.forEach((file, fn) => {
      times.set(file, (times.get(file) ?? 0) + functions.self.wall[fn]);
    });
    [...times]
      .sort((a, b) => b[1] - a[1])
      .forEach(([file], rank) => this.fileRanks.set(file, rank));
    state.watch(['dark'], () => this.apply(state.now.dark));
  }

  /** @param {boolean} dark */
  apply(dark) {
    this.dark = dark;
    this.cache.clear();
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    const style = getComputedStyle(document.documentElement);
    for (const key of /** @type {(keyof Theme['css'])[]} */ (Object.keys(this.css))) {
      this.css[key] = style.getPropertyValue(`--${key.replace(/[A-Z]/, '-$&').toLowerCase()}`);
    }
  }

  /**
   * @param {number} kind
   * @param {number} family picks the hue
   * @param {number} member picks the shade
   */
  shade(kind, family, member) {
    const hue =
      kind === GUEST
        ? 125 + (member % 5) * 11
        : kind === SAMPLED
          ? 255
          : this.hues[family % this.hues.length] + (member % 5) * 2 - 4;
    const saturation = kind === SAMPLED ? 0.25 : hue > 60 && hue < 330 ? 0.62 : 1;
    const step = (member >> 4) % 4;
    return this.dark
      ? `hsl(${hue} ${saturation * 38}% ${31 + step * 3}%)`
      : `hsl(${hue} ${saturation * 78}% ${75 + step * 3}%)`;
  }

  /**
   * The fill and the text of a frame, which the selection and the search override.
   * @param {import('./scene.js').Frame} frame
   * @param {import('./state.js').Choices} choices
   */
  frameColours({ fn, change }, { selected, matches }) {
    const { css } = this;
    if (fn !== NO_FUNCTION && fn === selected) return [css.accent, css.onAccent];
    if (matches) return matches[fn] ? [css.match, css.onMatch] : [css.muted, css.dim];
    return [change === undefined ? this.colour(fn) : this.changeColour(change), css.text];
  }

  /** Red for slower and blue for faster. @param {number} change from -1 to 1 */
  changeColour(change) {
    const [hue, size] = [change > 0 ? 6 : 214, Math.abs(change) ** 0.75];
    return this.dark
      ? `hsl(${hue} ${size * 65}% ${24 + size * 16}%)`
      : `hsl(${hue} ${Math.min(1, size * 3) * 88}% ${91 - size * 25}%)`;
  }

  /** @param {number} fn */
  colour(fn) {
    if (fn === NO_FUNCTION) return this.css.muted;
    let colour = this.cache.get(fn);
    if (!colour) {
      const { name, file, kind } = this.functions;
      const member = hashOf(name[fn]);
      const family = this.fileRanks.size > FEW_FILES ? (this.fileRanks.get(file[fn]) ?? 0) : fn;
      this.cache.set(fn, (colour = this.shade(kind[fn], family, member)));
    }
    return colour;
  }
}
