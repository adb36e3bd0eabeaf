// Opens a local page in headless Chromium.

import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export function launch() {
  const onPath = () => execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  return chromium.launch({
    executablePath: process.env.FTRACE_CHROMIUM ?? onPath(),
    args: ['--disable-gpu', '--disable-quic'],
  });
}

// `faults` gathers console errors, exceptions, dialogs, and requests for anything but the page.
export async function open(browser, path, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  page.setDefaultTimeout(60000);
  const address = pathToFileURL(path).href;
  const faults = [];
  page.on(
    'console',
    (line) => ['error', 'warning'].includes(line.type()) && faults.push(line.text()),
  );
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on('request', (request) => request.url() !== address && faults.push(request.url()));
  await page.goto(address);
  return { page, faults };
}
