// Usage: drive.js chromium|firefox
// Lets a Python test use a page. Each line of input is a JSON array with the name of an action and
// its arguments, and each is answered by a line with its result and the page's faults so far.

import { createInterface } from 'node:readline';
import { launch, open } from './browser.js';

// As in the page's scene.js.
const [AXIS_HEIGHT, ROW_HEIGHT] = [22, 19];

const browser = await launch(process.argv[2]);
let page, faults;

async function point(row, share) {
  const box = await page.locator('#scroller').boundingBox();
  return [box.x + box.width * share, box.y + AXIS_HEIGHT + (row + 0.5) * ROW_HEIGHT];
}

async function ready() {
  const time = await page.waitForFunction(() => document.body?.dataset.ready && performance.now());
  return time.jsonValue();
}

// Until all is drawn, and the server has answered.
async function settle() {
  do await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  while (document.getElementById('chart').ariaBusy === 'true');
}

const actions = {
  async open(path, options) {
    await page?.close();
    ({ page, faults } = await open(browser, path, options));
    return ready();
  },
  async reload() {
    await page.reload();
    return ready();
  },
  // Back for -1, and forward for 1.
  go: (steps) =>
    page.evaluate(
      (by) =>
        new Promise((arrived) => {
          addEventListener('popstate', () => arrived(), { once: true });
          history.go(by);
        }),
      steps,
    ),
  // The address follows the view after a short timer, and timers fire in order.
  hash: () =>
    page.evaluate(() => new Promise((done) => setTimeout(() => done(location.hash.slice(1)), 200))),
  screenshot: async (path) => void (await page.screenshot({ path })),
  click: (selector) => page.locator(selector).first().click(),
  type: (text) => page.keyboard.type(text),
  async press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  },
  // A place in the chart is a row and a share of the width.
  hover: async (row, share) => page.mouse.move(...(await point(row, share))),
  clickAt: async (row, share) => page.mouse.click(...(await point(row, share))),
  async shiftClickAt(row, share) {
    await page.keyboard.down('Shift');
    await actions.clickAt(row, share);
    await page.keyboard.up('Shift');
  },
  async drag(row, from, to) {
    await actions.hover(row, from);
    await page.mouse.down();
    await actions.hover(row, to);
    await page.mouse.up();
  },
  async wheel(pixels) {
    await page.keyboard.down('Control');
    await page.mouse.wheel(0, pixels);
    await page.keyboard.up('Control');
  },
  texts: (selector) => page.locator(selector).filter({ visible: true }).allTextContents(),
  evaluate: (expression) => page.evaluate(expression),
  async colourAt(row, share) {
    const y = Math.round(AXIS_HEIGHT + row * ROW_HEIGHT + 2);
    return page.locator('#canvas').evaluate(
      (canvas, at) => {
        const copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(canvas, -Math.round(canvas.width * at.share), -at.y);
        return [...copy.getImageData(0, 0, 1, 1).data];
      },
      { share, y },
    );
  },
  // What the page's process has used since it started.
  async cpuSeconds() {
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable');
    const { metrics } = await session.send('Performance.getMetrics');
    return metrics.find(({ name }) => name === 'ProcessTime').value;
  },
};

try {
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, ...values] = JSON.parse(line);
    let result = null;
    try {
      result = (await actions[name](...values)) ?? null;
      await page.evaluate(settle);
    } catch (error) {
      (faults ??= []).push(error.message);
    }
    console.log(JSON.stringify({ result, faults }));
  }
} finally {
  await browser.close();
}
