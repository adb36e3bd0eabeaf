// Opens a local page in headless Chromium or Firefox.

import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import playwright from 'playwright-core';

// Playwright quiets Chromium. Firefox is to look up no name, and to fetch nothing of its own.
const OFFLINE = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.normandy.enabled': false,
  'browser.region.network.url': '',
  'browser.safebrowsing.update.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'dom.push.connection.enabled': false,
  'extensions.update.enabled': false,
  'extensions.getAddons.cache.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'services.settings.server': 'data:,',
};

const onPath = (name) =>
  execFileSync('sh', ['-c', `command -v ${name}`])
    .toString()
    .trim();

export function launch(name = 'chromium') {
  if (name === 'firefox')
    // Playwright's `firefox` needs a patched build. This drives an ordinary one, by WebDriver BiDi.
    return playwright._bidiFirefox.launch({
      executablePath: process.env.FTRACE_FIREFOX ?? onPath('firefox-esr'),
      firefoxUserPrefs: OFFLINE,
      env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
    });
  return playwright.chromium.launch({
    executablePath: process.env.FTRACE_CHROMIUM ?? onPath('chromium'),
    args: ['--disable-gpu', '--disable-quic'],
  });
}

// `faults` gathers console errors, exceptions, dialogs, and requests for anything but the page and
// what its own server has. `place` is a path, perhaps with a hash, or the address of a server.
export async function open(browser, place, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  page.setDefaultTimeout(60000);
  const [path, hash] = place.split('#');
  const address = path.startsWith('http://127.0.0.1:') ? path : pathToFileURL(path).href;
  const faults = [];
  page.on(
    'console',
    (line) => ['error', 'warning'].includes(line.type()) && faults.push(line.text()),
  );
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on('request', (request) => {
    const url = request.url();
    if (!url.startsWith(address) && !url.startsWith('data:')) faults.push(url);
  });
  await page.goto(hash ? `${address}#${hash}` : address);
  return { page, faults };
}
