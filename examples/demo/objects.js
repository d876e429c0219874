// The story as Kubernetes objects.
import { NODES, PODS, digest } from './pods.js';
import { AGE, CORDONED, DAY, HOUR, POOLS, SCHEDULES_AGE } from './story.js';

const GPU = 'example.com/gpu';

/** @param {number} time */
export const timeText = (time) => new Date(time).toISOString();

/** @param {typeof NODES[number]} node @param {string} creationTimestamp */
function nodeObject({ name, pool, zone, allocatable }, creationTimestamp) {
  const amounts = (/** @type {{cpu: number, memory: number}} */ { cpu, memory }) =>
    ({ cpu: `${cpu}m`, memory, pods: 40, ...pool.gpus && { [GPU]: pool.gpus } });
  const labels = { 'allot.dev/example': 'true', pool: pool.name, 'topology.kubernetes.io/zone': zone };
  const owned = JSON.stringify({ [GPU]: { quantity: String(pool.gpus), from: 'aggregator' } });
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, creationTimestamp, labels, annotations: pool.gpus && { 'allot.dev/extended-resources': owned } },
    spec: { unschedulable: name === CORDONED, taints: pool.taint ? [{ key: pool.taint, effect: 'NoSchedule' }] : [] },
    status: {
      capacity: amounts(pool), allocatable: amounts(allocatable), conditions: [{ type: 'Ready', status: 'True' }],
    },
  };
}

/** @param {import('./story.js').Workload} workload */
function podSpec({ pods, containers }) {
  const [pool, ...others] = Object.keys(pods);
  const taint = POOLS.find((it) => it.name === pool)?.taint;
  return {
    ...pool && !others.length && { nodeSelector: { pool } },
    ...taint && { tolerations: [{ key: taint, operator: 'Exists' }] },
    ...pool === 'batch' && { schedulerName: 'batch' },
    containers: containers.map(({ name, cpu, memory, gpus }) => ({
      name,
      image: `example.com/${name}`,
      resources: {
        requests: { cpu: `${cpu[0]}m`, memory: `${memory[0]}Mi` },
        limits: { ...cpu[1] && { cpu: `${cpu[1]}m` }, memory: `${memory[1]}Mi`, ...gpus && { [GPU]: gpus } },
      },
    })),
  };
}

/** @param {import('./pods.js').Pod} pod @param {number} start */
function podObject({ namespace, name, app, hash, uid, node, age, workload }, start) {
  const owner = workload.kind ? { kind: workload.kind, name: app } : { kind: 'ReplicaSet', name: `${app}-${hash}` };
  const statusOf = (/** @type {import('./story.js').Container} */ it) => ({
    name: it.name,
    containerID: `containerd://${digest(uid + it.name)}`,
    restartCount: it.killedAfter ? Math.floor(age / it.killedAfter) : 0,
    ...it.killedAfter && it.killedAfter < HOUR
      ? { state: { waiting: { reason: 'CrashLoopBackOff' } },
        lastState: { terminated: { reason: 'OOMKilled', exitCode: 137 } } }
      : { state: { running: { startedAt: timeText(start - age) } } },
  });
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      namespace, name, uid,
      creationTimestamp: timeText(start - age),
      labels: { app, ...!workload.kind && { 'pod-template-hash': hash } },
      ownerReferences: [{ ...owner, controller: true }],
    },
    spec: { ...podSpec(workload), nodeName: node },
    status: node
      ? { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }],
        containerStatuses: workload.containers.map(statusOf) }
      : { phase: 'Pending' },
  };
}

/** @param {import('./pods.js').Pod} pod The workload's first pod. */
const workloadObject = ({ namespace, app, workload }) => ({
  apiVersion: 'apps/v1',
  kind: workload.kind ?? 'Deployment',
  metadata: { namespace, name: app },
  spec: {
    replicas: PODS.filter((pod) => pod.workload === workload).length,
    selector: { matchLabels: { app } },
    template: { metadata: { labels: { app } }, spec: podSpec(workload) },
  },
});

/** @param {string} kind @param {string} id NAME or NAMESPACE/NAME @param {number} created @param {object} spec */
function allotObject(kind, id, created, spec) {
  const [name, namespace] = id.split('/').reverse();
  const metadata = { namespace, name, creationTimestamp: timeText(created) };
  return { apiVersion: 'allot.dev/v1alpha1', kind, metadata, spec };
}

/**
 * Whenever the demo starts, two firings that won't fit are ahead: a rebuild within a day, and a sale in four days.
 * @param {number} start
 */
function schedules(start) {
  const schedule = (/** @type {string} */ id, /** @type {[string, string, number][]} */ ...jobs) =>
    allotObject('CronHorizontalPodAutoscaler', id, start - SCHEDULES_AGE, {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: id.split('/')[1] },
      timeZone: 'UTC',
      jobs: jobs.map(([name, when, targetSize]) => ({ name, schedule: when, targetSize })),
    });
  const weekly = (/** @type {number} */ time) =>
    `0 0 ${new Date(time).getUTCHours()} * * ${new Date(time).getUTCDay()}`;
  return [
    schedule('shop/web', ['morning', '0 0 7 * * *', 28], ['night', '0 0 21 * * *', 12],
      ['sale', `0 0 13 * * ${new Date(start + 4 * DAY).getUTCDay()}`, 70]),
    schedule('search/crawler', ['rebuild', weekly(start + 18 * HOUR), 36], ['done', weekly(start + 26 * HOUR), 4]),
    schedule('data/etl', ['load', '0 30 1 * * *', 7], ['rest', '0 30 9 * * *', 2]),
  ];
}

/** @param {string} name @param {number} maxReplicas @param {string} pool */
const subset = (name, maxReplicas, pool) => ({
  name, maxReplicas, nodeSelectorTerm: [{ key: 'pool', operator: 'In', values: [pool] }],
  ...pool === 'spot' && { tolerations: [{ key: 'spot', operator: 'Exists', effect: 'NoSchedule' }] },
});

/** The cluster as it was `age` before the demo's start. @param {number} start @param {number} age */
export function objectsAt(start, age) {
  const pods = PODS.filter((pod) => pod.age >= age);
  const born = start - AGE;
  const items = [
    ...NODES.map((node) => nodeObject(node, timeText(born))),
    ...pods.map((pod) => podObject(pod, start)),
    ...pods.filter((pod, i) => pod.workload !== pods[i - 1]?.workload).map(workloadObject),
    allotObject('ResourcePolicy', 'shop/web', born,
      { selector: { app: 'web' }, subsets: [subset('on-demand', 8, 'general'), subset('spot', 100, 'spot')] }),
    allotObject('SchedulerDomain', 'batch', born,
      { schedulerNames: ['batch'], nodeSelector: ['pool:batch'], exclusive: true, enforce: true }),
    allotObject('ExtendedResource', 'gpu', born, { resource: GPU, quantity: 4, nodeSelector: { pool: 'gpu' } }),
    allotObject('PriceList', 'default', born, {
      currency: 'USD',
      nodes: POOLS.map(({ name, perHour }) => ({ matchLabels: { pool: name }, perHour })),
      resources: { cpu: '0.03', memory: '0.004', [GPU]: '0.90' },
    }),
    allotObject('FindingAcceptance', 'batch', born, {
      types: ['cpu-overcommit'], reason: 'Batch jobs may wait.', nodeSelector: { matchLabels: { pool: 'batch' } },
    }),
    ...age <= SCHEDULES_AGE ? schedules(start) : [],
  ];
  return { apiVersion: 'v1', kind: 'List', items };
}
