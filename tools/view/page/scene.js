// What the chart draws: rows of frames along one axis. A flame graph and a timeline are both scenes.

/**
 * @typedef {object} Frame
 * @property {number} row
 * @property {number} start
 * @property {number} end
 * @property {number} fn
 * @property {string} label
 * @property {boolean} merged it stands for several calls or stacks
 * @property {boolean} estimated its width or its place rests on samples
 * @property {boolean} [unfinished] it never returned
 * @property {number} [change] from -1, for a stack that is gone, to 1 for one that is new
 */

/**
 * @typedef {object} Description
 * @property {string} title
 * @property {number} fn the function whose place and kind to show
 * @property {[string, string][]} figures
 * @property {[string, string][]} [values] those of one call
 * @property {string[]} notes
 */

/** @typedef {{text: string, threads: number[], warns?: boolean}} Heading */

/**
 * @template {Frame} [F=Frame]
 * @typedef {{
 *   start: number,
 *   end: number,
 *   rows: number,
 *   frames(row: number, from: number, to: number, grain: number): F[],
 *   describe(frame: F): Description,
 *   find(fn: number): F | null,
 *   heading(row: number): Heading | null,
 *   emptiness(): string,
 *   depthOf(row: number): number,
 * }} Scene
 * frames() gives those of a row that touch the range, in order. Frames narrower than `grain` are
 * left out or joined. find() gives a function's widest. A row with a heading() has no frames.
 * emptiness() says why there is nothing to draw, or is empty.
 */

export const ROW_HEIGHT = 19;
export const AXIS_HEIGHT = 22;
