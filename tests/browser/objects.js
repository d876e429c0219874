// Small builders of objects and reports.
export const node = (name, labels = {}, more = {}) => ({
  apiVersion: 'v1', kind: 'Node', metadata: { name, labels },
  status: { capacity: { cpu: 4, memory: '8Gi', pods: 110, ...more } },
});

export const pod = (name, nodeName, requests = { cpu: 1, memory: '1Gi' }, metadata = {}) => ({
  apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace: 'shop', ...metadata },
  spec: { nodeName, containers: [{ name: 'app', resources: { requests, limits: requests } }] },
});

let sequence = 0;

export const report = (name, more = {}) => ({
  node: name, spool: 'test', sequence: ++sequence, time: new Date().toISOString(), intervalSeconds: 600,
  capacity: { cpu: 4000, memory: 2 ** 33 }, cpuUsed: 1000, memoryUsed: 2 ** 31, cgroups: [], ...more,
});

export const kill = (id, more = {}) => ({
  id, kind: 'oom-kill', time: new Date().toISOString(), scope: 'own', sources: ['kernel-log'], process: id,
  cgroup: `/system.slice/${id}.service`, limit: 2 ** 28, ...more,
});

export const deployment = (name, replicas, requests = { cpu: 1 }) => ({
  apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, namespace: 'shop' },
  spec: { replicas, selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: pod(name, undefined, requests).spec } },
});

export const own = (kind, name, spec) =>
  ({ apiVersion: 'allot.dev/v1alpha1', kind, metadata: { name, namespace: 'shop' }, spec });

/** What an agent reports of a pod whose uid is its name. */
export const cgroupOf = (name, more = {}) =>
  ({ path: `/kubepods/${name}`, kind: 'pod', podUid: name, cpuUsed: 870, memoryUsed: 2 ** 29, ...more });
