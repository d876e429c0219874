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
