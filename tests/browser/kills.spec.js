import { card, column, expect, expectAmount, pixelsOf, rows, test } from './harness.js';
import { kill, report } from './objects.js';

test('the list is the API\'s, newest first, and each kill has its flight recorder', async ({ page, demo }) => {
  await demo.open('/kills');
  let kills;
  await expect(async () => {
    kills = (await demo.items('ooms')).reverse().slice(0, 25);
    expect(await column(page, 'kills', 'Victim')).toEqual(kills.map((it) => `${it.namespace}/${it.pod}`));
  }).toPass();
  await expect(page.locator('.spark')).toHaveCount(kills.filter((it) => it.memory.length).length);

  const chosen = kills.find((it) => it.container === 'checkout');
  await page.locator(`a[href*="${chosen.id}"]`).first().click();
  await page.reload();
  await expect(card(page, 'What happened')).toContainText(`${chosen.process}, pid ${chosen.pid}`);
  await expect(card(page, 'What happened')).toContainText('Hit its 2Gi limit');
  const plot = page.locator('allot-plot'), chart = await plot.evaluate((it) => it.chart);
  expect(chart.lines.map((line) => line.values))
    .toEqual([chosen.memory.map((sample) => sample.used), Array(60).fill(chosen.limit)]);
  await expect.poll(() => pixelsOf(plot.locator('canvas'), 'used')).toBeGreaterThan(1000);
  const largest = await rows(page, 'largest');
  chosen.largest.forEach((it, i) => expectAmount(largest[i]['Memory used'], 'memory', it.used));

  await page.getByRole('link', { name: 'See the node just before' }).click();
  await expect(page).toHaveTitle(`${chosen.node} · past · Allot`);
});

test('a new kill appears by itself', async ({ page, serve }) => {
  const server = await serve([]);
  // With the clock stopped nothing comes due for a refresh, so only the stream can bring it.
  await page.clock.setFixedTime(Date.now());
  await server.open('/kills');
  await expect(page.getByText('Nothing has been killed.')).toBeVisible();
  await server.report(report('db1', { kills: [kill('postgres')] }));
  await expect.poll(() => column(page, 'kills', 'Process')).toEqual(['postgres']);
  await server.report(report('db1', { kills: [kill('cron', { scope: 'node' })] }));
  await expect.poll(() => column(page, 'kills', 'Cause')).toEqual(['The node ran out', 'Hit its 256Mi limit']);
  await page.locator('tbody a').first().click();
  await expect(card(page, 'Flight recorder')).toContainText('There is no recording');
});
