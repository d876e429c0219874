// What users wrote stays text, and amounts read as they do in a manifest.
import { amount } from '../../web/src/format.js';
import { expect, expectAmount, test } from './harness.js';
import { kill, node, pod, report } from './objects.js';

const ODD = '<b id="odd">"a&amp;b\' ?#%é';

test('names and labels stay text in every view that shows them', async ({ page, serve }) => {
  const server = await serve([node(ODD, { pool: ODD }), pod(ODD, ODD, { cpu: 9 }, { labels: { note: ODD } })]);
  await server.report(report(ODD, { notices: [ODD], kills: [kill(`${ODD}/1`, { message: ODD })] }));
  const check = async (heading) => {
    await expect(page.locator('h1')).toContainText(heading);
    await expect(page.getByRole('main')).toContainText(ODD);
    await expect(page.locator('main')).toHaveAttribute('aria-busy', 'false');
    await expect(page.locator('#odd')).toHaveCount(0);
  };
  await server.open('/');
  await check('Cluster');
  await page.locator('.tile').click();
  await check(ODD);
  await expect(page.locator('.chips')).toHaveText(`pool=${ODD}`);
  await page.locator('[data-table=pods] a').first().click();
  await expect(page.locator('.chips')).toHaveText(`note=${ODD}`);
  await check(ODD);
  await page.locator('.crumbs a').last().click();
  await expect(page.locator('[data-table=pods] tbody tr')).toHaveCount(1);
  await check(ODD);
  await page.getByRole('link', { name: 'Findings', exact: true }).click();
  await check('Findings');
  await page.getByRole('link', { name: 'OOM kills' }).click();
  await page.locator('tbody a').first().click();
  await check(ODD);
  await page.getByRole('searchbox').fill('<b id');
  await check('Search for “<b id”');
});

test('the page may run only its own files, and make no markup from text', async ({ page, demo, tolerated }) => {
  const policy = (await fetch(demo.url)).headers.get('content-security-policy');
  expect(policy).toContain('default-src \'none\'');
  expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
  tolerated.push(/TrustedHTML/);
  await demo.open('/findings');
  await expect(page.evaluate(() => (document.body.innerHTML = '<b>text</b>'))).rejects.toThrow('TrustedHTML');
  for (const path of ['tsconfig.json', 'src/']) expect((await fetch(`${demo.url}/${path}`)).status).toBe(404);
});

test('any amount reads back as itself, to three digits', () => {
  expect([['cpu', 250], ['cpu', 3900], ['memory', 3 << 29], ['pods', 1100], ['cpu', null]].map((it) => amount(...it)))
    .toEqual(['250m', '3.9', '1.5Gi', '1,100', '–']);
  for (let i = 0, seed = 1; i < 100; ++i) {
    seed = seed * 48271 % 2147483647;
    const value = (seed % 2 ? 1 : -1) * Math.floor(2 ** (52 * seed / 2147483647));
    for (const name of ['cpu', 'memory', 'example.com/seat']) expectAmount(amount(name, value), name, value);
  }
});
