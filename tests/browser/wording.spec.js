// The page goes by codes. Here every message of the API is reworded on its way, and the page must behave as before.
import { expect, test } from './harness.js';
import { node, pod, report } from './objects.js';

const reword = (text) => `In other words, ${text.toUpperCase()}`;

function rewordField(key, value) {
  if (['text', 'message'].includes(key) && typeof value === 'string') return reword(value);
  if (key === 'warnings') return value.map(reword);
  if (key === 'reasons' && !Array.isArray(value)) {
    return Object.fromEntries(Object.entries(value).map(([text, nodes]) => [reword(text), nodes]));
  }
  return value;
}

test.beforeEach(({ page }) => page.route(/\/api\/v1\/(cluster|extendedresources|placements)\b/, async (route) => {
  try {
    const response = await route.fetch();
    await route.fulfill({ response, json: JSON.parse(await response.text(), rewordField) });
  } catch (error) {
    if (!page.isClosed()) throw error;
  }
}));

test('stale nodes are a headline and not also a note', async ({ page, serve }) => {
  const server = await serve([node('a')]);
  await server.report(report('a', { intervalSeconds: 1, time: new Date(Date.now() - 600_000).toISOString() }));
  const { notices } = await server.call('cluster');
  const stale = notices.find(({ code }) => code === 'agent-stale');
  await server.open('/');
  await expect(page.getByRole('link', { name: '1 stale node' })).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText(reword(stale.text));
});

test('only a refusal that force overrides offers to do it anyway', async ({ page, serve, tolerated }) => {
  tolerated.push(/status of 40[09]/);
  const patched = node('a', {}, { 'example.com/seat': 4 });
  patched.metadata.annotations = { 'allot.dev/extended-resources': '{"example.com/seat": {"quantity": "4"}}' };
  const server = await serve([patched, pod('user', 'a', { 'example.com/seat': 3 })]);
  const anyway = page.getByRole('button', { name: 'Do it anyway' });
  const register = async (resource) => {
    await page.getByRole('textbox', { name: 'Resource' }).fill(resource);
    await page.getByLabel('Amount for each node').fill('2');
    await page.getByRole('button', { name: 'Register' }).click();
  };
  await server.open('/resources');
  await register('seat');
  await expect(page.locator('.report')).toContainText('In other words');
  await expect(anyway).toHaveCount(0);

  await register('example.com/seat');
  await anyway.click();
  await expect.poll(() => server.items('extendedresources')).toMatchObject([{ quantity: 2 }]);
});

test('a shortage comes first among the reasons for a Pending pod', async ({ page, serve }) => {
  const cordoned = ['b', 'c'].map((name) => ({ ...node(name), spec: { unschedulable: true } }));
  const server = await serve([node('a'), ...cordoned]);
  await server.open('/placement');
  await page.getByRole('button', { name: 'Paste a manifest' }).click();
  await page.getByLabel('Manifest').fill(JSON.stringify(pod('large', undefined, { cpu: 99 })));
  await page.getByRole('button', { name: 'Place', exact: true }).click();
  await expect(page.locator('.unplaced'))
    .toContainText(`1 ${reword('Insufficient cpu')}, 2 ${reword('node(s) were unschedulable')}`);
});
