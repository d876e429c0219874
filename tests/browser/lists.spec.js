// Paging, filters and search.
import { card, column, expect, rows, test, waitUntilLoaded } from './harness.js';
import { kill, node, pod, report } from './objects.js';

const many = (count) => Array.from({ length: count }, (_, i) => pod(`p${String(i).padStart(4, '0')}`, 'a', { cpu: 0 }));

test('a table reaches each of 2,100 pods, and a new filter begins at the first page', async ({ page, serve }) => {
  await (await serve([node('a'), ...many(2100)])).open('/nodes/a?pods.page=105');
  const pods = card(page, 'Pods on this node');
  await expect(pods).toContainText('2,081–2,100 of 2,100');
  expect((await column(page, 'pods', 'Pod')).at(-1)).toBe('shop/p2099');
  await pods.getByLabel('Name has').fill('p1');
  await page.keyboard.press('Enter');
  await expect(pods).toContainText('1–20 of 1,000');
});

test('a finished pod holds nothing, and is sorted last', async ({ page, serve }) => {
  const done = { ...pod('done', 'a', { memory: '4Gi' }), status: { phase: 'Succeeded' } };
  await (await serve([node('a'), done, pod('running', 'a')])).open('/nodes/a?pods.sort=-memory-requested');
  expect(await column(page, 'pods', 'Pod')).toEqual(['shop/running', 'shop/done']);
});

test('pods sort by state, with trouble first, and by node', async ({ page, serve }) => {
  const waiting = { name: 'main', state: { waiting: { reason: 'CrashLoopBackOff' } } };
  const crashing = { ...pod('z', 'a'), status: { phase: 'Running', containerStatuses: [waiting] } };
  await (await serve([node('a'), node('b'), pod('x', 'b'), pod('y', 'a'), crashing])).open('/search?q=shop/');
  const pods = card(page, 'Pods');
  await pods.getByRole('button', { name: 'State' }).click();
  await expect.poll(() => column(page, 'pods', 'Pod')).toEqual(['shop/z', 'shop/x', 'shop/y']);
  await pods.getByRole('button', { name: 'Node' }).click();
  await expect.poll(() => column(page, 'pods', 'Pod')).toEqual(['shop/y', 'shop/z', 'shop/x']);
});

test('findings come a page at a time, and each is reached', async ({ page, serve }) => {
  await (await serve([node('a'), ...many(60)])).open('/findings?type=missing-limits,drift&findings.page=3');
  await expect(card(page, 'Open findings')).toContainText('51–60 of 60');
  await expect(page.locator('.findings li')).toHaveCount(10);
});

test('kills go on past 500, and are filtered and grouped', async ({ page, serve }) => {
  const server = await serve([node('a')]), time = (age) => new Date(Date.now() - 1000 * age).toISOString();
  const kills = Array.from({ length: 503 }, (_, i) =>
    kill(`k${i}`, { time: time(i), namespace: i < 500 ? 'shop' : 'bank', pod: `p${i % 2}`, processes: 7 }));
  await server.report(report('a', { kills }));
  await server.open('/kills?kills.page=21');
  expect(await column(page, 'kills', 'Process')).toEqual(['k500', 'k501', 'k502']);
  await page.getByRole('button', { name: 'Victim' }).click();
  await expect.poll(async () => (await column(page, 'kills', 'Process')).slice(0, 4))
    .toEqual(['k500', 'k502', 'k501', 'k0']);
  await server.open('/kills?by=victim');
  expect(await column(page, 'victims', 'Kills')).toEqual(['250', '250', '2', '1']);
  await server.open('/kills?namespace=bank&by=victim');
  expect(await rows(page, 'victims')).toMatchObject([{ Victim: 'bank/p0', Kills: '2' }, { Kills: '1' }]);
  await page.locator('td:nth-child(3) a').first().click();
  await expect(card(page, 'What happened')).toContainText(/Processes killed\s*7/);
});

test('findings keep their filter, and show those that are accepted', async ({ page, demo }) => {
  await demo.open('/findings?type=drift');
  await expect(page.getByLabel('Type')).toHaveValue('drift');
  await demo.open('/findings?severity=warning');
  await expect(page.locator('.findings .badge.critical').first()).toBeVisible();
  await demo.open('/findings?namespace=shop&workload=cart');
  await expect(page.locator('.findings li')).toHaveCount(3);
  await demo.open('/findings');
  await page.getByRole('link', { name: /\d+ accepted/ }).click();
  await expect(card(page, 'Accepted findings')).toContainText('Batch jobs may wait.');
});

test('search takes a name as the page prints it, and the keyboard reaches the results', async ({ page, demo }) => {
  await demo.open('/');
  await page.keyboard.press('/');
  await page.keyboard.type('shop/web');
  await expect.poll(() => column(page, 'workloads', 'Workload')).toEqual(['shop/web']);
  await waitUntilLoaded(page);
  await page.keyboard.press('ArrowDown');
  await expect(page.getByRole('link', { name: 'shop/web', exact: true })).toBeFocused();
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await expect(page.locator('h1')).toHaveText('web');
});

test('a service is found by search, and has a page of its own', async ({ page, demo }) => {
  await demo.open('/search?q=nfs');
  await page.getByRole('link', { name: 'nfs-server.service' }).click();
  await expect(page.locator('h1')).toHaveText('nfs-server.service');
  await expect(page.locator('[data-plot=memory] [data-line=used]')).toContainText('Mi');
});

test('Back returns to where the page was left, and a link keeps the range', async ({ page, demo }) => {
  await demo.open('/nodes/general-1?range=6h');
  const first = page.locator('table[data-table=pods] a').first();
  await first.scrollIntoViewIfNeeded();
  const left = await page.evaluate(() => scrollY);
  expect(left).toBeGreaterThan(100);
  await first.click();
  await expect(page.getByRole('button', { name: '6h' })).toHaveAttribute('aria-pressed', 'true');
  await page.goBack();
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(left);
});

test('on a phone, a long name wraps and stays in sight', async ({ page, serve }) => {
  await page.setViewportSize({ width: 360, height: 800 });
  await (await serve([node('a'), pod('x'.repeat(200), 'a')])).open('/nodes/a');
  const name = page.locator('table[data-table=pods] td').first();
  await page.getByRole('group', { name: 'Table of pods' }).evaluate((it) => it.scrollTo(9999, 0));
  const { x, width } = await name.boundingBox();
  expect([x > 0, width < 180]).toEqual([true, true]);
  expect((await page.locator('#search').boundingBox()).width).toBeGreaterThan(300);
});
