// node main.js FOLDER ADDRESS: serves the example cluster from an empty folder, and prints its URL once it is ready.
import { setTimeout as sleep } from 'node:timers/promises';
import { startAggregator } from './aggregator.js';
import { recordPast, writeCluster } from './past.js';
import { reportsOf } from './reports.js';
import { recordResizes } from './resizes.js';
import { MINUTE } from './story.js';

const INTERVAL = 10_000;
const [folder = '.', address = '127.0.0.1:0'] = process.argv.slice(2);
const start = Math.floor(Date.now() / MINUTE) * MINUTE;

/** @type {Awaited<ReturnType<startAggregator>> | undefined} */
let aggregator;
let stopping = false;
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, async () => {
    stopping = true;
    await aggregator?.stop();
    process.exit(0);
  });
}

try {
  let time = await recordPast(folder, start);
  recordResizes(`${folder}/allot.db`, start);
  aggregator = await startAggregator([...writeCluster(folder, start, 0), '--listen', address]);
  const { call, url } = aggregator;
  const report = () => {
    const from = time;
    time = Date.now();
    return Promise.all(reportsOf(start, from, time)
      .map((it) => call('reports', { ...it, intervalSeconds: INTERVAL / 1000 })));
  };
  await report();
  console.log(url);
  for (;;) {
    await sleep(INTERVAL - Date.now() % INTERVAL);
    if (Date.now() > time) await report();
  }
} catch (error) {
  if (!stopping) {
    console.error(error instanceof Error ? error.message : error);
    process.exit(1);
  }
}
