// Tables of nodes, namespaces, workloads and pods.
import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask } from '../answers.js';
import { number } from '../format.js';
import { figureColumns } from './bars.js';
import { badge, notice, when } from './blocks.js';
import { namespaceLink, nodeLink, podLink, workloadLink } from './links.js';
import { table } from './table.js';

/** So many rows are fetched at most: those that request the most memory. */
export const SOME = { limit: 2000, sort: '-memory.requested' };

/** @param {List<unknown>} list */
export const cutShort = (list) => (list.continue
  ? notice('info', `There are more: these are the ${number(list.items.length)} that request the most memory.`)
  : '');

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

/** @param {Pod} pod */
export function podState(pod) {
  if (pod.planned) return badge('idle', 'Planned');
  if (pod.terminating) return badge('idle', 'Terminating');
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

/** @type {import('./table.js').Column<PodGroup>[]} */
const GROUP_COLUMNS = [
  { title: 'Pods', kind: 'number', value: (it) => it.pods },
  { title: 'Pending', kind: 'number', value: (it) => it.pending,
    cell: (it) => (it.pending ? badge('warning', number(it.pending)) : 0) },
  ...figureColumns(),
];

/** @param {List<PodGroup>} list @param {string} none */
export const namespaceTable = (list, none) => html`${table('namespaces', list.items, [
  { title: 'Namespace', value: (it) => it.name, cell: (it) => namespaceLink(it.name) },
  ...GROUP_COLUMNS,
], { none, order: '-memory-requested' })}${cutShort(list)}`;

/** @param {List<PodGroup>} list @param {string} none */
export const workloadTable = (list, none) => html`${table('workloads', list.items, [
  { title: 'Workload', value: (it) => `${it.namespace}/${it.name}`,
    cell: (it) => workloadLink(it.namespace, `${it.kind}/${it.name}`, `${it.namespace}/${it.name}`) },
  { title: 'Kind', value: (it) => it.kind },
  ...GROUP_COLUMNS,
], { none, order: '-memory-requested' })}${cutShort(list)}`;

/** @param {Query} filter @param {string} none */
export const podTable = (filter, none) => when(ask('pods', { ...filter, ...SOME, at: at() }), (list) => html`
  ${table('pods', list.items, [
    { title: 'Pod', value: (pod) => `${pod.namespace}/${pod.name}`,
      cell: (pod) => podLink(pod.namespace, pod.name, filter.namespace ? pod.name : `${pod.namespace}/${pod.name}`) },
    { title: 'State', value: (pod) => pod.phase, cell: podState },
    { title: 'Node', value: (pod) => pod.node, cell: (pod) => nodeLink(pod.node) },
    ...figureColumns(),
  ], { none, order: 'pod' })}${cutShort(list)}`);
