// What a search matches. Every word must, but for those with a minus in front, which must not.
//
//   parse       part of a name or a file's name, in any case; with a slash, part of a path
//   lua?_*      a glob as on the command line: a whole name, or the end of a path
//   lvm.c:534   the function that the line is in
//   lvm.c:lua*  a name in a file

/** @typedef {import('./model.js').Functions} Functions */

const GLOB_PART = /\\(.)|\[([!^]?)(\]?(?:\[:\w+:\]|[^\]])*)\]|(.)/gsu;
/** @type {Record<string, string>} */
const GLOB_CLASSES = {
  alpha: 'a-zA-Z',
  alnum: 'a-zA-Z0-9',
  digit: '0-9',
  xdigit: '0-9a-fA-F',
  lower: 'a-z',
  upper: 'A-Z',
  space: '\\s',
};

/** @param {string} word */
function isGlob(word) {
  return /[*?[]/.test(word);
}

/** The test for one character, or null for a star. @param {RegExpMatchArray} part */
function globStep([, escaped, negation, set, plain]) {
  if (plain === '*') return null;
  if (set === undefined)
    return (/** @type {string} */ char) => plain === '?' || char === (escaped ?? plain);
  const members = set.replace(
    /\[:(\w+):\]|[\\\]^[]/g,
    (text, name) => GLOB_CLASSES[name] ?? `\\${text}`,
  );
  try {
    const pattern = new RegExp(`[${negation && '^'}${members}]`);
    return (/** @type {string} */ char) => pattern.test(char);
  } catch {
    return () => false; // a range that runs backwards
  }
}

/**
 * As fnmatch(3). A regular expression with a few stars could take minutes over a long name.
 * @param {string} glob
 * @returns {(text: string) => boolean}
 */
function globTest(glob) {
  const steps = [...glob.matchAll(GLOB_PART)].map(globStep);
  return (text) => {
    const chars = [...text];
    let [step, star, resume] = [0, -1, 0];
    for (let at = 0; at < chars.length;) {
      if (steps[step] === null) [star, resume] = [++step, at];
      else if (steps[step]?.(chars[at])) [step, at] = [step + 1, at + 1];
      else if (star >= 0) [step, at] = [star, ++resume];
      else return text === glob;
    }
    return text === glob || steps.slice(step).every((rest) => rest === null);
  };
}

/** Matches a whole path or its end. @param {string} glob */
function pathTest(glob) {
  const test = globTest(glob);
  /** @type {Map<string, boolean>} */
  const known = new Map();
  return (/** @type {string} */ path) => {
    if (!known.has(path)) {
      const starts = [...path.matchAll(/[/\\]/g)].map(({ index }) => (index ?? 0) + 1);
      known.set(
        path,
        [0, ...starts].some((start) => test(path.slice(start))),
      );
    }
    return known.get(path) === true;
  };
}

/** @param {string} word @returns {(text: string) => boolean} */
function textTest(word) {
  const lower = word.toLowerCase();
  const glob = isGlob(word) && globTest(word);
  return (text) => text.toLowerCase().includes(lower) || (glob && glob(text));
}

/**
 * @param {Functions} functions
 * @param {string} word
 * @returns {(fn: number) => boolean}
 */
function functionTest({ fullName, bareName, name, file, line }, word) {
  const [, path, rest] = /^([^:]+):([^:].*)$/.exec(word) ?? [];
  const inFile = pathTest(path ?? word);
  if (/^\d+$/.test(rest)) {
    /** By file: the last line at or before it on which a function starts. */
    const starts = new Map();
    file.forEach((each, fn) => {
      if (line[fn] <= Number(rest) && inFile(each))
        starts.set(each, Math.max(line[fn], starts.get(each) ?? 1));
    });
    return (fn) => starts.get(file[fn]) === line[fn];
  }
  const [whole, named] = [textTest(word), textTest(rest ?? word)];
  /** @type {(test: (text: string) => boolean, fn: number) => boolean} */
  const isCalled = (test, fn) =>
    test(fullName[fn]) || (bareName[fn] !== fullName[fn] && (test(bareName[fn]) || test(name[fn])));
  if (path) return (fn) => isCalled(whole, fn) || (inFile(file[fn]) && isCalled(named, fn));
  if (isGlob(word)) return (fn) => isCalled(whole, fn) || (/[./]/.test(word) && inFile(file[fn]));
  // A folder that every file is in would match everything, so only a path's end counts.
  return (fn) =>
    isCalled(whole, fn) || whole(word.includes('/') ? file[fn] : file[fn].replace(/^.*[/\\]/, ''));
}

/**
 * Null for an empty query. `functions` is null if it found only threads.
 * @param {import('./model.js').Model} model
 * @param {string} query
 */
export function runQuery({ functions, threads }, query) {
  const words = query.split(/\s+/).filter((word) => word && word !== '-');
  if (!words.length) return null;
  const terms = words.map((word) => ({ wanted: word[0] !== '-', text: word.replace(/^-/, '') }));
  const tests = terms.map(({ text }) => functionTest(functions, text));
  const names = terms.map(({ text }) => textTest(text));
  const byFunction = Uint8Array.from(functions.name, (_, fn) =>
    Number(terms.every(({ wanted }, i) => tests[i](fn) === wanted)),
  );
  const seeksThreads =
    terms.some(({ wanted }) => wanted) && threads.filter(({ isActive }) => isActive).length > 1;
  const found = [...threads.keys()].filter((thread) => {
    const { name, id, isActive } = threads[thread];
    /** @type {(term: {wanted: boolean, text: string}, i: number) => boolean} */
    const holds = ({ wanted, text }, i) => (names[i](name) || text === String(id)) === wanted;
    return seeksThreads && isActive && terms.every(holds);
  });
  return { functions: found.length && !byFunction.includes(1) ? null : byFunction, threads: found };
}
