// What agents would report of the story. Every figure is a function of time.
import { timeText } from './objects.js';
import { NODES, PODS, digest } from './pods.js';
import { DAY, GI, HOST, HOUR, MI, MINUTE, SILENT } from './story.js';

/** @typedef {import('./story.js').Container} Container @typedef {import('./pods.js').Pod} Pod */

/** A number from 0 to 1 that is always the same for one text. @param {string} text */
const seedOf = (text) => parseInt(digest(text).slice(0, 6), 16) / 2 ** 24;

/** Wanders between -1 and 1. @param {number} time @param {number} seed */
const wobble = (time, seed) => [3.1, 23, 71, 260].reduce((sum, minutes, i) =>
  sum + Math.sin(time / MINUTE / minutes * 2 + 40 * seed * (i + 1)) / 4, 0);

/** @param {Container['load']} load @param {number} time */
function busyness(load, time) {
  const afternoon = Math.cos((time - 14 * HOUR) / DAY * 2 * Math.PI);
  return 1 + (load === 'daily' ? 0.45 : load === 'nightly' ? -0.5 : 0) * afternoon;
}

/** How long a leaking container has run since it was last killed. @param {Pod} pod @param {number} period */
const uptime = (pod, period, /** @type {number} */ time) => (time + Math.round(seedOf(pod.uid) * period)) % period;

/** @param {Pod} pod @param {Container} container @param {number} time */
function memoryOf(pod, { memory: [, limit, usual], killedAfter, load }, time) {
  if (!killedAfter) {
    return Math.round(MI * usual * (0.9 + 0.1 * busyness(load, time) + 0.02 * wobble(time, seedOf(pod.uid))));
  }
  // A slow leak, and then a large allocation in its last 40 seconds.
  const run = uptime(pod, killedAfter, time);
  const burst = Math.floor(Math.max(0, run - killedAfter + 40_000) / 4000 + 0.9) / 10;
  return Math.round(MI * (usual + (limit - usual) * (0.65 * run / killedAfter + 0.345 * burst)));
}

/** @param {Container} container @param {number} time */
function pressureOf({ waits = 0, throttled = 0 }, time) {
  const cpu = (waits + throttled / 2) * (1 + 0.2 * wobble(time, waits));
  return { cpu, cpuFull: cpu, memory: 0, io: 0 };
}

/** @param {Pod} pod @param {Container} container @param {number} time */
function containerCgroup(pod, container, time) {
  const { name, cpu: [request, limit, usual], load } = container;
  const seed = seedOf(pod.uid);
  const cpuUsed = Math.min(limit || Infinity, Math.round(usual * busyness(load, time)
    * (0.9 + 0.2 * seed + 0.15 * wobble(time, seed) + 0.2 * wobble(time, seedOf(pod.namespace)))));
  const memoryUsed = memoryOf(pod, container, time);
  const containerId = digest(pod.uid + name);
  return {
    path: `/kubepods/burstable/pod${pod.uid}/${containerId}`,
    kind: 'container',
    podUid: pod.uid, containerId, namespace: pod.namespace, pod: pod.name, container: name,
    cpuShares: Math.floor(request * 1.024),
    cpuLimit: limit || null,
    cpuThrottled: limit ? container.throttled ?? 0 : null,
    pressure: pressureOf(container, time),
    cpuUsed,
    cpuPeak: Math.min(limit || Infinity, Math.round(cpuUsed * (1.25 + 0.1 * wobble(3 * time, seed)))),
    memoryLimit: container.memory[1] * MI,
    memoryUsed,
    memoryPeak: Math.min(container.memory[1] * MI, Math.round(memoryUsed * 1.02)),
  };
}

/** @template {string} Key @param {Record<Key, number | null>[]} cgroups @param {Key} key */
const total = (cgroups, key) => cgroups.reduce((sum, cgroup) => sum + (cgroup[key] ?? 0), 0);

/** @param {Record<'cpuUsed' | 'cpuPeak' | 'memoryUsed' | 'memoryPeak', number>[]} cgroups */
const useOf = (cgroups, cpu = 0, memory = 0) => ({
  cpuUsed: cpu + total(cgroups, 'cpuUsed'),
  cpuPeak: cpu + total(cgroups, 'cpuPeak'),
  memoryUsed: memory + total(cgroups, 'memoryUsed'),
  memoryPeak: memory + total(cgroups, 'memoryPeak'),
});

/** @param {Pod} pod @param {Pod[]} neighbours @param {number} from @param {number} until */
function killsOf(pod, neighbours, from, until) {
  const cgroupsAt = (/** @type {number} */ time) =>
    neighbours.flatMap((it) => it.workload.containers.map((container) => containerCgroup(it, container, time)));
  return pod.workload.containers.flatMap((container) => {
    const { killedAfter } = container;
    if (!killedAfter) return [];
    const kills = [];
    for (let time = until - uptime(pod, killedAfter, until); time > from; time -= killedAfter) {
      const { path, containerId, memoryLimit, memoryUsed } = containerCgroup(pod, container, time - 1);
      kills.push({
        id: `${pod.uid}-${time}`, kind: 'oom-kill', time: timeText(time), scope: 'own',
        sources: ['kernel-log', 'cgroup'],
        cgroup: path, podUid: pod.uid, containerId, namespace: pod.namespace, pod: pod.name, container: container.name,
        process: container.name, pid: 2000 + Math.floor(time / 1000) % 60_000, processes: 1, processMemory: memoryUsed,
        limit: memoryLimit, limitCgroup: path,
        memory: Array.from({ length: 60 }, (_, i) => time - 1 - (59 - i) * 1000)
          .map((then) => ({ time: timeText(then), used: memoryOf(pod, container, then) })),
        largest: cgroupsAt(time - 1).sort((a, b) => b.memoryUsed - a.memoryUsed).slice(0, 5).map((it) => ({
          cgroup: it.path, namespace: it.namespace, pod: it.pod, container: it.container, used: it.memoryUsed,
        })),
      });
    }
    return kills;
  });
}

/** @param {typeof NODES[number]} node @param {Pod[]} pods @param {number} from @param {number} until */
function nodeReport({ name, pool }, pods, from, until) {
  const kills = pods.flatMap((pod) => killsOf(pod, pods, from, until));
  const inPods = pods.map((pod) => pod.workload.containers.map((container) => {
    const cgroup = containerCgroup(pod, container, until);
    return kills.some((kill) => kill.cgroup === cgroup.path) ? { ...cgroup, memoryPeak: cgroup.memoryLimit } : cgroup;
  }));
  const podCgroups = pods.map((pod, i) => ({
    path: `/kubepods/burstable/pod${pod.uid}`, kind: 'pod', podUid: pod.uid, namespace: pod.namespace, pod: pod.name,
    cpuShares: Math.floor(1.024 * pod.workload.containers.reduce((sum, it) => sum + it.cpu[0], 0)),
    cpuLimit: total(inPods[i] ?? [], 'cpuLimit') || null,
    memoryLimit: total(inPods[i] ?? [], 'memoryLimit'),
    pressure: inPods[i]?.[0]?.pressure,
    ...useOf(inPods[i] ?? []),
  }));
  const use = useOf(podCgroups, 120, 700 * MI);
  return {
    node: name,
    capacity: { cpu: pool.cpu, memory: pool.memory },
    limits: { cpu: total(podCgroups, 'cpuLimit'), memory: total(podCgroups, 'memoryLimit') },
    ...use, cpuUsed: Math.min(pool.cpu, use.cpuUsed), cpuPeak: Math.min(pool.cpu, use.cpuPeak),
    cgroups: [...podCgroups, ...inPods.flat()],
    kills,
  };
}

/** @param {number} time */
function hostReport(time) {
  const cgroups = Object.entries({ backup: 900, 'nfs-server': 250, ssh: 5 }).map(([name, cpu]) => {
    const cpuUsed = Math.round(cpu * busyness('nightly', time) * (1 + 0.3 * wobble(time, seedOf(name))));
    return {
      path: `/system.slice/${name}.service`, kind: 'service', memoryLimit: name === 'backup' ? 4 * GI : null,
      cpuUsed, cpuPeak: Math.round(1.3 * cpuUsed), memoryUsed: (cpu + cpuUsed) * MI, memoryPeak: (cpu + cpuUsed) * MI,
    };
  });
  return {
    node: HOST.name, capacity: { cpu: HOST.cpu, memory: HOST.memory }, limits: { memory: 4 * GI },
    unbounded: { cpu: 3, memory: 2 }, ...useOf(cgroups, 30, 300 * MI), cgroups,
  };
}

/**
 * Each agent's report of the time from `from` to `until`.
 * @param {number} start When the demo started. @param {number} from @param {number} until
 */
export function reportsOf(start, from, until) {
  const reporting = NODES.filter((node) => node.name !== SILENT.node || until <= start - SILENT.age);
  const podsOn = (/** @type {string} */ node) => PODS.filter((pod) => pod.node === node && start - pod.age <= from);
  const reports = [...reporting.map((node) => nodeReport(node, podsOn(node.name), from, until)), hostReport(until)];
  return reports.map((report) => ({
    spool: 'example', sequence: until, time: timeText(until), hierarchy: 'v1',
    intervalSeconds: Math.min(until - from, HOUR) / 1000, ...report,
  }));
}
