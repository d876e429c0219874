import { card, column, expect, rows, test } from './harness.js';
import { node, pod } from './objects.js';

const MANIFEST = `apiVersion: apps/v1
kind: Deployment
metadata: {name: trial}
spec:
  replicas: 3
  template: {spec: {containers: [{name: app, resources: {requests: {cpu: 1500m}}}]}}`;

/** Pods added, or with a minus removed, by subset and node. */
function tally({ add, remove }) {
  const counts = {};
  for (const [spots, step] of [[add, 1], [remove, -1]]) {
    for (const key of spots.map((it) => `${it.subset ?? ''} ${it.node}`)) counts[key] = (counts[key] ?? 0) + step;
  }
  return counts;
}

async function expectOutcome(page, placement) {
  await expect.poll(() => page.locator('.outcome .chips li').evaluateAll((all) => Object.fromEntries(all.map((chip) => [
    `${chip.closest('.subset').dataset.subset} ${chip.querySelector('a').textContent}`,
    Number(chip.querySelector('strong').textContent.replace('−', '-')),
  ])))).toEqual(tally(placement));
  await expect(page.locator('.outcome h3')).toContainText(placement.pending.length ? 'Does not fit' : 'Fits');
  if (!placement.pending.length) return;
  await expect(page.locator('.outcome .legend')).toContainText(`${placement.pending.length} Pending`);
  for (const [reason, nodes] of Object.entries(placement.pending[0].reasons)) {
    await expect(page.locator('.unplaced').first()).toContainText(`${nodes} ${reason}`);
  }
}

test('a chosen workload is placed by subset and node at any size', async ({ page, demo }) => {
  await demo.open('/placement');
  await page.getByRole('link', { name: 'Double search/index' }).click();
  await expect(page.locator('.outcome h3')).toContainText('StatefulSet search/index');
  await page.getByRole('combobox', { name: 'Workload' }).fill('we');
  await expect(page.locator('datalist option')).toHaveAttribute('value', 'shop/Deployment/web');
  await page.getByRole('combobox', { name: 'Workload' }).fill('shop/Deployment/web');
  for (const [replicas, outcome] of [[30, 'add'], [5, 'remove'], [90, 'pending']]) {
    await page.getByLabel('Replicas').fill(String(replicas));
    await page.keyboard.press('Enter');
    const [placement] = await demo.items('placements',
      { namespace: 'shop', workload: 'Deployment/web', replicas }, { method: 'POST' });
    expect(placement[outcome].length).toBeGreaterThan(0);
    await expectOutcome(page, placement);
  }
  await page.reload();
  await expect(page.locator('.outcome h3')).toContainText(/Does not fit.*shop\/web/s);
});

test('a pod that is Pending already counts once', async ({ page, demo }) => {
  await demo.open('/placement?workload=ml/StatefulSet/trainer&replicas=4');
  await expect(page.locator('.outcome .legend')).toHaveText('1 as they are 2 Pending 1 never created');
});

test('a pasted manifest is placed, and a wrong one is explained', async ({ page, demo, tolerated }) => {
  await demo.open('/placement');
  await page.getByRole('button', { name: 'Paste a manifest' }).click();
  await page.getByLabel('Manifest').fill(MANIFEST);
  await page.getByRole('button', { name: 'Place', exact: true }).click();
  await expectOutcome(page, (await demo.items('placements', {}, { method: 'POST', body: MANIFEST }))[0]);
  await page.getByLabel('Replicas').fill('200');
  await page.keyboard.press('Tab');
  await expectOutcome(page, (await demo.items('placements', { replicas: 200 }, { method: 'POST', body: MANIFEST }))[0]);
  expect(page.url()).not.toContain('trial');

  tolerated.push(/status of 400/);
  await page.getByLabel('Manifest').fill(MANIFEST.replace('1500m', 'lots'));
  await page.getByRole('button', { name: 'Place', exact: true }).click();
  await expect(card(page, 'What if').locator('.notice')).toContainText(/trial.*cpu.*lots/s);
});

test('Pending pods have their reasons', async ({ page, demo }) => {
  await demo.open('/placement');
  const pods = (await demo.items('pods')).filter((it) => !it.node), shown = await rows(page, 'pending');
  expect(shown.map((row) => row.Pod)).toEqual(['ml/trainer-1', 'ml/trainer-2']);
  expect(shown).toHaveLength(pods.length);
  const why = await demo.call('namespaces/ml/pods/trainer-1/why');
  expect(shown[0].Reason).toContain(why.summary);
  expect(shown[0].Reason).toContain(why.change);
  await page.getByRole('link', { name: 'ml/trainer-1' }).click();
  await expect.poll(() => column(page, 'obstacles', 'Node')).toEqual(why.items.slice(0, 5).map((it) => it.node));
});

test('an unknown verdict is shown as neither a yes nor a no', async ({ page, serve }) => {
  const custom = pod('custom');
  custom.spec.schedulerName = 'mine';
  const server = await serve([node('a'), custom]);
  await server.open('/placement');
  await page.getByRole('button', { name: 'Paste a manifest' }).click();
  await page.getByLabel('Manifest').fill(JSON.stringify(custom));
  await page.getByRole('button', { name: 'Place', exact: true }).click();
  await expect(page.locator('.outcome h3')).toContainText('Can\'t tell');
  for (const name of ['What if', 'What is stuck', 'Pending pods']) {
    await expect(card(page, name).locator('.unknowns')).toContainText('mine');
    await expect(card(page, name).locator('.badge.good, .badge.critical')).toHaveCount(0);
  }
});

test('victims, quotas and pods that are never created are shown', async ({ page, serve }) => {
  const urgent = pod('urgent', undefined, { cpu: 2 }, { uid: 'u' });
  urgent.spec.priority = 10;
  const metadata = { name: 'web', namespace: 'shop' };
  const server = await serve([node('a'), pod('low', 'a', { cpu: 4 }, { uid: 'l' }), urgent,
    { apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard: { 'requests.cpu': 6 } } },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: { replicas: 2, template: { spec: pod('web').spec } } },
  ]);
  await server.open('/namespaces/shop/pods/urgent');
  await expect(card(page, 'Why it is Pending').locator('.victims')).toHaveText('shop/low on a');
  await server.open('/namespaces/shop');
  expect(await rows(page, 'quotas')).toMatchObject([{ Resource: 'requests.cpu', Hard: '6' }]);
  expect(await rows(page, 'stuck')).toMatchObject([{ Workload: 'shop/web', Pods: '2 not created' }]);
  await server.open('/placement?workload=shop/Deployment/web&replicas=3');
  await expect(page.locator('.unplaced')).toContainText('3 never created');
});
