// What the chart draws: rows of frames along one axis. A flame graph and a timeline are both scenes.

/**
 * @typedef {object} Frame
 * @property {number} row
 * @property {number} start
 * @property {number} end
 * @property {number} fn
 * @property {string} label
 * @property {boolean} merged it stands for several calls or stacks
 */

/**
 * @typedef {object} Description
 * @property {string} title
 * @property {number} fn the function whose place and kind to show
 * @property {[string, string][]} figures
 * @property {string[]} notes
 */

/**
 * @template {Frame} [F=Frame]
 * @typedef {{
 *   start: number,
 *   end: number,
 *   rows: number,
 *   frames(row: number, from: number, to: number, grain: number): F[],
 *   describe(frame: F): Description,
 *   heading(row: number): string,
 *   depthOf(row: number): number,
 * }} Scene
 * frames() gives those of a row that touch the range, in order. Frames narrower than `grain` are
 * left out or joined. heading() is the text of a row that has no frames, or empty.
 */

export const ROW_HEIGHT = 19;
export const AXIS_HEIGHT = 22;
