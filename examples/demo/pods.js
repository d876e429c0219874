// The story's nodes, and its pods on them.
import { createHash } from 'node:crypto';
import { AGE, GI, MI, POOLS, WORKLOADS } from './story.js';

/** @param {string} text */
export const digest = (text) => createHash('sha256').update(text).digest('hex');

export const NODES = POOLS.flatMap((pool) => Array.from({ length: pool.nodes }, (_, i) => ({
  name: `${pool.name}-${i + 1}`,
  pool,
  zone: `zone-${'abc'[i % 3]}`,
  allocatable: { cpu: pool.cpu - 200, memory: pool.memory - GI },
})));

/**
 * @typedef {object} Pod
 * @property {string} namespace
 * @property {string} name
 * @property {string} app
 * @property {string} hash Of its template.
 * @property {string} uid
 * @property {string | undefined} node
 * @property {number} age
 * @property {import('./story.js').Workload} workload
 */

/** Puts each pod on the node of its pool that has the most CPU left. A pod that fits on none gets no node. */
function placePods() {
  const free = NODES.map(({ name, pool, allocatable }) => ({ name, pool, ...allocatable, gpus: pool.gpus ?? 0 }));
  return WORKLOADS.flatMap((workload) => {
    const [namespace = '', app = ''] = workload.id.split('/');
    const hash = digest(workload.id).slice(0, 9);
    const needs = workload.containers.reduce((sum, it) => ({
      cpu: sum.cpu + it.cpu[0], memory: sum.memory + it.memory[0] * MI, gpus: sum.gpus + (it.gpus ?? 0),
    }), { cpu: 0, memory: 0, gpus: 0 });
    // For each pod, the nodes that it may go to.
    const choices = workload.kind === 'DaemonSet'
      ? free.map((node) => [node])
      : Object.entries(workload.pods).flatMap(([pool, count]) =>
        Array.from({ length: count }, () => free.filter((node) => node.pool.name === pool)));
    return choices.map((candidates, i) => {
      const [node] = candidates
        .filter((it) => it.cpu >= needs.cpu && it.memory >= needs.memory && it.gpus >= needs.gpus)
        .sort((a, b) => b.cpu - a.cpu);
      for (const resource of /** @type {const} */ (['cpu', 'memory', 'gpus'])) {
        if (node) node[resource] -= needs[resource];
      }
      const id = digest(`${workload.id}${i}`);
      const suffix = workload.kind === 'StatefulSet' ? i : id.slice(0, 5);
      const name = workload.kind ? `${app}-${suffix}` : `${app}-${hash}-${suffix}`;
      const uid = id.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
      return { namespace, name, app, hash, uid, node: node?.name, age: workload.age ?? AGE, workload };
    });
  });
}

/** @type {Pod[]} */
export const PODS = placePods();
