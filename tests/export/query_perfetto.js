// Usage: query_perfetto.js FOLDER TRACE SQL...
// Loads a trace in Perfetto's trace processor, and prints the value of each query, which must be
// one cell of JSON. FOLDER has the web worker that Perfetto's own page runs.

import { readFileSync } from 'node:fs';
import { runInThisContext } from 'node:vm';

const [folder, trace, ...queries] = process.argv.slice(2);

// Field numbers and values from trace_processor.proto.
const RPC = { stream: 1, request: 2, fatal: 5, append: 101, query: 103, appended: 201, rows: 203 };
const REQUEST = { append: 1, finalize: 2, query: 3 };
const RESULT = { error: 2, batch: 3, strings: 5 };

function varint(value) {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

function field(number, bytes) {
  return Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);
}

// Every length-delimited value at the end of a path of field numbers.
function find(message, [wanted, ...rest]) {
  const found = [];
  let at = 0;
  const number = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (message[at] & 127) * scale;
      if (message[at++] < 128) return value;
    }
  };
  while (at < message.length) {
    const [key, value] = [number(), number()];
    if (key % 8 !== 2) continue;
    const bytes = message.subarray(at, (at += value));
    if (key >> 3 === wanted) found.push(...(rest.length ? find(bytes, rest) : [bytes]));
  }
  return found;
}

const print = console.log;
Object.assign(globalThis, {
  self: globalThis,
  location: { href: '' },
  importScripts() {},
  XMLHttpRequest: class {
    open(method, name) {
      this.response = readFileSync(`${folder}/${name}`);
    }
    send() {}
  },
});
console.log = console.error;
runInThisContext(readFileSync(`${folder}/engine_bundle.js`, 'utf8'));
await new Promise((resolve) => setImmediate(resolve));

const replies = [];
const port = { postMessage: (bytes) => replies.push(bytes) };
globalThis.onmessage({ data: port });

function call(request, argument = Buffer.alloc(0)) {
  const head = Buffer.from([RPC.request * 8, request]);
  port.onmessage({ data: field(RPC.stream, Buffer.concat([head, argument])) });
  const reply = Buffer.concat(replies.splice(0));
  const paths = [[RPC.fatal], [RPC.appended, RESULT.error], [RPC.rows, RESULT.error]];
  const errors = paths.flatMap((path) => find(reply, [RPC.stream, ...path])).join('');
  if (errors) throw new Error(errors);
  return reply;
}

const bytes = readFileSync(trace);
for (let at = 0; at < bytes.length; at += 1 << 24) {
  call(REQUEST.append, field(RPC.append, bytes.subarray(at, at + (1 << 24))));
}
call(REQUEST.finalize);
const values = queries.map((sql) => {
  const reply = call(REQUEST.query, field(RPC.query, field(1, Buffer.from(sql))));
  const [cell] = find(reply, [RPC.stream, RPC.rows, RESULT.batch, RESULT.strings]);
  return JSON.parse(cell.toString().replace(/\0$/, ''));
});
print(JSON.stringify(values));
