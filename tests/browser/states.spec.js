// Empty, loading, stale, signed out and down.
import { card, expect, test } from './harness.js';
import { node, pod, report } from './objects.js';

test('an empty aggregator says so in each view, until a host reports', async ({ page, serve }) => {
  const server = await serve([]);
  await server.open('/');
  await expect(page.getByRole('banner')).not.toContainText('Example');
  for (const [view, words] of Object.entries({
    Workloads: 'There are no pods', Findings: 'Nothing needs attention', 'OOM kills': 'Nothing has been killed',
    Placement: 'Every pod has a node', Policies: 'There is none', Schedules: 'Nothing fires in the coming week',
    'Extended resources': 'None is registered', Cluster: 'No nodes yet',
  })) {
    await page.getByRole('link', { name: view, exact: true }).click();
    await expect(page.getByRole('main')).toContainText(words);
  }
  await server.report(report('db1'));
  await expect(page.locator('.tile')).toHaveText(/db1\s+25%/);
});

test('an address that leads nowhere says so', async ({ page, serve }) => {
  const server = await serve([node('a')]);
  for (const [address, words] of Object.entries({
    '/nonsense': 'Nothing is at this address', '/nodes/%E0%A4%A': 'There is no node of this name',
    '/namespaces/x': 'It has no pods', '/namespaces/x/pods/y': 'There is no pod of this name',
    '/kills/x/y': 'No such kill', '/?nodes.page=-9&nodes.sort=x&figure=x&range=x&resource=constructor': 'Node map',
  })) {
    await server.open(address);
    await expect(page.getByRole('main')).toContainText(words);
  }
});

test('a hung aggregator shows as loading, and then its figures as stale', async ({ page, serve }) => {
  const server = await serve([node('a')]);
  await page.clock.install();
  await server.open('/');
  process.kill(server.pid, 'SIGSTOP');
  try {
    await page.getByRole('button', { name: '7d' }).click();
    await expect(card(page, 'History')).toContainText('Loading…');
    await expect(async () => {
      await page.clock.fastForward(6000);
      await expect(page.locator('.notices'))
        .toContainText(/slow to answer. What you see is from \d\d:/, { timeout: 700 });
    }).toPass();
    await expect(page.getByRole('button', { name: 'Stale' })).toBeVisible();
  } finally {
    process.kill(server.pid, 'SIGCONT');
  }
  await expect(page.getByRole('button', { name: 'Live' })).toBeVisible();
  await expect(card(page, 'History')).not.toContainText('Loading…');
});

test('a silent agent\'s node is stale, and its use unknown', async ({ page, demo }) => {
  await demo.open('/nodes/spot-6');
  await expect(page.getByText('This node is stale: its agent last reported at')).toBeVisible();
  await expect(card(page, 'CPU').locator('[data-figure=used] strong')).toHaveText('–');
});

test('with the aggregator down the figures stay, and the page recovers alone', async ({ page, serve, tolerated }) => {
  tolerated.push(/ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE/);
  const server = await serve([node('a')]);
  await server.open('/');
  await server.stop();
  await expect(page.locator('.notices')).toContainText(/can't be reached.*What you see is from \d\d:/);
  await expect(page.getByRole('button', { name: 'Offline' })).toBeVisible();
  await expect(page.locator('.tile')).toHaveText(/a\s+0%/);
  await page.getByRole('link', { name: 'Schedules' }).click();
  await expect(page.getByText('Not loaded: the aggregator is not answering.').first()).toBeVisible();
  await page.goBack();

  await serve([node('a'), pod('new', 'a')], { listen: new URL(server.url).host });
  await expect(page.locator('.tile')).toHaveText(/a\s+25%/);
  await expect(page.getByRole('button', { name: 'Live' })).toBeVisible();
});

test('signed out, the page shows nothing until it has a good token', async ({ page, serve, tolerated }) => {
  tolerated.push(/status of 401/, /ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE/);
  const server = await serve([node('a')], { tokens: ['reader guest reader-0123456789'] });
  await server.open('/nodes/a');
  await expect(page.getByText('You are signed out')).toBeVisible();
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await expect(page.getByText('That token was refused')).toBeVisible();
  await page.getByLabel('Token').fill(' reader-0123456789 ');
  await page.keyboard.press('Enter');
  await expect(card(page, 'CPU')).toBeVisible();
  await page.reload();
  await expect(card(page, 'CPU')).toBeVisible();
  expect(page.url()).not.toContain('reader');

  await server.stop();
  await serve([node('a')], { tokens: ['reader guest another-0123456789'], listen: new URL(server.url).host });
  await expect(page.getByText('That token was refused')).toBeVisible();
  await expect(card(page, 'CPU')).toHaveCount(0);
});
