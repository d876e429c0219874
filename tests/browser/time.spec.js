import { HOUR, column, expect, expectBars, test, waitUntilLoaded } from './harness.js';
import { viewsOf } from './views.js';

const past = new Date(Math.floor(Date.now() / HOUR - 30) * HOUR), at = past.toISOString().replace('.000', '');
const momentOf = (page) => Date.parse(new URLSearchParams(page.url().split('?')[1]).get('at'));

test('the time control goes to a local time, stays there across views, and comes back', async ({ page, demo }) => {
  await demo.open('/');
  await page.getByRole('button', { name: 'Live' }).click();
  await page.getByLabel(/^Time in Asia/).fill(new Date(+past + 5.5 * HOUR).toISOString().slice(0, 16));
  await page.getByRole('button', { name: 'Go', exact: true }).click();
  await expect(page.getByText('You are looking at the past')).toBeVisible();
  expect(momentOf(page)).toBe(+past);
  const [then] = await demo.items('cluster', { at }), [now] = await demo.items('cluster');
  expect(then.pods).toBeLessThan(now.pods);
  await expect(() => expectBars(page, then.resources)).toPass();

  await page.getByRole('link', { name: 'Placement' }).click();
  await expect(page.getByText('Every pod has a node.')).toBeVisible();
  await page.getByRole('link', { name: 'OOM kills' }).click();
  const kills = await demo.items('ooms', { until: at });
  await expect.poll(() => column(page, 'kills', 'Victim'))
    .toEqual(kills.reverse().slice(0, 25).map((it) => `shop/${it.pod}`));
  await page.getByRole('link', { name: 'Extended resources' }).click();
  await expect(page.getByText('The past can\'t be changed.')).toBeVisible();

  await page.getByRole('button', { name: 'An hour earlier' }).click();
  await expect.poll(() => momentOf(page)).toBe(past - HOUR);
  await page.getByRole('button', { name: 'Back to now' }).click();
  await expect(page.getByRole('button', { name: 'Register' })).toBeVisible();
});

test('in the past no view asks for the present', async ({ page, demo }) => {
  const asked = [];
  page.on('request', (request) => asked.push(new URL(request.url())));
  await demo.open(`/?at=${at}`);
  // A kill is the same at any moment.
  for (const view of (await viewsOf(demo)).filter((it) => !it.startsWith('/kills/'))) {
    await page.goto(`${demo.url}/#${view}${view.includes('?') ? '&' : '?'}at=${at}`);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await waitUntilLoaded(page);
    await expect(page.locator('main .notice.warning')).toHaveCount(0);
  }
  const data = asked.filter((url) => url.pathname.startsWith('/api/') && !/whoami|example/.test(url.href));
  expect(new Set(data.map((url) => url.pathname)).size).toBeGreaterThan(14);
  expect(data.filter((url) => ![...url.searchParams.values()].includes(at)).map(String)).toEqual([]);
});

test('a click on a plot goes to that moment', async ({ page, demo }) => {
  await demo.open('/nodes/general-1?range=24h');
  await page.locator('.u-over').first().click();
  await expect(page.getByText('You are looking at the past')).toBeVisible();
  expect((Date.now() - momentOf(page)) / HOUR).toBeCloseTo(12, 0);
});

test('a moment that is not on record, or is none, is explained', async ({ page, demo, tolerated }) => {
  tolerated.push(/status of 404/);
  await demo.open('/?at=2001-01-01T00:00:00Z');
  await expect(page.locator('main .notice.warning')).toContainText('nothing is recorded for 1 Jan 2001, 05:30:00');
  await demo.open('/?at=yesterday');
  await expect(page.getByText('“yesterday” is no past time')).toBeVisible();
});
