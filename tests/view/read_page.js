// Usage: read_page.js PAGE flames | spans [SECTION]
// Runs the page's own modules on its data, with no browser, and prints as JSON all that they would
// draw. A person can hover over only so many frames.

import { readFileSync } from 'node:fs';
import { FlameScene } from '../../tools/view/page/flame.js';
import { loadModel } from '../../tools/view/page/model.js';
import { laneCount, readSpans, SPAN, spansWithin } from '../../tools/view/page/spans.js';
import { Section } from '../../tools/view/page/unpack.js';

const [path, what, sectionPath] = process.argv.slice(2);
const scripts = readFileSync(path, 'utf8').matchAll(/<script [^>]* id="([\w-]+)">([^<]*)</g);
const elements = new Map(
  [...scripts].map(([, id, textContent]) => [id, { textContent, remove() {} }]),
);
globalThis.document = { getElementById: (id) => elements.get(id) };
const model = await loadModel();
const { name } = model.functions;

// By the names on its path: each frame's exact weight, and its tooltip.
function framesOf(choices) {
  const scene = new FlameScene(model, choices);
  const frames = {};
  const visit = (stack, names) => {
    const frame = scene.frameOf(stack, names.length - (choices.focus >= 0));
    const { weight: ns } = stack;
    const figures = Object.fromEntries(scene.describe(frame).figures);
    if (names.length) frames[names.join(';')] = { ns, estimated: frame.estimated, ...figures };
    for (const child of scene.childrenOf(stack)) visit(child, [...names, name[child.fn]]);
  };
  visit(scene.stacks.root, choices.focus < 0 ? [] : [name[choices.focus]]);
  return frames;
}

function flames() {
  const all = [];
  for (const focus of [-1, ...name.keys()])
    for (const view of ['down', 'up'])
      for (const fold of [false, true])
        for (const time of ['wall', 'cpu']) {
          const frames = framesOf({ focus, view, fold, time });
          all.push({ focus: name[focus] ?? null, view, fold, time, frames });
        }
  return all;
}

async function spans() {
  const all = sectionPath
    ? readSpans(await Section.inflate(readFileSync(sectionPath)))
    : model.spans;
  const list = [];
  for (const thread of model.threads.keys())
    for (let depth = 0; depth < laneCount(all, thread); depth++)
      for (let [i, limit] = spansWithin(all, thread, depth); i < limit; i++) {
        const flags = Object.keys(SPAN).filter((key) => all.flags[i] & SPAN[key]);
        const columns = ['start', 'end', 'calls', 'ordinal'].map((key) => [key, all[key][i]]);
        const call = { name: name[all.fn[i]], wall: all.total.wall[i], flags };
        list.push({ thread, depth, ...call, ...Object.fromEntries(columns) });
      }
  return list;
}

console.log(JSON.stringify(await { flames, spans }[what]()));
