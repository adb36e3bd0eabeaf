// Each thread's name, how its process came to be, and how it ended.

import { laneCount, SPAN, spansWithin } from './spans.js';
import { offsetsOf, sumOf } from './unpack.js';

/** @typedef {ReturnType<typeof readThreads>[number]} Thread */

/** As enum ended, in trace/contents.h. */
const ENDED = { unknown: 0, withStatus: 1, byExec: 2, byExit: 3 };

/** SIGHUP, SIGINT, SIGPIPE and SIGTERM. */
const POLITE_SIGNALS = [1, 2, 13, 15];

/** Empty if nothing is known. @param {number} how @param {number} code @param {number} signal */
function endingText(how, code, signal) {
  if (signal) return `killed by signal ${signal}`;
  if (how === ENDED.withStatus) return `exit status ${code}`;
  return how === ENDED.byExit ? 'called exit()' : '';
}

/**
 * @param {import('./unpack.js').Section} section
 * @param {import('./spans.js').Spans} spans
 * @param {import('./model.js').Summary} summary
 */
export function readThreads(section, spans, summary) {
  section.table();
  const [file, process, pid, tid, start, end, open, kept, ended, code, signal, silent, blocked] =
    Array.from({ length: 13 }, () => section.column());
  const [name, processName] = section.texts(2);
  const firstFrame = offsetsOf(kept);
  section.table();
  const frames = section.column();

  /** By process: its main thread, or else its earliest. @type {Map<number, number>} */
  const leaders = new Map();
  for (const thread of [...name.keys()].sort((a, b) => start[a] - start[b]))
    if (!leaders.has(process[thread]) || tid[thread] === pid[thread])
      leaders.set(process[thread], thread);

  /** A child of fork begins inside the calls of its parent. @param {number} thread */
  const beginsInCall = (thread) => {
    const [first, limit] = spansWithin(spans, thread, 0);
    const seesStart = !summary.hasGaps && start[thread] > summary.from;
    return seesStart && first < limit && (spans.flags[first] & SPAN.continued) !== 0;
  };
  /** By process. @type {Map<number, 'fork' | 'exec'>} */
  const origins = new Map();
  /** The processes that an exec replaced. @type {Set<number>} */
  const replaced = new Set();
  /** By file and pid: the latest process. @type {Map<string, number>} */
  const holders = new Map();
  /** By file: its first process. @type {Map<number, number>} */
  const firsts = new Map();
  for (const [index, leader] of leaders) {
    const key = `${file[leader]} ${pid[leader]}`;
    const before = holders.get(key);
    if (!firsts.has(file[leader])) firsts.set(file[leader], pid[leader]);
    else if (beginsInCall(leader)) origins.set(index, 'fork');
    else if (before !== undefined) {
      origins.set(index, 'exec');
      replaced.add(before);
    }
    holders.set(key, index);
  }

  return name.map((own, thread) => {
    const leader = leaders.get(process[thread]) ?? thread;
    const owner = `${tid[leader] === pid[leader] ? name[leader] : processName[leader]} (${pid[thread]})`;
    const [first, limit] = spansWithin(spans, thread, 0);
    const isChild = firsts.get(file[thread]) !== pid[thread];
    const isReplaced = replaced.has(process[thread]) || ended[thread] === ENDED.byExec;
    const isKnown = ended[thread] !== ENDED.unknown;
    const isNotable = code[thread] || signal[thread] || open[thread];
    const ending = isNotable ? endingText(ended[thread], code[thread], signal[thread]) : '';
    return {
      name: own,
      id: tid[thread],
      title: tid[thread] === pid[thread] ? owner : `${owner} / ${own} (${tid[thread]})`,
      origin: thread === leader ? origins.get(process[thread]) : undefined,
      isReplaced,
      isActive: laneCount(spans, thread) > 0,
      cpu: sumOf(spans.total.cpu.subarray(first, limit)),
      lastEvent: end[thread] - silent[thread],
      /** How many calls never returned, and the innermost of them, from the inside out. */
      open: open[thread],
      lastFrames: [...frames.subarray(firstFrame[thread], firstFrame[thread + 1])],
      /** How its process ended, unless that was as usual; whether a signal did that, and one that only asks to stop. */
      ending,
      wasKilled: isKnown
        ? signal[thread] > 0
        : !isChild && summary.endings[file[thread]].startsWith('killed'),
      wasStopped: POLITE_SIGNALS.includes(signal[thread]),
      isChildLeader: isChild && thread === leader,
      /** How long it had been off the CPU, with no event, at its end. */
      blocked: blocked[thread],
      /** It ended inside a call, and the command failed or a child was killed, or may have been. */
      isSuspect:
        kept[thread] > 0 &&
        !isReplaced &&
        (isKnown
          ? signal[thread] > 0 || (code[thread] > 0 && !isChild)
          : summary.endings[file[thread]] !== '' || (isChild && thread === leader)),
    };
  });
}
