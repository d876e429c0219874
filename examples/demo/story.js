// The example cluster: what it has, and how each thing behaves. Nothing here is real.
// The manual shows answers from this cluster, and tests/e2e/test_manual.py names those that a change here alters.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const MI = 2 ** 20;
export const GI = 2 ** 30;
/** How far back its history goes. */
export const AGE = 7 * DAY;
export const SCHEDULES_AGE = 3 * DAY;
export const CORDONED = 'general-8';
/** This node's agent stopped reporting so long before the demo's start. */
export const SILENT = { node: 'spot-6', age: 40 * MINUTE };
/** A plain host beside the cluster. */
export const HOST = { name: 'backup-1', cpu: 4000, memory: 8 * GI };

/**
 * @typedef {{name: string, nodes: number, cpu: number, memory: number, perHour: string, gpus?: number, taint?: string}}
 *   Pool
 */

/** @type {Pool[]} */
export const POOLS = [
  { name: 'general', nodes: 8, cpu: 8000, memory: 32 * GI, perHour: '0.38' },
  { name: 'spot', nodes: 6, cpu: 8000, memory: 16 * GI, perHour: '0.12', taint: 'spot' },
  { name: 'batch', nodes: 3, cpu: 16000, memory: 64 * GI, perHour: '0.76' },
  { name: 'gpu', nodes: 2, cpu: 16000, memory: 64 * GI, perHour: '4.30', gpus: 4, taint: 'gpu' },
];

/**
 * @typedef {object} Container
 * @property {string} name
 * @property {[request: number, limit: number, usual: number]} cpu In millicores. A limit of 0 is none.
 * @property {[request: number, limit: number, usual: number]} memory In mebibytes.
 * @property {'daily' | 'nightly'} [load] When it is busy. Without this, its load is even.
 * @property {number} [killedAfter] It leaks memory, and is killed at its limit after this many milliseconds.
 * @property {number} [gpus]
 * @property {number} [throttled] The share of periods in which it is throttled.
 * @property {number} [waits] The share of its time in which its neighbours have the cores.
 *
 * @typedef {object} Workload
 * @property {string} id NAMESPACE/NAME
 * @property {'StatefulSet' | 'DaemonSet'} [kind] The default is a Deployment.
 * @property {Record<string, number>} pods How many in each pool. Those that find no room are Pending.
 * @property {Container[]} containers
 * @property {number} [age] How long before the demo's start it was created. The default is AGE.
 */

/** @type {Container} */
const proxy = { name: 'proxy', cpu: [100, 500, 40], memory: [128, 256, 70], load: 'daily' };

/** Oldest first. @type {Workload[]} */
export const WORKLOADS = [
  { id: 'monitoring/log-shipper', kind: 'DaemonSet', pods: {},
    containers: [{ name: 'shipper', cpu: [100, 200, 45], memory: [256, 512, 170] }] },
  { id: 'shop/postgres', kind: 'StatefulSet', pods: { general: 2 },
    containers: [{ name: 'postgres', cpu: [4000, 6000, 2600], memory: [16384, 20480, 13500], load: 'daily' }] },
  { id: 'search/index', kind: 'StatefulSet', pods: { general: 3 },
    containers: [{ name: 'index', cpu: [3000, 4000, 1500], memory: [12288, 16384, 10800], load: 'daily' }] },
  { id: 'monitoring/metrics', kind: 'StatefulSet', pods: { general: 1 },
    containers: [{ name: 'metrics', cpu: [2000, 0, 1100], memory: [8192, 12288, 11400], waits: 0.3 }] },
  { id: 'shop/web', pods: { general: 8, spot: 14 },
    containers: [{ name: 'web', cpu: [1000, 2000, 420], memory: [1536, 2048, 760], load: 'daily' }, proxy] },
  { id: 'shop/checkout', pods: { general: 3 },
    containers: [
      { name: 'checkout', cpu: [500, 1000, 310], memory: [1024, 2048, 700], load: 'daily', killedAfter: 19 * HOUR },
      proxy,
    ] },
  { id: 'shop/cart', pods: { general: 3 },
    containers: [{ name: 'cart', cpu: [250, 500, 400], memory: [512, 1024, 300], throttled: 0.38 }] },
  { id: 'search/crawler', pods: { spot: 4 },
    containers: [{ name: 'crawler', cpu: [1500, 2000, 1000], memory: [3072, 8192, 2400], load: 'nightly' }] },
  { id: 'data/etl', pods: { batch: 7 },
    containers: [{ name: 'etl', cpu: [4000, 6000, 2300], memory: [12288, 16384, 8000], load: 'nightly' }] },
  { id: 'ml/inference', pods: { gpu: 5 },
    containers: [{ name: 'server', cpu: [3000, 4000, 1900], memory: [12288, 16384, 9800], load: 'daily', gpus: 1 }] },
  { id: 'data/reports', age: SCHEDULES_AGE, pods: { batch: 2 },
    containers: [{ name: 'reports', cpu: [6000, 8000, 500], memory: [16384, 24576, 2500] }] },
  { id: 'shop/recommender', age: 15 * HOUR, pods: { general: 6 },
    containers: [{ name: 'recommender', cpu: [2000, 3000, 900], memory: [4096, 6144, 2900], load: 'daily' }] },
  { id: 'shop/thumbnails', age: 2 * HOUR, pods: { general: 1 },
    containers: [{ name: 'resize', cpu: [200, 1000, 350], memory: [256, 256, 60], killedAfter: 20 * MINUTE }] },
  { id: 'ml/trainer', age: 2 * HOUR, kind: 'StatefulSet', pods: { gpu: 3 },
    containers: [{ name: 'trainer', cpu: [4000, 8000, 3800], memory: [16384, 24576, 14000], gpus: 2 }] },
];
