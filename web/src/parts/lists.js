// Tables of nodes, namespaces, workloads and pods.
import { at } from '../address.js';
import { number } from '../format.js';
import { figureColumns } from './bars.js';
import { badge } from './blocks.js';
import { namespaceLink, nodeLink, podLink, workloadLink } from './links.js';
import { QUOTA_COLUMN } from './quotas.js';
import { servedTable, table } from './table.js';

/** Empty where all is well. @param {ClusterNode} node */
export const troubleOf = (node) =>
  [node.ready === false && 'Not ready', node.unschedulable && 'Cordoned', node.stale && 'Stale']
    .filter(Boolean).join(', ');

/** @param {ClusterNode} node */
export const nodeState = (node) => (troubleOf(node)
  ? badge(node.ready === false ? 'critical' : 'warning', troubleOf(node))
  : badge('good', node.kind === 'host' ? 'Reporting' : 'Ready'));

/** @param {Pod} pod */
export const isPending = (pod) => !pod.node && pod.phase !== 'Succeeded' && pod.phase !== 'Failed';

/** What keeps one of its containers from running, other than the usual start. @param {Pod} pod */
export const waitingReasonOf = (pod) => pod.containers.map((it) => it.waitingReason)
  .find((reason) => reason && reason !== 'ContainerCreating' && reason !== 'PodInitializing');

/** @param {Pod} pod */
export function podState(pod) {
  if (pod.planned) return badge('idle', 'Planned');
  if (pod.terminating) return badge('idle', 'Terminating');
  const trouble = waitingReasonOf(pod);
  if (trouble) return badge('critical', trouble);
  if (pod.gated) return badge('warning', 'Held by Allot');
  if (isPending(pod) || pod.phase === 'Pending') return badge('warning', 'Pending');
  if (pod.phase === 'Failed') return badge('critical', 'Failed');
  return pod.stale ? badge('warning', 'Stale') : badge(pod.phase === 'Running' ? 'good' : 'idle', pod.phase ?? 'Bound');
}

/** @param {ClusterNode[]} nodes */
export const nodeTable = (nodes) => table('nodes', nodes, [
  { title: 'Node', value: (node) => node.name, cell: (node) => nodeLink(node.name) },
  { title: 'State', value: (node) => troubleOf(node) || null, cell: nodeState },
  { title: 'Pods', kind: 'number', value: (node) => node.pods },
  ...figureColumns(),
], { order: 'node' });

/** @param {ClusterNode[]} hosts */
export const hostTable = (hosts) => table('hosts', hosts, [
  { title: 'Host', value: (host) => host.name, cell: (host) => nodeLink(host.name) },
  { title: 'State', value: (host) => troubleOf(host) || null, cell: nodeState },
  ...figureColumns(['limits', 'used']),
], { order: 'host' });

/** @type {import('./table.js').Column<PodGroup>[]} */
const GROUP_COLUMNS = [
  { title: 'Pods', kind: 'number', sort: 'pods', value: (it) => it.pods },
  { title: 'Pending', kind: 'number', sort: 'pending',
    cell: (it) => (it.pending ? badge('warning', number(it.pending)) : 0) },
  ...figureColumns(),
];

/** @param {Query} filter @param {string} none */
export const namespaceTable = (filter, none) => servedTable('namespaces', 'namespaces', { ...filter, at: at() }, [
  { title: 'Namespace', sort: 'name', cell: (it) => namespaceLink(it.name) },
  ...GROUP_COLUMNS,
  QUOTA_COLUMN,
], { none, order: '-memory-requested' });

/** @param {Query} filter @param {string} none */
export const workloadTable = (filter, none) => servedTable('workloads', 'workloads', { ...filter, at: at() }, [
  { title: 'Workload', sort: 'name',
    cell: (it) => workloadLink(it.namespace, `${it.kind}/${it.name}`, `${it.namespace}/${it.name}`) },
  { title: 'Kind', sort: 'kind', value: (it) => it.kind },
  ...GROUP_COLUMNS,
], { none, order: '-memory-requested' });

/** @param {Query} filter @param {string} none */
export const podTable = (filter, none) => servedTable('pods', 'pods', { ...filter, at: at() }, [
  { title: 'Pod', sort: 'name',
    cell: (pod) => podLink(pod.namespace, pod.name, filter.namespace ? pod.name : `${pod.namespace}/${pod.name}`) },
  { title: 'State', sort: 'state', cell: podState },
  { title: 'Node', sort: 'node', cell: (pod) => nodeLink(pod.node) },
  ...figureColumns(),
], { none, order: 'pod' });
