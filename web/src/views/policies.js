// Resource policies and scheduler domains.
import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask } from '../answers.js';
import { counted, number } from '../format.js';
import { figureColumns } from '../parts/bars.js';
import { badge, card, empty, heading, warnings, when } from '../parts/blocks.js';
import { paged, table } from '../parts/table.js';

/** @param {Subset} subset */
const filling = ({ pods, maxReplicas }) =>
  html`<strong>${number(pods)}</strong>
    <span class="muted">of ${maxReplicas === null ? 'any number' : number(maxReplicas)}</span>`;

/** @param {Policy} policy */
const policyCard = ({ namespace, name, subsets, outside }) => card(`Policy ${namespace}/${name}`,
  table(`subsets of ${namespace}/${name}`, subsets, [
    { title: 'Subset, in order', cell: (it) => `${subsets.indexOf(it) + 1}. ${it.name}` },
    { title: 'Pods', kind: 'number', cell: filling },
    { title: 'Waiting', kind: 'number', cell: (it) => (it.waiting ? badge('warning', number(it.waiting)) : 0) },
    { title: 'Nodes', kind: 'number', cell: (it) => it.nodes },
    ...figureColumns(['requested', 'used']),
  ]), html`${outside ? badge('warning', `${counted(outside, 'pod')} in no subset`) : ''}
    <span class="muted hint">CPU and memory are those of each subset's nodes</span>`);

/** @param {List<Policy>} list */
function policyCards(list) {
  const { shown, pager } = paged('policies', list.items, 10);
  return html`${warnings(list.warnings)} ${shown.length
    ? html`${shown.map(policyCard)}${pager}`
    : card('Resource policies', empty('There is none. A ResourcePolicy orders the pools that a workload may use.'))}`;
}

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
  html`<a href=${link([], { group: ':domain' })}>Show on the map</a>`)}`;
