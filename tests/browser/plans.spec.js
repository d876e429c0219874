// Drains, plans and the nodes that a workload needs.
import { card, column, expect, rows, test } from './harness.js';
import { deployment, node, pod } from './objects.js';

const drawn = (page, side) => page.locator(`[data-side=${side}] .tile`);

test('a drain is asked for from a node, and has the verdict of the API', async ({ page, demo }) => {
  await demo.open('/nodes/general-1');
  await page.getByRole('link', { name: 'Can it be drained?' }).click();
  const { verdict, items } = await demo.call('placements', { drain: 'general-1' }, { method: 'POST' });
  await expect(page.locator('.plan > h3')).toContainText(verdict === 'yes' ? 'Can be drained' : 'Can\'t be drained');
  expect(await rows(page, 'moves')).toHaveLength(items.flatMap((it) => [...it.add, ...it.pending]).length);
  await expect(drawn(page, 'after')).toHaveCount(verdict === 'no' ? 0 : 19);
  await demo.open('/plans?kind=drain&drain=general-3');
  await expect(drawn(page, 'after').filter({ hasText: 'general-3' })).toContainText('Removed');
});

test('a consolidation draws the nodes before and after, and lists its steps', async ({ page, demo }) => {
  const { items } = await demo.call('plans', { kind: 'consolidate' }, { method: 'POST' });
  const removed = items.filter((it) => it.action === 'remove').length;
  expect(removed).toBeGreaterThan(0);
  await demo.open('/plans');
  await expect(drawn(page, 'after').filter({ hasText: 'Removed' })).toHaveCount(removed);
  await expect(drawn(page, 'before').filter({ hasText: 'Removed' })).toHaveCount(0);
  expect((await column(page, 'steps', 'Step'))[0]).toBe(`1. ${items[0].action}`);
  await page.getByText('All steps as text').click();
  expect((await page.locator('.as-text pre').innerText()).split('\n')).toHaveLength(items.length);
  await expect(page.locator('.cost-change')).toContainText(/USD\s+less/);
  await page.getByLabel('Only these nodes').fill('pool in (general)');
  await page.keyboard.press('Enter');
  await expect(page.locator('.script pre'))
    .toHaveText('allot plan consolidate \'--selector=pool in (general)\' -o script');
});

test('the nodes that stay are drawn with what is requested of them afterwards', async ({ page, serve }) => {
  const owned = (name, on) => pod(name, on, { cpu: 1 },
    { ownerReferences: [{ kind: 'ReplicaSet', name: 'web', controller: true }] });
  await (await serve([node('a'), node('b'), owned('p', 'a'), owned('q', 'a'), owned('r', 'b')])).open('/plans');
  await expect(drawn(page, 'before')).toContainText([/a[^]*50% full/, /b[^]*25% full/]);
  await expect(drawn(page, 'after')).toContainText([/3 pods \(\+1\)[^]*75% full/, 'Removed']);
});

test('a plan takes node types that are pasted', async ({ page, serve }) => {
  await (await serve([pod('p', undefined, { cpu: 3 }), pod('q', undefined, { cpu: 3 })])).open('/plans?kind=nodes');
  await page.getByText('Node types or prices that').click();
  await page.getByLabel('Node types or prices, in').fill(JSON.stringify(node('large')));
  await page.getByRole('button', { name: 'Plan', exact: true }).click();
  await expect(page.locator('.plan > h3')).toContainText('2 nodes added');
});

test('a plan that takes minutes is waited for', async ({ page, serve }) => {
  const server = await serve([node('a')]);
  let held;
  await page.clock.install();
  await page.route('**/api/v1/plans*', (route) => (held ? route.abort() : (held = route)));
  await page.goto(`${server.url}/#/plans`);
  await expect.poll(() => Boolean(held)).toBe(true);
  await expect(page.locator('.plan')).toContainText('Loading');
  await page.clock.fastForward(180_000);
  await held.continue();
  await expect(page.locator('.plan > h3')).toContainText('1 node removed');
});

test('the other kinds of plan have their answers', async ({ page, demo }) => {
  await demo.open('/plans?kind=outage');
  expect(await column(page, 'outages', 'If this went dark')).toEqual(['zone-a', 'zone-b', 'zone-c']);
  for (const query of [{ kind: 'replace', replace: 'pool=batch' }, { kind: 'nodes', like: 'gpu-1' },
    { kind: 'room', namespace: 'ml', for: 'StatefulSet/trainer' }]) {
    const { verdict, items } = await demo.call('plans', query, { method: 'POST' });
    await demo.open(`/plans?${new URLSearchParams(query)}`);
    await expect(page.locator('.plan > h3')).toContainText({ yes: 'It works', no: 'No plan' }[verdict]);
    await expect(drawn(page, 'after').filter({ hasText: 'New' }))
      .toHaveCount(items.filter((it) => it.action === 'add').length);
  }
});

test('what Allot can\'t tell is no yes and no no', async ({ page, serve }) => {
  const running = pod('web-1', 'a', { cpu: 1 },
    { labels: { app: 'web' }, ownerReferences: [{ kind: 'ReplicaSet', name: 'web', controller: true }] });
  running.spec.schedulerName = 'other';
  await (await serve([node('a'), node('b'), running])).open('/plans?kind=drain&drain=a');
  await expect(page.locator('.plan > h3')).toContainText('Can\'t tell');
  await expect(page.locator('.unknowns')).toContainText('other');
});

test('a what-if counts the nodes that it needs, and names the pods that go first', async ({ page, demo }) => {
  const query = { namespace: 'shop', workload: 'web' };
  const { nodesNeeded } = await demo.call('placements', { ...query, replicas: 90, like: 'spot-1' }, { method: 'POST' });
  await demo.open('/placement?workload=shop/web&replicas=90&like=spot-1');
  await expect(card(page, 'What if')).toContainText(`It takes ${nodesNeeded} more nodes like spot-1`);
  const [{ remove }] = await demo.items('placements', { ...query, replicas: 19 }, { method: 'POST' });
  await demo.open('/placement?workload=shop/web&replicas=19');
  expect(await column(page, 'removed from web', 'Removed, in order'))
    .toEqual(remove.map((it, i) => `${i + 1}. ${it.pod}`));
});

test('the answer is for what the form shows', async ({ page, serve }) => {
  await (await serve([node('a')])).open('/placement?source=manifest');
  const manifest = page.getByLabel('Manifest'), outcome = page.locator('.outcome');
  await manifest.fill(JSON.stringify(deployment('first', 1)));
  await page.getByRole('button', { name: 'Place' }).click();
  await expect(outcome).toContainText('first');
  await manifest.fill(JSON.stringify(deployment('second', 1)));
  await expect(outcome).toHaveCount(0);
  await page.getByLabel('Replicas').fill('3');
  await page.keyboard.press('Tab');
  await expect(outcome).toContainText(/second[^]*3 added/);
  await manifest.fill(JSON.stringify(deployment('third', 2)));
  await expect(page.getByLabel('Replicas')).toHaveValue('');
  await page.getByRole('button', { name: 'Place' }).click();
  await expect(outcome).toContainText(/third[^]*2 added/);
});
