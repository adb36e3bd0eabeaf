// Builds elements. Strings always become text nodes, so nothing in a trace is ever read as markup.

/** @typedef {Node | string} Content */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {Content[]} content
 */
export function make(tag, className, ...content) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...content);
  return element;
}

/**
 * @param {string} className
 * @param {string} title
 * @param {() => void} onClick
 * @param {Content[]} content
 */
export function makeButton(className, title, onClick, ...content) {
  const button = make('button', className, ...content);
  button.title = title;
  button.addEventListener('click', onClick);
  return button;
}

/** @param {[string, string][]} figures */
export function makeFigures(figures) {
  return make(
    'dl',
    '',
    ...figures.flatMap(([key, value]) => [make('dt', '', key), make('dd', '', value)]),
  );
}

/** @param {string} text @param {HTMLElement} button which then says so */
export function copyText(text, button) {
  /** @param {ClipboardEvent} event */
  const fill = (event) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  // The newer clipboard API is missing from pages served over plain HTTP.
  addEventListener('copy', fill);
  if (document.execCommand('copy')) button.textContent = 'Copied';
  removeEventListener('copy', fill);
}

/**
 * Calls `move` as the pointer is dragged from `down`, and `end` with whether it went anywhere.
 * @param {PointerEvent} down
 * @param {(event: PointerEvent) => void} move
 * @param {(moved: boolean) => void} [end]
 */
export function followDrag(down, move, end) {
  const drag = new AbortController();
  const options = { signal: drag.signal };
  let moved = false;
  addEventListener(
    'pointermove',
    (event) => {
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
      if (moved) move(event);
    },
    options,
  );
  addEventListener('pointercancel', () => drag.abort(), options);
  addEventListener(
    'pointerup',
    () => {
      drag.abort();
      end?.(moved);
    },
    options,
  );
}

/**
 * Sizes a canvas for the screen's pixels, and returns its cleared context, in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function clearCanvas(canvas, width, height) {
  canvas.width = Math.max(1, Math.round(width * devicePixelRatio));
  canvas.height = Math.max(1, Math.round(height * devicePixelRatio));
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = 'middle';
  return context;
}
