// Reads the sections that pack.c writes, and works with their columns.

import { byId } from './dom.js';

/** @typedef {'wall' | 'cpu'} Time */
/** @typedef {Record<Time, Float64Array>} TimeColumns */

/**
 * Undoes pack_near().
 * @param {number} packed
 * @param {number} base
 */
export function unpackNear(packed, base) {
  return packed % 2 ? base + (packed + 1) / 2 : base - packed / 2;
}

/** @param {Float64Array} values */
export function sumOf(values) {
  return values.reduce((sum, value) => sum + value, 0);
}

/** Where each run starts, and at the end the total. @param {ArrayLike<number>} lengths */
export function offsetsOf(lengths) {
  const offsets = new Uint32Array(lengths.length + 1);
  for (let i = 0; i < lengths.length; i++) offsets[i + 1] = offsets[i] + lengths[i];
  return offsets;
}

/**
 * The first index from `low` whose value is at least `wanted`, or `high`.
 * @param {ArrayLike<number>} sorted
 * @param {number} wanted
 * @param {number} low
 * @param {number} high
 */
export function firstAtLeast(sorted, wanted, low, high) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Section {
  at = 0;
  rows = 0;
  decoder = new TextDecoder('utf-8', { ignoreBOM: true });

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @param {string} id */
  static open(id) {
    const element = byId(id);
    const text = atob(element.textContent ?? '');
    element.remove();
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    return Section.inflate(packed);
  }

  /** @param {Uint8Array<ArrayBuffer>} packed */
  static async inflate(packed) {
    const inflater = new DecompressionStream('deflate');
    const writer = inflater.writable.getWriter();
    const [bytes] = await Promise.all([
      new Response(inflater.readable).arrayBuffer(),
      writer.write(packed),
      writer.close(),
    ]);
    return new Section(new Uint8Array(bytes));
  }

  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  /** Starts a table, whose columns follow, and returns the number of its rows. */
  table() {
    return (this.rows = this.number());
  }

  column() {
    const values = new Float64Array(this.rows);
    for (let i = 0; i < values.length; i++) values[i] = this.number();
    return values;
  }

  /** A column of doubles, as they lie in memory. */
  reals() {
    return new Float64Array(this.bytes.slice(this.at, (this.at += this.rows * 8)).buffer);
  }

  /** @returns {TimeColumns} */
  times() {
    const wall = this.column();
    const cpu = this.column();
    for (let i = 0; i < cpu.length; i++) cpu[i] = unpackNear(cpu[i], wall[i]);
    return { wall, cpu };
  }

  /** Columns of text, which are stored row by row. @param {number} columns */
  texts(columns) {
    const start = this.at;
    for (let i = 0; i < this.rows * columns; i++) this.at = this.bytes.indexOf(0, this.at) + 1;
    const all = this.decoder.decode(this.bytes.subarray(start, this.at)).split('\0');
    return Array.from({ length: columns }, (_, column) =>
      Array.from({ length: this.rows }, (_, row) => all[row * columns + column]),
    );
  }
}
