// A function's source, from the page if view --source put it there, or else from the server.

import { byId, make } from './dom.js';
import { fetchSection } from './server.js';
import { Section } from './unpack.js';

export class Sources {
  /** @type {Map<number, {text: string, isNewer: boolean}>} */
  known = new Map();

  /** @param {import('./model.js').Model} model */
  constructor(model) {
    this.model = model;
    this.embedded = byId('source-data') && Section.open('source-data').then((all) => this.add(all));
  }

  /** @param {Section | null} section */
  add(section) {
    if (!section) return;
    section.table();
    const [rows, isNewer, [texts]] = [section.column(), section.column(), section.texts(1)];
    rows.forEach((fn, i) => this.known.set(fn, { text: texts[i], isNewer: isNewer[i] > 0 }));
  }

  /** The elements that show it: none if it is not at hand. @param {number} fn */
  async show(fn) {
    const { summary, functions } = this.model;
    await this.embedded;
    if (summary.served && !this.known.has(fn)) this.add(await fetchSection(`source?row=${fn}`));
    const source = this.known.get(fn);
    if (!source) return [];
    const lines = source.text.split('\n').slice(0, -1);
    const code = make('pre', 'source', ...lines.map((line) => make('span', '', `${line}\n`)));
    code.style.counterReset = `line ${functions.line[fn] - 1}`;
    code.tabIndex = 0;
    return [
      make('h3', '', 'Source'),
      source.isNewer ? make('p', 'dim', 'The file has changed since the recording.') : '',
      code,
    ];
  }
}
