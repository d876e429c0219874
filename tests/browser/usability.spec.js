// Themes, phones, keyboards, and what axe can tell of the rest.
import axe from 'axe-core';
import { expect, pixelsOf, test, waitUntilLoaded } from './harness.js';
import { viewsOf } from './views.js';

for (const [colorScheme, width] of [['light', 1440], ['dark', 360]]) {
  test(`each view fits ${width} pixels and passes axe in the ${colorScheme} theme`, async ({ page, demo }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await demo.open('/');
    await expect(page.locator('html')).toHaveCSS('color-scheme', colorScheme);
    await page.evaluate(axe.source);
    for (const view of await viewsOf(demo)) {
      await page.goto(`${demo.url}/#${view}`);
      await page.evaluate(() => new Promise(requestAnimationFrame));
      await waitUntilLoaded(page);
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
      expect.soft(violations.map((it) => `${it.id}: ${it.nodes[0].html} ${it.nodes[0].failureSummary}`), view)
        .toEqual([]);
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(width);
    }
  });
}

test('the chosen theme is kept, and plots follow it', async ({ page, demo }) => {
  await demo.open('/nodes/general-1');
  await page.getByRole('button', { name: 'Use the dark theme' }).click();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  await expect.poll(() => pixelsOf(page.locator('canvas').first(), 'used')).toBeGreaterThan(100);
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});

test('the keyboard alone works the map, and a refresh leaves the focus be', async ({ page, demo }) => {
  const tabTo = async (target) => {
    for (let presses = 0; !await target.evaluate((it) => it === document.activeElement); ++presses) {
      expect(presses).toBeLessThan(30);
      await page.keyboard.press('Tab');
    }
  };
  await demo.open('/');
  await page.keyboard.press('Tab');
  await expect(page.getByRole('button', { name: 'Skip to the content' })).toBeInViewport();
  await page.keyboard.press('Enter');
  await tabTo(page.getByRole('button', { name: 'Limits', exact: true }));
  await page.keyboard.press('Space');
  await expect(page).toHaveURL(/figure=limits/);
  const tile = page.locator('.tile').nth(1);
  await tabTo(tile);
  await page.waitForResponse(/api\/v1\/nodes/);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await expect(tile).toBeFocused();
  await expect(tile).toHaveCSS('outline-style', 'solid');
  await page.keyboard.press('Enter');
  await expect(page.locator('h1')).toHaveText('general-2');
  await expect(page.getByRole('main')).toBeFocused();
});
