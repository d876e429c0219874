import { GI, column, expect, rows, test } from './harness.js';
import { node, pod } from './objects.js';

async function register(page, resource, quantity, labels = '') {
  await page.getByRole('textbox', { name: 'Resource' }).fill(resource);
  await page.getByLabel('Amount for each node').fill(quantity);
  await page.getByLabel('Node labels').fill(labels);
  await page.getByRole('button', { name: 'Register' }).click();
}

test('a resource is registered, listed and removed', async ({ page, serve }) => {
  const server = await serve([node('a', { disk: 'ssd' }), node('b')]);
  await server.open('/resources');
  await register(page, 'example.com/scratch', '800Gi', ' disk = ssd ');
  await expect.poll(() => rows(page, 'resources'))
    .toMatchObject([{ Resource: 'example.com/scratch', 'For each node': '800Gi' }]);
  expect(await column(page, 'states', 'Node')).toEqual(['a']);
  expect(await server.items('extendedresources'))
    .toMatchObject([{ quantity: 800 * GI, nodeSelector: { disk: 'ssd' } }]);

  page.once('dialog', (dialog) => dialog.dismiss());
  await page.getByRole('button', { name: 'Remove' }).click();
  expect(await server.items('extendedresources')).toHaveLength(1);
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Remove' }).click();
  await expect(page.getByText('None is registered.')).toBeVisible();
  expect(await server.items('extendedresources')).toEqual([]);
});

test('bad input registers nothing, and too little needs a second word', async ({ page, serve, tolerated }) => {
  tolerated.push(/status of 40[09]/);
  const patched = node('a', {}, { 'example.com/seat': 4 });
  patched.metadata.annotations = { 'allot.dev/extended-resources': '{"example.com/seat": {"quantity": "4"}}' };
  const server = await serve([patched, pod('user', 'a', { 'example.com/seat': 3 })]);
  const report = page.locator('.report');
  for (const labels of ['disk', 'disk=ssd,disk=hdd', 'a=b=c']) {
    await server.open('/resources');
    await register(page, 'example.com/seat', '4', labels);
    await expect(report).toContainText('key=value');
  }
  await register(page, 'seat', '4');
  await expect(report).toContainText(/refused.*seat/);
  expect((await server.items('extendedresources')).filter((it) => it.name)).toEqual([]);

  await register(page, 'example.com/seat', '4');
  await expect(report).toContainText('Registered');
  await register(page, 'example.com/seat', '1');
  await expect(report).toContainText('would fall below what is requested');
  expect(await server.items('extendedresources')).toMatchObject([{ quantity: 4 }]);
  await page.getByLabel('Amount for each node').fill('2');
  await page.getByRole('button', { name: 'Do it anyway' }).click();
  await expect(report).toContainText('Registered');
  expect(await server.items('extendedresources')).toMatchObject([{ quantity: 2 }]);
});

test('a reader is offered no change, and an administrator is', async ({ page, serve, tolerated }) => {
  tolerated.push(/status of 401/);
  const tokens = ['administrator root administrator-0123456789', 'reader guest reader-0123456789'];
  const server = await serve([node('a')], { tokens });
  await server.call('extendedresources', {},
    { method: 'POST', body: '{"resource": "example.com/seat", "quantity": 4}' });
  await server.open('/resources');
  for (const [line, buttons] of [[tokens[1], 0], [tokens[0], 2]]) {
    await page.getByLabel('Token').fill(line.split(' ')[2]);
    await page.keyboard.press('Enter');
    expect(await column(page, 'resources', 'Resource')).toEqual(['example.com/seat']);
    await expect(page.getByRole('button', { name: /^(Register|Remove)/ })).toHaveCount(buttons);
    await page.getByRole('button', { name: 'Sign out' }).click();
  }
});

test('either of two registrations is edited, and a node that would lose it is named', async ({ page, serve }) => {
  const server = await serve([node('a', { disk: 'ssd' }), node('b', { disk: 'hdd' })]);
  for (const name of ['ssd', 'hdd']) {
    const nodeSelector = { disk: name };
    const body = JSON.stringify({ name, resource: 'example.com/disk', quantity: '1025Gi', nodeSelector });
    await server.call('extendedresources', {}, { method: 'POST', body });
  }
  await server.open('/resources');
  expect(await column(page, 'resources', 'For each node')).toEqual(['1025Gi', '1025Gi']);
  await page.getByRole('button', { name: 'Edit hdd' }).click();
  await page.getByLabel('Amount for each node').fill('5');
  await page.keyboard.press('Enter');
  await expect.poll(async () => (await column(page, 'resources', 'For each node')).sort()).toEqual(['1025Gi', '5']);

  let question;
  page.once('dialog', (dialog) => (question = dialog.message()) && dialog.dismiss());
  await page.getByLabel('Node labels').fill('disk=none');
  await page.keyboard.press('Enter');
  await expect(page.locator('.report')).toContainText('Nothing was changed');
  expect(question).toContain('off b.');
});

test('a write that times out has an unknown outcome', async ({ page, serve, tolerated }) => {
  tolerated.push(/status of 504/);
  await (await serve([node('a')])).open('/resources');
  await page.route('**/extendedresources', (route) => (route.request().method() === 'POST'
    ? route.fulfill({ status: 504, json: { error: { message: 'too late' } } })
    : route.continue()));
  await register(page, 'example.com/seat', '4');
  await expect(page.locator('.report')).toContainText('The outcome is unknown');
});
