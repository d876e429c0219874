// The views of a node, a namespace, a workload and a pod. They are opened at a past moment, whose figures hold still.
import { HOUR, card, expect, expectAmount, expectBars, expectFigures, pixelsOf, rows, test } from './harness.js';
import { node, report } from './objects.js';

const at = new Date(Math.floor(Date.now() / HOUR - 1) * HOUR).toISOString();
const from = new Date(Date.parse(at) - 24 * HOUR).toISOString();

const SUBJECTS = {
  node: (pod) => [`/nodes/${pod.node}`, 'nodes', { node: pod.node }],
  namespace: () => ['/namespaces/shop', 'namespaces', { namespace: 'shop' }],
  workload: (pod) =>
    [`/namespaces/shop/workloads/${pod.workload}`, 'workloads', { namespace: 'shop', workload: pod.workload }],
  pod: (pod) => [`/namespaces/shop/pods/${pod.name}`, 'pods', { namespace: 'shop', pod: pod.name }],
};

async function expectPlots(page, demo, subject) {
  const points = await demo.items('history', { ...subject, from, until: at, step: '15m', everyStep: true });
  const kills = await demo.items('ooms', { ...subject, from, until: at });
  expect(points.length).toBeGreaterThan(90);
  expect(kills.length).toBeGreaterThan(0);
  for (const resource of ['cpu', 'memory']) {
    const plot = page.locator(`[data-plot=${resource}] allot-plot`), chart = await plot.evaluate((it) => it.chart);
    expect(chart.times).toEqual(points.map((point) => Date.parse(point.time)));
    for (const kind of ['used', 'requested', 'limits']) {
      const values = points.map((point) => point.resources[resource][kind]);
      expect(chart.lines.find((line) => line.kind === kind).values.map((it) => it ?? null)).toEqual(values);
      expectAmount(await plot.locator(`[data-line=${kind}] strong`).textContent(), resource, values.at(-1));
      expect(await pixelsOf(plot.locator('canvas'), kind), `the line of ${kind}`).toBeGreaterThan(100);
    }
    expect(chart.kills).toEqual(resource === 'memory' ? kills.map((kill) => Date.parse(kill.time)) : []);
    expect(await pixelsOf(plot.locator('canvas'), 'critical') > 10).toBe(resource === 'memory');
  }
}

async function expectRecommendations(page, demo, filter) {
  const all = await demo.items('recommendations', { ...filter, at }), shown = await rows(page, 'recommendations');
  expect(shown.length).toBe(Math.min(6, all.length));
  expect(shown.some((row) => row['Memory request'].includes('→'))).toBe(true);
  for (const row of shown) {
    const item = all.find((it) => row.Container === `${it.container} ${it.namespace}/${it.workload}`);
    for (const [title, resource] of [['CPU', 'cpu'], ['Memory', 'memory']]) {
      const it = item.resources[resource];
      const figures = { request: it.recommendedRequest, limit: title === 'CPU' ? it.patchLimit : it.recommendedLimit };
      for (const [figure, advised] of Object.entries(figures)) {
        const now = it[figure], sides = row[`${title} ${figure}`].split('→');
        expectAmount(sides[0], resource, now);
        expectAmount(sides.at(-1), resource, advised ?? now);
      }
    }
  }
}

for (const [name, describe] of Object.entries(SUBJECTS)) {
  test(`a ${name} has bars, plots with kills, and recommendations`, async ({ page, demo }) => {
    const [pod] = await demo.items('pods', { workload: 'checkout' }), [address, route, subject] = describe(pod);
    await demo.open(`${address}?at=${at}`);
    await expectBars(page, (await demo.items(route, { ...subject, at }))[0].resources);
    await expect(() => expectPlots(page, demo, subject)).toPass({ timeout: 10_000 });
    await expectRecommendations(page, demo, name === 'pod' ? { namespace: 'shop', workload: pod.workload } : subject);
  });
}

test('links lead from the namespaces down to a container and back to its node', async ({ page, demo }) => {
  await demo.open(`/namespaces?at=${at}`);
  const namespaces = await demo.items('namespaces', { at }), shown = await rows(page, 'namespaces');
  expect(shown).toHaveLength(namespaces.length);
  for (const row of shown) expectFigures(row, namespaces.find((it) => it.name === row.Namespace).resources);
  await page.getByRole('link', { name: 'shop', exact: true }).click();
  await expect(page.locator('h1')).toHaveText('shop');
  await card(page, 'Workloads').getByRole('link', { name: 'shop/checkout' }).click();
  const [pod] = await demo.items('pods', { workload: 'checkout', at });
  await card(page, 'Its pods').getByRole('link', { name: pod.name }).click();
  (await rows(page, 'containers')).forEach((row, i) => expectFigures(row, pod.containers[i].resources));
  await page.getByLabel('Container', { exact: true }).selectOption('proxy');
  await expect(page.locator('[data-plot=memory] [data-line=limits]')).toContainText('256Mi');
  await page.locator('.heading').getByRole('link', { name: pod.node }).click();
  await expect(page).toHaveTitle(`${pod.node} · past · Allot`);
});

test('a plain host lists its cgroups', async ({ page, demo }) => {
  await demo.open('/nodes/backup-1');
  await expect(async () => {
    await expectBars(page, (await demo.items('nodes', { node: 'backup-1' }))[0].resources);
    const cgroups = await demo.items('cgroups', { node: 'backup-1' });
    const shown = await rows(page, 'cgroups');
    expect(shown.map((row) => row.Path)).toEqual(cgroups.map((it) => it.path));
    shown.forEach((row, i) => expectFigures(row, cgroups[i].resources));
  }).toPass();
});

test('a line breaks where reports stopped, and a short history gets a short range', async ({ page, serve }) => {
  const server = await serve([node('a')]), now = Math.floor(Date.now() / 60_000) * 60_000;
  for (const minutes of [40, 39, 38, 37, 12, 11, 10]) {
    const time = new Date(now - minutes * 60_000 + 30_000).toISOString();
    await server.report(report('a', { time, intervalSeconds: 30 }));
  }
  await server.open('/nodes/a');
  await expect(page.getByRole('button', { name: '1h' })).toHaveAttribute('aria-pressed', 'true');
  const { lines } = await page.locator('[data-plot=cpu] allot-plot').evaluate((it) => it.chart);
  expect(lines[0].values.filter((value) => value !== undefined))
    .toEqual([1000, 1000, 1000, 1000, null, 1000, 1000, 1000]);
});
