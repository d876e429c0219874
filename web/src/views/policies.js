// Resource policies and scheduler domains.
import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask } from '../answers.js';
import { SHARE, amount, counted, dayAndMinute, number } from '../format.js';
import { figureColumns } from '../parts/bars.js';
import { badge, card, empty, heading, warnings, when } from '../parts/blocks.js';
import { paged, table } from '../parts/table.js';

/** @param {Subset} subset */
function filling({ pods, maxReplicas, maxReplicasRatio }) {
  const bounds = [maxReplicas !== null && number(maxReplicas),
    maxReplicasRatio != null && `at most ${amount(SHARE, maxReplicasRatio)} of the replicas`];
  return html`<strong>${number(pods)}</strong>
    <span class="muted">of ${bounds.filter(Boolean).join(', and ') || 'any number'}</span>`;
}

/** @param {Policy} policy */
const policyCard = ({ namespace, name, subsets, outside, gated }) => card(`Policy ${namespace}/${name}`,
  table(`subsets of ${namespace}/${name}`, subsets, [
    { title: 'Subset, in order', cell: (it) => `${subsets.indexOf(it) + 1}. ${it.name}` },
    { title: 'Pods', kind: 'number', cell: filling },
    { title: 'Waiting', kind: 'number', cell: (it) => (it.waiting ? badge('warning', number(it.waiting)) : 0) },
    { title: 'Nodes', kind: 'number', cell: (it) => it.nodes },
    ...figureColumns(['requested', 'used']),
  ]), html`${outside ? badge('warning', `${counted(outside, 'pod')} in no subset`) : ''}
    ${gated ? badge('warning', `${counted(gated, 'pod')} held by Allot's gate`) : ''}
    <span class="muted hint">CPU and memory are those of each subset's nodes</span>`);

/** @param {List<Policy>} list */
function policyCards(list) {
  const { shown, pager } = paged('policies', list.items, 10);
  return html`${warnings(list.warnings)} ${shown.length
    ? html`${shown.map(policyCard)}${pager}`
    : card('Resource policies', empty('There is none. A ResourcePolicy orders the pools that a workload may use.'))}`;
}

const decisionsCard = () => card('Latest decisions', when(ask('decisions', { at: at(), limit: 200 }), ({ items }) =>
  table('decisions', items.toReversed(), [
    { title: 'Time', cell: (it) => dayAndMinute(it.time) },
    { title: 'Pod', value: (it) => `${it.namespace}/${it.pod}` },
    { title: 'Action', value: (it) => it.action },
    { title: 'Message', kind: 'prose', cell: (it) => it.message },
  ], { none: 'None. Allot decides only where placement is enforced.', size: 8 })));

export const policiesView = () => html`
  ${heading('Policies and domains')}
  ${when(ask('resourcepolicies', { at: at() }), policyCards)}
  ${card('Scheduler domains', when(ask('domains', { at: at() }), ({ items }) => table('domains', items, [
    { title: 'Domain', value: (it) => it.name },
    { title: 'Scheduler names', cell: (it) => it.schedulerNames.join(', ') },
    { title: 'Other pods', cell: (it) => (it.exclusive ? 'Kept out' : 'Allowed') },
    { title: 'Nodes', kind: 'number', value: (it) => it.nodes.length },
    { title: 'Pods', kind: 'number', value: (it) => it.pods },
    ...figureColumns(['requested', 'used']),
  ], { none: 'There is none. A SchedulerDomain holds the pods of a scheduler name to some nodes.' })),
  html`<a href=${link([], { group: ':domain' })}>Show on the map</a>`)}
  ${decisionsCard()}`;
