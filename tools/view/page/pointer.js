// The chart under a mouse, a pen or a finger.

import { byId, followDrag } from './dom.js';
import { NO_FUNCTION } from './kinds.js';
import { AXIS_HEIGHT, ROW_HEIGHT } from './scene.js';
import { hideTooltip } from './tooltip.js';

/** @typedef {import('./chart.js').Chart} Chart */

/** @param {Chart} chart @param {MouseEvent} event */
function locate(chart, event) {
  const { left, top } = chart.scroller.getBoundingClientRect();
  const y = event.clientY - top - AXIS_HEIGHT;
  const row = y < 0 ? -1 : Math.floor((y + chart.scroller.scrollTop) / ROW_HEIGHT);
  const position = chart.from + (event.clientX - left) * chart.pixel();
  const frames = chart.visibleFrames(row);
  /** @param {number} slack */
  const within = (slack) =>
    frames.find(({ start, end }) => start - slack <= position && position <= end + slack);
  const isHeading = row >= 0 && row < chart.scene.rows && chart.scene.heading(row) !== null;
  return { row, position, isHeading, frame: within(0) ?? within(2 * chart.pixel()) ?? null };
}

/** @param {Chart} chart @param {PointerEvent} event */
function hover(chart, event) {
  if (event.buttons) return;
  const { frame, isHeading, position } = locate(chart, event);
  chart.pointer = position;
  if (frame) chart.describe(frame, event.clientX);
  else hideTooltip();
  chart.canvas.classList.toggle('pointing', isHeading || frame !== null);
  if (frame?.start !== chart.hovered?.start || frame?.row !== chart.hovered?.row) chart.redraw();
  chart.hovered = frame;
}

/**
 * With Shift it measures: from the start of the frame with the cursor, or else from the last point.
 * @param {Chart} chart
 * @param {PointerEvent} event
 */
function click(chart, event) {
  const { frame, row, isHeading, position } = locate(chart, event);
  if (event.shiftKey && chart.cursor) chart.measure([chart.cursor.start, frame?.start ?? position]);
  else if (event.shiftKey) chart.measureTo(frame?.start ?? position);
  else if (frame) chart.moveCursor(frame);
  else if (isHeading) chart.toggleThread(row);
  else chart.state.set({ selected: NO_FUNCTION });
}

/** With Shift, or on the axis, a drag marks a range. @param {Chart} chart @param {PointerEvent} down */
function press(chart, down) {
  if (down.button !== 0) return;
  const { position: anchor, row } = locate(chart, down);
  const {
    from,
    to,
    scroller: { scrollTop },
  } = chart;
  followDrag(
    down,
    (event) => {
      const distance = (event.clientX - down.clientX) * chart.pixel();
      if (down.shiftKey || row < 0) {
        chart.marked = [anchor + Math.min(0, distance), anchor + Math.max(0, distance)];
        chart.redraw();
      } else {
        chart.scroller.scrollTop = scrollTop - (event.clientY - down.clientY);
        chart.show(from - distance, to - distance);
      }
    },
    (moved) => {
      if (chart.marked) chart.show(...chart.marked);
      chart.marked = null;
      if (!moved) click(chart, down);
    },
  );
}

/** A pinch arrives as a wheel with Ctrl. @param {Chart} chart @param {WheelEvent} event */
function wheel(chart, event) {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_HEIGHT;
  hideTooltip();
  if (event.ctrlKey || event.metaKey) {
    const pixels = Math.max(-50, Math.min(50, event.deltaY * unit));
    chart.zoom(Math.exp(-pixels / 100), locate(chart, event).position);
  } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    chart.pan((event.deltaX || event.deltaY) * unit * chart.pixel());
  } else {
    return;
  }
  event.preventDefault();
}

/** @param {Chart} chart */
export function followPointer(chart) {
  const { canvas } = chart;
  canvas.addEventListener('pointermove', (event) => hover(chart, event));
  canvas.addEventListener('pointerdown', (event) => press(chart, event));
  canvas.addEventListener('wheel', (event) => wheel(chart, event), { passive: false });
  canvas.addEventListener('dblclick', (event) => {
    const { frame, isHeading } = locate(chart, event);
    if (frame) chart.show(frame.start, frame.end);
    else if (!isHeading) chart.showAll();
  });
  canvas.addEventListener('pointerleave', () => {
    chart.hovered = chart.pointer = null;
    hideTooltip();
    chart.redraw();
  });
  chart.scroller.addEventListener('blur', hideTooltip);
  byId('splitter').addEventListener('pointerdown', (down) => {
    down.preventDefault();
    const height = byId('chart').offsetHeight;
    followDrag(down, (event) => {
      const share = (height + event.clientY - down.clientY) / innerHeight;
      byId('chart').style.height = `${100 * Math.max(0.15, Math.min(0.85, share))}vh`;
    });
  });
}
