// Reads the sections that pack.c writes.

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

export class Section {
  at = 0;
  rows = 0;
  decoder = new TextDecoder('utf-8', { ignoreBOM: true });

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @param {string} id */
  static async open(id) {
    const element = byId(id);
    const text = atob(element.textContent ?? '');
    element.remove();
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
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

  /** @returns {TimeColumns} */
  times() {
    const wall = this.column();
    const cpu = this.column();
    for (let i = 0; i < cpu.length; i++) cpu[i] = unpackNear(cpu[i], wall[i]);
    return { wall, cpu };
  }

  /** One text for each row. */
  texts() {
    const start = this.at;
    for (let i = 0; i < this.rows; i++) this.at = this.bytes.indexOf(0, this.at) + 1;
    return this.decoder.decode(this.bytes.subarray(start, this.at)).split('\0', this.rows);
  }
}
