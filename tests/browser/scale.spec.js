import { column, expect, pixelsOf, test } from './harness.js';
import { node, pod } from './objects.js';

const NODES = 5000;

const ROUNDS = 10;

/** The CPU time that an action takes on the page's thread, painting included. It is printed, and held to no target. */
async function timed(page, kind) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.evaluate(async ([action, rounds]) => {
    const canvas = document.querySelector('allot-cells canvas'), { left, top } = canvas.getBoundingClientRect();
    for (let i = 0; i < rounds; ++i) {
      const pointer = { clientX: left + 20 * i, clientY: top + 15 };
      if (action === 'point') canvas.dispatchEvent(new PointerEvent('pointermove', pointer));
      if (action === 'scroll') scrollBy(0, 10);
      if (action === 'colour') document.querySelectorAll('[aria-label=Figure] button')[i % 2].click();
      if (action === 'sort') document.querySelectorAll('[data-table=nodes] th button')[3].click();
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    }
  }, [kind, ROUNDS]);
  const { metrics } = await session.send('Performance.getMetrics');
  await session.detach();
  return `${kind} ${(1000 * metrics.find((it) => it.name === 'TaskDuration').value / ROUNDS).toFixed(1)} ms`;
}

test('the map draws 5,000 nodes, and each can be reached', async ({ page, serve }) => {
  const names = Array.from({ length: NODES }, (_, i) => `node-${String(i).padStart(4, '0')}`);
  const cpuOf = (i) => (i % 100 === 7 ? 5000 : 100 + i * 7919 % 3800);
  const server = await serve(names.flatMap((name, i) =>
    [node(name, { pool: `pool-${i % 5}`, host: name }), pod(name, name, { cpu: `${cpuOf(i)}m` })]));
  await server.open('/?group=:none');
  const map = page.locator('allot-cells'), canvas = map.locator('canvas'), tip = map.locator('.tip');

  // A cell is nine pixels square, and one that is over has a mark about two by five.
  await expect.poll(async () => Math.round(await pixelsOf(canvas, 'over') / 68 / 5)).toBe(NODES / 100 / 5);
  await canvas.hover({ position: { x: 75, y: 5 } });
  await expect(tip).toHaveText(/node-0007\s+CPU requested: 5 of 4, 125%/);
  await map.focus();
  await page.keyboard.press('End');
  await page.keyboard.press('ArrowLeft');
  await expect(tip).toContainText(names.at(-2));
  await page.keyboard.press('Enter');
  await expect(page.locator('h1')).toHaveText(names.at(-2));

  await server.open('/?group=host');
  await expect(page.locator('.group').last()).toContainText('4,977 smaller groups');
  await page.getByLabel('Group by').selectOption('pool');
  await expect(page.locator('.group h3')).toHaveText(Array(5).fill(/1,000 nodes/));
  await page.getByRole('button', { name: 'Next' }).click();
  await expect.poll(() => column(page, 'nodes', 'Node')).toEqual(names.slice(20, 40));
  expect(await page.locator('*').count()).toBeLessThan(2000);

  await page.evaluate(() => scrollTo(0, 0));
  const times = [];
  for (const action of ['point', 'scroll', 'colour', 'sort']) times.push(await timed(page, action));
  console.log(`At 5,000 nodes: ${times.join(', ')}`);
  await page.locator('allot-cells canvas').first().click({ position: { x: 15, y: 5 } });
  await expect(page.locator('h1')).toHaveText('node-0005');
});
