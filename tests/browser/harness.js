// Fixtures, and ways to read the page as a person does.
import { mkdirSync, writeFileSync } from 'node:fs';
import { test as base, expect } from '@playwright/test';
import { startAggregator } from '../../examples/demo/aggregator.js';

export { expect };
export const MI = 2 ** 20, GI = 2 ** 30, HOUR = 3_600_000;

export const waitUntilLoaded = (page) => expect(page.locator('main')).toHaveAttribute('aria-busy', 'false');

/** An aggregator, as a test's own client and its page reach it. */
function reach(url, page, token) {
  const call = async (route, query = {}, options = {}) => {
    const response = await fetch(`${url}/api/v1/${route}?${new URLSearchParams(query)}`,
      { ...options, headers: token ? { authorization: `Bearer ${token}` } : {} });
    const answer = await response.json();
    expect(answer.error).toBeUndefined();
    return answer;
  };
  return {
    url,
    call,
    items: async (...request) => (await call(...request)).items,
    report: (report) => call('reports', {}, { method: 'POST', body: JSON.stringify(report) }),
    async open(address) {
      await page.goto('about:blank');
      await page.goto(`${url}/#${address}`);
      await waitUntilLoaded(page);
    },
  };
}

export const test = base.extend({
  /** Fails a test whose page logs an error or leaves its origin. Push a pattern for one that the test brings on. */
  tolerated: [async ({ page }, use) => {
    const tolerated = [], complaints = [];
    page.on('console', (message) => ['error', 'warning'].includes(message.type())
      && complaints.push(`${message.text()} ${message.location().url}`));
    page.on('pageerror', (error) => complaints.push(error.stack));
    page.on('request', (request) => request.url().startsWith('http://127.0.0.1:') || complaints.push(request.url()));
    await use(tolerated);
    expect(complaints.filter((text) => !tolerated.some((pattern) => pattern.test(text)))).toEqual([]);
  }, { auto: true }],

  demo: ({ page }, use) => use(reach(process.env.DEMO_URL, page)),

  /** Starts an aggregator of the test's own. `tokens` are lines of a --tokens file; the first is the test's. */
  serve: async ({ page }, use, info) => {
    const started = [], folder = info.outputDir;
    mkdirSync(folder, { recursive: true });
    await use(async (items, { tokens, listen = '127.0.0.1:0' } = {}) => {
      writeFileSync(`${folder}/objects.json`, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
      if (tokens) writeFileSync(`${folder}/tokens`, tokens.join('\n'));
      const aggregator = await startAggregator(['--listen', listen, '--db', `${folder}/allot.db`,
        ...items.length ? ['-f', `${folder}/objects.json`] : ['--no-cluster'],
        ...tokens ? ['--tokens', `${folder}/tokens`] : []]);
      started.push(aggregator);
      return { ...aggregator, ...reach(aggregator.url, page, tokens?.[0].split(' ')[2]) };
    });
    await page.close();
    await Promise.all(started.map((aggregator) => aggregator.stop()));
  },
});

export const card = (page, name) => page.getByRole('region', { name, exact: true });

/** A table's rows, each as its cells' text by their column's title. */
export const rows = (page, id) => page.locator(`table[data-table="${id}"]`).evaluate((table) => {
  const texts = (row) => [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, ' ').trim());
  const [titles, ...body] = [...table.rows].map(texts);
  return body.map((cells) => Object.fromEntries(cells.map((text, i) => [titles[i], text])));
});

export const column = async (page, id, title) => (await rows(page, id)).map((row) => row[title]);

/** The first amount in `text` is `value`, to three digits. It is read as Kubernetes would read it. */
export function expectAmount(text, resource, value) {
  if (value == null) return expect(text).toMatch(/^(–|none)/);
  const [, digits, suffix] = text.replaceAll(',', '').match(/(-?[\d.]+)(m|[KMGTPE]i)?/);
  const unit = suffix === 'm' ? 0.001 : suffix ? 1024 ** (1 + 'KMGTPE'.indexOf(suffix[0])) : 1;
  const shown = digits * unit * (resource === 'cpu' ? 1000 : 1);
  return expect(Math.abs(shown - value), `"${text}" for ${value} of ${resource}`)
    .toBeLessThanOrEqual(0.0051 * Math.abs(value));
}

/** The bars' figures and lengths are those of `resources`. */
export async function expectBars(page, resources) {
  const shown = await page.locator('[data-resource] [data-figure]').evaluateAll((all) => all.map((bar) => ({
    resource: bar.closest('[data-resource]').dataset.resource,
    figure: bar.dataset.figure,
    text: bar.querySelector('strong').textContent,
    length: bar.querySelector('i')?.getBoundingClientRect().width
      / bar.querySelector('.track')?.getBoundingClientRect().width,
  })));
  expect(shown.map((bar) => `${bar.resource} ${bar.figure}`))
    .toEqual(expect.arrayContaining(['cpu limits', 'cpu used', 'memory limits', 'memory used']));
  for (const { resource, figure, text, length } of shown) {
    const { capacity, allocatable, requested, limits, used } = resources[resource], supply = allocatable ?? capacity;
    expectAmount(text, resource, figure === 'allocatable' ? supply : resources[resource][figure]);
    const scale = Math.max(supply ?? 1, requested, limits, used);
    if (figure !== 'allocatable') expect(length).toBeCloseTo(resources[resource][figure] / scale, 2);
  }
}

/** A row's CPU and memory columns are those of `resources`. */
export function expectFigures(row, resources) {
  const titles = Object.keys(row).filter((title) => /^(CPU|Memory) /.test(title));
  expect(titles.length).toBeGreaterThan(3);
  for (const title of titles) {
    const [resource, figure] = title.toLowerCase().split(' ');
    expectAmount(row[title], resource, resources[resource][figure]);
  }
}

/** How many of a canvas's pixels have the colour that the style sheet calls `name`. */
export const pixelsOf = (canvas, name) => canvas.evaluate((element, variable) => {
  const wanted = getComputedStyle(element).getPropertyValue(`--${variable}`).match(/\w\w/g)
    .map((hex) => parseInt(hex, 16));
  const copy = new OffscreenCanvas(element.width, element.height).getContext('2d');
  copy.drawImage(element, 0, 0);
  const { data } = copy.getImageData(0, 0, element.width, element.height);
  let count = 0;
  for (let i = 0; i < data.length; i += 4) {
    count += data[i + 3] > 100 && wanted.every((it, j) => Math.abs(it - data[i + j]) < 6);
  }
  return count;
}, name);
