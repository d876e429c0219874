// Gives the example cluster a past. An aggregator stamps specs, findings and firings by its own clock, so it is run
// with libfaketime and lives through the week in steps.
import { execFileSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startAggregator } from './aggregator.js';
import { objectsAt, timeText } from './objects.js';
import { reportsOf } from './reports.js';
import { AGE, DAY, HOUR, MINUTE, WORKLOADS } from './story.js';

/** Reports are as far apart as the steps of the dashboard's plots of that age. @param {number} age */
function intervalAt(age) {
  if (age > DAY + 3 * HOUR) return HOUR;
  if (age > 6.5 * HOUR) return 15 * MINUTE;
  if (age > 70 * MINUTE) return 5 * MINUTE;
  return MINUTE;
}

/**
 * Writes the cluster's objects as they were `age` before `start`, and returns the flags for an aggregator on them.
 * @param {string} folder @param {number} start @param {number} age
 */
export function writeCluster(folder, start, age) {
  writeFileSync(`${folder}/cluster.json`, JSON.stringify(objectsAt(start, age)));
  return ['--db', `${folder}/allot.db`, '-f', `${folder}/cluster.json`];
}

/** @param {string} file */
function fakeClock(file) {
  const env = {
    LD_PRELOAD: execFileSync('faketime', ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD'], { encoding: 'utf8' }).trim(),
    FAKETIME_TIMESTAMP_FILE: file, FAKETIME_NO_CACHE: '1', FAKETIME_DONT_FAKE_MONOTONIC: '1',
  };
  const set = (/** @type {number} */ time) => {
    writeFileSync(`${file}.new`, `-${Math.max(0, Date.now() - time) / 1000}\n`);
    renameSync(`${file}.new`, file);
  };
  return { env, set };
}

/**
 * Waits until the firings that have come due are recorded. Moving the clock on before that would make them missed.
 * @param {Awaited<ReturnType<startAggregator>>} aggregator @param {number} from @param {number} until
 */
async function awaitFirings(aggregator, from, until) {
  const range = `from=${timeText(from + 1)}&until=${timeText(until + 1)}`;
  const due = (await aggregator.call(`schedule?${range}`)).items.length;
  const recorded = async () => (await aggregator.call(`firings?${range}`)).items.length;
  for (let tries = 0; due && tries < 100 && await recorded() < due; ++tries) await sleep(20);
}

/**
 * Waits until the aggregator has recorded the specs, and that it was running at `time`. Its next run trusts the specs
 * only up to then.
 * @param {string} folder @param {number} runs How often it has been started. @param {number} time
 */
async function awaitRecorded(folder, runs, time) {
  const query = ['-readonly', '-cmd', '.timeout 5000', `${folder}/allot.db`,
    `SELECT count(*) >= ${runs} AND max(seen) >= ${time} FROM runs`];
  const deadline = Date.now() + 2 * MINUTE;
  while (execFileSync('sqlite3', query, { encoding: 'utf8' }).trim() !== '1') {
    if (Date.now() > deadline) throw new Error('the aggregator records nothing');
    await sleep(100);
  }
}

/** @param {string} folder @param {number} start @returns {Promise<number>} The time of the last reports. */
export async function recordPast(folder, start) {
  const clock = fakeClock(`${folder}/clock`);
  // Files are read once, so each change to the cluster is a restart.
  const ages = [...new Set(WORKLOADS.map((workload) => workload.age ?? AGE))];
  let time = start - AGE;
  for (const [period, age] of ages.entries()) {
    clock.set(time);
    const flags = [...writeCluster(folder, start, age), '--listen', '127.0.0.1:0'];
    const aggregator = await startAggregator(flags, clock.env);
    await awaitRecorded(folder, period + 1, 0);
    const end = () => (period + 1 < ages.length ? start - (ages[period + 1] ?? 0) : Date.now() - 1000);
    for (let last = false; !last;) {
      const from = time;
      const interval = intervalAt(start - time);
      const next = (Math.floor(time / interval) + 1) * interval;
      time = Math.min(next, end());
      last = time < next || time === end();
      clock.set(time);
      await Promise.all(reportsOf(start, from, time).map((report) => aggregator.call('reports', report)));
      await Promise.all([aggregator.call('findings'), awaitFirings(aggregator, from, time)]);
    }
    await awaitRecorded(folder, period + 1, time);
    await aggregator.stop();
  }
  return time;
}
