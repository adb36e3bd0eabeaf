// Usage: read_speedscope.js FILE
// Checks the file against speedscope's schema, opens it in speedscope's page, and prints the rows of
// its Sandwich table for the first thread.

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import Ajv from 'ajv';
import { launch, open } from '../view/browser.js';

const release = fileURLToPath(
  new URL('../../node_modules/speedscope/dist/release', import.meta.url),
);
const buffer = readFileSync(process.argv[2]);
const validate = new Ajv().compile(JSON.parse(readFileSync(`${release}/file-format-schema.json`)));
if (!validate(JSON.parse(buffer))) throw new Error(JSON.stringify(validate.errors));

const browser = await launch();
try {
  const { page } = await open(browser, `${release}/index.html`);
  const name = `${basename(process.argv[2])}.speedscope.json`;
  await page.locator('#file').setInputFiles({ name, mimeType: 'application/json', buffer });
  await page.getByText('Sandwich').click();
  await page.locator('tr td:visible').first().waitFor();
  const rows = await page
    .locator('tr:has(td):visible')
    .evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
  console.log(JSON.stringify({ title: await page.title(), rows }));
} finally {
  await browser.close();
}
