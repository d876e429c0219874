import { card, column, expect, expectAmount, expectBars, expectFigures, rows, test } from './harness.js';

const tiles = (within) => within.locator('.tile').evaluateAll((all) =>
  Object.fromEntries(all.map((tile) => ['.name', 'strong'].map((part) => tile.querySelector(part).textContent))));
const clusterNodes = async (demo, query) => (await demo.items('nodes', query)).filter((it) => it.kind === 'node');

test('the totals and the table of nodes are the API\'s, and the demo says what it is', async ({ page, demo }) => {
  await demo.open('/');
  await expect(page.getByRole('banner')).toContainText('Example cluster');
  await expect(async () => {
    const [total] = await demo.items('cluster'), nodes = await clusterNodes(demo), shown = await rows(page, 'nodes');
    await expectBars(page, total.resources);
    expect(shown.map((row) => row.Node)).toEqual(nodes.map((node) => node.name));
    shown.forEach((row, i) => expectFigures(row, nodes[i].resources));
    expect(await page.locator('.heading').innerText()).toContain(`${total.nodes} nodes · ${total.pods} pods`);
  }).toPass();
  await expect(page.locator('[data-resource]')).toHaveCount(4);
  await expect(page.getByRole('row', { name: /spot-6/ })).toContainText('Stale');
  await expect(page.getByRole('row', { name: /general-8/ })).toContainText('Cordoned');
  expect(await column(page, 'hosts', 'Host')).toEqual(['backup-1']);
});

test('the map shows any figure, and groups by label or domain', async ({ page, demo }) => {
  await demo.open('/');
  await page.getByLabel('Show', { exact: true }).selectOption('Memory');
  for (const figure of ['Allocatable', 'Requested', 'Limits', 'Used']) {
    await card(page, 'Node map').getByRole('button', { name: figure }).click();
    await expect(async () => {
      const shown = await tiles(page);
      for (const { name, resources: { memory } } of await clusterNodes(demo)) {
        const all = memory.allocatable ?? memory.capacity, part = memory[figure.toLowerCase()];
        if (figure === 'Allocatable') expectAmount(shown[name], 'memory', all);
        else expect(shown[name]).toBe(part === null ? '–' : `${Math.round(100 * part / all)}%`);
      }
    }).toPass();
  }

  const label = 'topology.kubernetes.io/zone';
  const group = (name) => page.locator('.group', { hasText: new RegExp(`^\\s*${name} `) });
  await page.getByLabel('Group by').selectOption(label);
  for (const { name, nodes } of await clusterNodes(demo, { groupBy: label })) {
    await expect(group(name ?? 'Without the label').locator('.tile')).toHaveCount(nodes);
  }
  await page.getByLabel('Group by').selectOption('Scheduler domain');
  await page.reload();
  const [domain] = await demo.items('domains');
  await expect(group(domain.name).locator('.name')).toHaveText(domain.nodes);
  await expect(page.getByLabel('Show', { exact: true })).toHaveValue('memory');
  await expect(page.getByRole('button', { name: 'Used', exact: true })).toHaveAttribute('aria-pressed', 'true');
});

test('the table sorts either way with the unknown last, and its address keeps the order', async ({ page, demo }) => {
  await demo.open('/');
  const shares = async () => (await column(page, 'nodes', 'CPU used')).map((text) => text.match(/(\d+)%/)?.[1]);
  for (const [order, sign] of [['descending', -1], ['ascending', 1]]) {
    await card(page, 'Nodes').getByRole('button', { name: 'CPU used' }).click();
    await page.reload();
    await expect(card(page, 'Nodes').getByRole('columnheader', { name: 'CPU used' }))
      .toHaveAttribute('aria-sort', order);
    const shown = await shares();
    expect(shown.pop()).toBeUndefined();
    expect(shown).toEqual([...shown].sort((a, b) => sign * (a - b)));
    expect(shown[0]).not.toBe(shown.at(-1));
  }
});

test('findings come worst first, can be filtered, and lead to their object', async ({ page, demo }) => {
  await demo.open('/');
  await expect(card(page, 'Open findings').locator('li').first()).toContainText(/Critical.*CrashLoopBackOff/s);
  await page.getByRole('link', { name: /^All \d+/ }).click();
  await expect(async () => {
    const findings = (await demo.items('findings')).slice(0, 25);
    const shown = await page.locator('.findings .message:not(.muted)').allTextContents();
    // Times are shown in the browser's zone.
    expect(shown.map((text) => text.replace(/\d+ \w+ \d{4}, \S+ GMT\+5:30/, 'TIME')))
      .toEqual(findings.map((it) => it.message.replace(/\d{4}-\d\d-\d\d.[\d:.]+(Z| UTC)/, 'TIME')));
    expect(new Set(await page.locator('.findings .badge').allInnerTexts()))
      .toEqual(new Set(['Critical', 'Warning', 'Info']));
  }).toPass();
  await page.getByLabel('Type').selectOption('cpu-throttling');
  const throttled = await demo.items('findings', { type: 'cpu-throttling' });
  await expect(page.locator('.findings li')).toHaveCount(throttled.length);
  await page.locator('.findings a').first().click();
  await expect(page.locator('h1')).toHaveText(throttled[0].object.split('/').at(-1));
  await expect(card(page, 'Findings').locator('li')).toHaveCount(1);
});

test('policies and domains have the API\'s figures', async ({ page, demo }) => {
  await demo.open('/policies');
  await expect(async () => {
    const [policy] = await demo.items('resourcepolicies'), [domain] = await demo.items('domains');
    const subsets = await rows(page, 'subsets of shop/web');
    expect(subsets.map((row) => row.Pods)).toEqual(policy.subsets.map((it) => `${it.pods} of ${it.maxReplicas}`));
    subsets.forEach((row, i) => expectFigures(row, policy.subsets[i].resources));
    expectFigures((await rows(page, 'domains'))[0], domain.resources);
  }).toPass();
});

test('search finds by part of a name or by label', async ({ page, demo }) => {
  await demo.open('/schedules');
  await page.keyboard.press('/');
  await page.keyboard.type('CheckOut');
  const pods = await demo.items('pods', { workload: 'checkout' });
  await expect.poll(() => column(page, 'pods', 'Pod'))
    .toEqual(expect.arrayContaining(pods.map((it) => `shop/${it.name}`)));
  await expect.poll(() => column(page, 'workloads', 'Workload')).toEqual(['shop/checkout']);
  await expect(page.locator('#search')).toBeFocused();
  await page.locator('#search').fill('pool=gpu');
  await expect.poll(() => column(page, 'nodes', 'Node')).toEqual(['gpu-1', 'gpu-2']);
  await page.reload();
  await expect(page.locator('#search')).toHaveValue('pool=gpu');
  await page.locator('#search').fill('no such thing');
  await expect(page.getByText('No node, namespace, workload, pod or service matches.')).toBeVisible();
  await page.goBack();
  await expect(page.locator('h1')).toHaveText('Schedules');
  await expect(page.locator('#search')).toHaveValue('');
});
