// Cost, right-sizing, and the first screen's summary.
import { readFileSync } from 'node:fs';
import { card, column, expect, pixelsOf, rows, test } from './harness.js';
import { node, own, pod } from './objects.js';

const figureIn = (text) => Number(text.replace(/[^\d.-]/g, ''));

test('the first screen says what needs attention', async ({ page, demo }) => {
  await demo.open('/');
  const item = (name) => page.locator(`[data-attention="${name}"]`);
  const stuck = (await demo.items('why')).reduce((count, it) => count + it.count, 0);
  await expect(item('Stuck')).toContainText(`${stuck} pods`);
  await expect(item('Killed')).toContainText(/\d+ kills in 24\sh/);
  await expect(item('Running out')).toContainText('memory limit');
  await expect(item('Could be saved')).toContainText('USD a month');
  await expect(item('Could be saved')).toBeInViewport();
  await item('Slowed').click();
  await expect(card(page, 'Open findings')).toContainText('cpu-throttling');
});

test('cost adds up over time and over its takers, with idle', async ({ page, demo }) => {
  await demo.open('/cost?period=24h');
  await expect(page.locator('.columns > div')).toHaveCount(8);
  const total = figureIn(await card(page, 'Over time').locator('.card-head strong').innerText());
  const add = (texts) => texts.reduce((all, text) => all + figureIn(text), 0);
  await expect.poll(async () => add(await page.locator('.columns strong').allInnerTexts())).toBeCloseTo(total, -1);
  expect(add(await column(page, 'cost', 'Cost'))).toBeCloseTo(total, 0);
  expect(await column(page, 'cost', 'Name')).toEqual(expect.arrayContaining(['(idle)', 'shop']));
  await page.getByLabel('Or by the label').fill('app');
  await page.keyboard.press('Enter');
  await expect.poll(() => column(page, 'cost', 'Name')).toContain('postgres');
});

test('a name in the CSV is no formula', async ({ page, serve }) => {
  const server = await serve([node('a'), pod('p', 'a', { cpu: 1 }, { labels: { team: '=1+1,"x"' } }),
    own('PriceList', 'p', { currency: 'EUR', nodes: [{ matchLabels: {}, perHour: '1' }] })]);
  await expect(async () => {
    await server.open('/cost?label=team');
    expect(await column(page, 'cost', 'Name')).toContain('=1+1,"x"');
  }).toPass();
  const [download] = await Promise.all([page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download CSV' }).click()]);
  expect(readFileSync(await download.path(), 'utf8')).toMatch(/^name,currency,cost[^]*\r\n"'=1\+1,""x""",EUR,/);
});

test('right-sizing puts the largest saving first, and draws a proposal over its history', async ({ page, demo }) => {
  await demo.open('/sizing');
  const savings = (await column(page, 'sizing', 'Saves a month')).map(figureIn);
  expect(savings[0]).toBe(Math.max(...savings));
  expect(savings[0]).toBeGreaterThan(0);
  await demo.open('/sizing?proposal=data/Deployment/reports/reports');
  await expect.poll(() => pixelsOf(page.locator('[data-plot=cpu] canvas'), 'proposed')).toBeGreaterThan(100);
  const { workloads: [{ patch }] } = await demo.call('recommendations', { workload: 'reports' });
  await expect(page.locator('.copyable pre').first())
    .toHaveText(`kubectl patch deployment reports --namespace=data '--patch=${JSON.stringify(patch)}'`);
});

test('the actions taken are listed newest first, with their evidence', async ({ page, demo }) => {
  await demo.open('/sizing?namespace=shop');
  expect(await rows(page, 'resizes')).toMatchObject([
    { Action: 'undo', Evidence: expect.stringContaining('throttled in 41%') },
    { Action: 'resize', Change: expect.stringMatching(/proxy.*100m.*50m/) }]);
});

test('a slowdown is plotted, with its cause beside it', async ({ page, demo }) => {
  await demo.open('/namespaces/monitoring/pods/metrics-0?range=1h');
  await expect.poll(() => pixelsOf(page.locator('[data-plot=stalls] canvas'), 'used')).toBeGreaterThan(100);
  expect(await rows(page, 'causes')).toMatchObject([{ Cause: 'Neighbours' }]);
  const [{ neighbours }] = await demo.items('slow', { pod: 'monitoring/metrics-0' });
  expect(`Pod/${(await column(page, 'neighbours', 'Neighbour'))[0]}`).toBe(neighbours[0].name);
});
