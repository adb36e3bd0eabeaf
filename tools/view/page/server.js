// Under view --serve: fetches finer spans for the part of the timeline that is in view.

import { byId } from './dom.js';
import { mendPauses, readSpans } from './spans.js';
import { Section } from './unpack.js';

/** How far beyond each side of the window to ask, as a share of it. */
const DETAIL_MARGIN = 0.1;
/** With this many of the page's own cells across the window, more detail could not be seen. */
const ENOUGH_CELLS = 1000;

/** A section, or null after saying that the server is gone. @param {string} address */
export async function fetchSection(address) {
  const offline = byId('offline');
  try {
    const response = await fetch(address);
    offline.hidden = response.ok;
    return response.ok ? Section.inflate(new Uint8Array(await response.arrayBuffer())) : null;
  } catch {
    offline.hidden = false;
    return null;
  }
}

/** Whether zooming in could show no more. @param {import('./spans.js').Spans} spans */
function isWhole({ cell, lacksValues, isThinned }) {
  return cell === 1 && !lacksValues && !isThinned;
}

export class DetailFetcher {
  isBusy = false;
  /** The last request, so that one that failed is not repeated. */
  asked = '';

  /**
   * @param {import('./timeline.js').TimelineScene} scene
   * @param {() => void} onArrival
   */
  constructor(scene, onArrival) {
    this.scene = scene;
    this.onArrival = onArrival;
  }

  /**
   * One request is out at a time. Its arrival causes a redraw, which asks for the next.
   * @param {number[]} threads
   * @param {number} from
   * @param {number} to
   */
  async want(threads, from, to) {
    const { scene } = this;
    const { detail } = scene;
    const { spans } = scene;
    if (!scene.model.summary.served || isWhole(spans) || this.isBusy) return;
    const isZoomed = to - from < (scene.end - scene.start) * 0.7;
    const wantsExtras = isZoomed && (spans.lacksValues || spans.isThinned);
    if (!wantsExtras && (spans.cell === 1 || spans.cell * ENOUGH_CELLS < to - from)) return;
    const suffices =
      detail &&
      detail.from <= from &&
      to <= detail.to &&
      (isWhole(detail.spans) || to - from > (detail.to - detail.from) * 0.7) &&
      threads.every((thread) => detail.threads.includes(thread));
    const margin = (to - from) * DETAIL_MARGIN;
    const window = { from: Math.max(0, Math.floor(from - margin)), to: Math.ceil(to + margin) };
    const address = `spans?from=${window.from}&to=${window.to}&threads=${threads}`;
    if (suffices || address === this.asked) return;
    this.asked = address;
    this.isBusy = true;
    byId('chart').ariaBusy = 'true';
    const section = await fetchSection(address);
    if (section) {
      scene.detail = { spans: readSpans(section), threads, ...window };
      mendPauses(scene.detail.spans, scene.spans, scene.detail);
    }
    this.isBusy = false;
    this.onArrival();
  }
}
