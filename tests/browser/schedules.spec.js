import { HOUR, column, expect, rows, test } from './harness.js';

test('the timeline has each coming firing in its place, with what won\'t fit marked', async ({ page, demo }) => {
  await demo.open('/schedules');
  await expect(async () => {
    await page.reload();
    const firings = await demo.items('forecast'), short = firings.filter((it) => it.fits === false);
    expect(short.length).toBeGreaterThan(0);
    expect((await rows(page, 'shortfalls')).map((row) => [row.Job, parseInt(row.Detail)]))
      .toEqual(short.map((it) => [it.job, it.pending]));
    const marks = await page.locator('.mark').evaluateAll((all) => all.map((mark) => ({
      schedule: mark.parentElement.dataset.schedule, label: mark.ariaLabel, left: parseFloat(mark.style.left),
    })));
    expect(marks).toHaveLength(firings.length);
    for (const it of firings) {
      const left = 100 * (Date.parse(it.time) - Date.now()) / (168 * HOUR);
      const mark = marks.find((each) => each.schedule === `${it.namespace}/${it.name}`
        && Math.abs(each.left - left) < 0.1);
      // The browser is in India, five and a half hours ahead.
      const local = new Date(Date.parse(it.time) + 5.5 * HOUR).toISOString().slice(11, 16);
      expect(mark.label)
        .toContain(`${local}, ${it.job}: ${it.replicasBefore} → ${it.replicas}. ${it.fits ? 'Fits' : 'Needs nodes'}`);
    }
  }).toPass();
});

test('past firings are listed, newest first', async ({ page, demo }) => {
  await demo.open('/schedules');
  await expect(async () => {
    const firings = (await demo.items('firings')).reverse();
    expect(firings.length).toBeGreaterThan(8);
    expect(await column(page, 'firings', 'Job')).toEqual(firings.slice(0, 8).map((it) => it.job));
  }).toPass();
  expect(new Set(await column(page, 'firings', 'Result'))).toEqual(new Set(['Dry run']));
});
