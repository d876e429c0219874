// What the page says of a state is what the state is.
import { HOUR, card, column, expect, test } from './harness.js';
import { cgroupOf, deployment, kill, node, own, pod, report } from './objects.js';

const replica = (name, nodeName) => pod(name, nodeName, undefined,
  { uid: name, labels: { app: 'web' }, ownerReferences: [{ kind: 'StatefulSet', name: 'web', controller: true }] });

/** Changes the answers of a route on their way to the page. */
const amendAnswers = (page, route, amend) => page.route(`**/api/v1/${route}*`, async (request) =>
  request.fulfill({ json: amend(await (await request.fetch()).json()) }));

test('a pod that can\'t start shows why', async ({ page, serve }) => {
  const waiting = (reason, phase) => ({ ...pod(reason.toLowerCase(), 'a'),
    status: { phase, containerStatuses: [{ name: 'app', state: { waiting: { reason } } }] } });
  const server = await serve([node('a'), waiting('CrashLoopBackOff', 'Running'),
    waiting('ImagePullBackOff', 'Pending')]);
  for (const reason of ['CrashLoopBackOff', 'ImagePullBackOff']) {
    await server.open(`/namespaces/shop/pods/${reason.toLowerCase()}`);
    await expect(page.locator('.heading .badge.critical')).toHaveText(reason);
  }
});

test('pods that aren\'t measured are not in the share of the request', async ({ page, serve }) => {
  const server = await serve([node('a'), replica('web-0', 'a'), replica('web-1'), replica('web-2')]);
  await server.report(report('a', { cgroups: [cgroupOf('web-0')] }));
  await server.open('/namespaces/shop/workloads/StatefulSet/web');
  await expect(card(page, 'CPU')).toContainText('Uses 87% of its request');
});

test('a policy shows its ratio and its gated pods', async ({ page, serve }) => {
  const gated = replica('web-0');
  gated.spec.schedulingGates = [{ name: 'allot.dev/placement' }];
  const server = await serve([node('a'), gated,
    own('ResourcePolicy', 'web', { selector: { app: 'web' }, subsets: [{ name: 'half', maxReplicasRatio: 0.5 }] })]);
  await server.open('/policies');
  expect(await column(page, 'subsets of shop/web', 'Pods')).toEqual(['0 of at most 50% of the replicas']);
  await expect(card(page, 'Policy shop/web')).toContainText('1 pod held by Allot\'s gate');
  await server.open('/namespaces/shop/pods/web-0');
  await expect(card(page, 'Why it is Pending').locator('.notice').first()).toContainText('own gate holds it');
});

test('skipped firings are shown, and a frequent schedule blanks nothing', async ({ page, serve }) => {
  const schedule = (name, when, more) => [deployment(name, 1), own('CronHorizontalPodAutoscaler', name, {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
    jobs: [{ name: 'j', schedule: when, targetSize: 1 }], ...more,
  })];
  const server = await serve([node('a'), ...schedule('paused', '0 0 7 * * *', { suspend: true }),
    ...schedule('frequent', '@every 10s')]);
  await server.open('/schedules');
  await expect(page.locator('[data-schedule="shop/paused"] .mark').first()).toHaveAccessibleName(/Skipped/);
  await expect(page.locator('.heading')).toContainText('Can\'t tell');
  await expect(page.locator('.unknowns')).not.toContainText(/\dZ/);
  const boxes = await page.locator('[data-schedule="shop/frequent"] .mark')
    .evaluateAll((marks) => marks.map((it) => it.getBoundingClientRect().toJSON()));
  expect(boxes.length).toBeGreaterThan(10);
  expect(boxes.filter((a) => boxes.some((b) => a !== b && a.top === b.top && a.left <= b.left && b.left < a.right)))
    .toEqual([]);
});

test('a silent agent leaves its last cgroups, and the requests go on', async ({ page, serve, demo }) => {
  const server = await serve([]), time = new Date(Date.now() - HOUR).toISOString();
  const cgroups = [{ path: '/system.slice', kind: 'other' }, { path: '/system.slice/a.service', kind: 'service' }];
  await server.report(report('host', { time, intervalSeconds: 10, cgroups }));
  await server.open('/nodes/host');
  await expect(card(page, 'Cgroups')).toContainText('Stale');
  expect(await column(page, 'cgroups', 'Path')).toEqual(['/system.slice', 'a.service']);
  await demo.open('/nodes/spot-6?range=1h');
  await expect(page.locator('[data-plot=cpu] [data-line=requested] strong')).toHaveText(/\d/);
  await expect(page.locator('[data-plot=cpu] [data-line=used] strong')).toHaveText('–');
});

test('a click on a kill\'s line goes to a moment that includes the kill', async ({ page, serve, tolerated }) => {
  tolerated.push(/status of 404/);
  const server = await serve([node('a')]), killed = Date.now() - 6 * HOUR;
  const time = new Date(killed).toISOString();
  await server.report(report('a', { time, kills: [kill('k', { time })] }));
  await server.open('/nodes/a?range=24h');
  const plot = page.locator('[data-plot=memory] .u-over'), { width } = await plot.boundingBox();
  await plot.click({ position: { x: 0.75 * width, y: 50 } });
  await expect(page).toHaveURL(/at=/);
  expect(Date.parse(new URLSearchParams(page.url().split('?')[1]).get('at')) - killed).toBeGreaterThan(0);
});

test('an age is taken for a moment, by the aggregator\'s clock', async ({ page, demo }) => {
  await page.clock.setSystemTime(Date.now() + 72 * HOUR);
  await demo.open('/nodes/general-1?at=12h');
  await expect(page).toHaveURL(/at=\d{4}-/);
  const moment = Date.parse(new URLSearchParams(page.url().split('?')[1]).get('at'));
  expect(Math.abs(Date.now() - 12 * HOUR - moment)).toBeLessThan(HOUR / 10);
  await demo.open('/nodes/general-1?range=1h');
  const { until } = await page.locator('allot-plot').first().evaluate((it) => ({ until: it.chart.until }));
  expect(Math.abs(Date.now() - until)).toBeLessThan(HOUR / 10);
});

test('while the API server is away, a banner says so, and Sign out stays', async ({ page, serve, tolerated }) => {
  tolerated.push(/status of (401|503)/);
  const server = await serve([node('a')], { tokens: ['reader guest reader-0123456789'] });
  await amendAnswers(page, 'cluster', (it) => (it.error
    ? it
    : { ...it, notices: [{ code: 'out-of-date', object: null, text: 'the API server is away' }] }));
  await server.open('/');
  await page.getByLabel('Token').fill('reader-0123456789');
  await page.keyboard.press('Enter');
  await expect(page.locator('.notices')).toContainText('the API server is away');
  await expect(page.locator('.clock')).toContainText('Stale');
  await page.route('**/whoami', (it) => it.fulfill({ status: 503, json: { error: { message: 'no reviews' } } }));
  await page.reload();
  await expect(page.getByRole('button', { name: 'Sign out' })).toBeVisible();
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});

test('a finger reads a plot', async ({ page, demo }) => {
  await demo.open('/nodes/general-1');
  const plot = page.locator('[data-plot=cpu]'), time = plot.locator('.corner');
  const last = await time.innerText(), { x, y } = await plot.locator('.u-over').boundingBox();
  await plot.locator('.u-over')
    .dispatchEvent('pointerdown', { pointerType: 'touch', clientX: x + 30, clientY: y + 30 });
  await expect(time).not.toHaveText(last);
});
