import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask } from '../answers.js';
import { MINUTE, amount, duration, resourceName } from '../format.js';
import { card, warnings, when } from './blocks.js';
import { workloadLink } from './links.js';
import { table } from './table.js';

/** @param {string} resource @param {Amount | undefined} now @param {Amount | undefined} advised */
function change(resource, now, advised, atLeast = false) {
  const before = now ? amount(resource, now) : 'none';
  if (advised == null || advised === now) return html`<span class="muted">${before}</span>`;
  return html`<span class="muted">${before} →</span>
    <strong>${atLeast ? '≥ ' : ''}${amount(resource, advised)}</strong>`;
}

/** @param {string} resource @returns {import('./table.js').Column<Recommendation>[]} */
export const columnsOf = (resource) => [
  { title: `${resourceName(resource)} request`, kind: 'number', value: (it) => it.resources[resource]?.freed,
    cell: ({ resources: { [resource]: it } }) => html`
      ${change(resource, it?.request, it?.recommendedRequest, it?.lowerBound)}
      ${it?.freed
? html`<small>${it.freed > 0 ? 'frees' : 'takes'}
        ${amount(resource, Math.abs(it.freed))}</small>`
: ''}` },
  { title: `${resourceName(resource)} limit`, kind: 'number',
    cell: ({ resources: { [resource]: it } }) => html`
      ${change(resource, it?.limit, resource === 'cpu' ? it?.patchLimit : it?.recommendedLimit, it?.lowerBound)}
      ${it?.peak == null ? '' : html`<small>peak ${amount(resource, it.peak)}</small>`}` },
];

/** @param {Recommendation} it */
export const idOf = ({ namespace, kind, workload, container }) => [namespace, kind, workload, container].join('/');

/** @param {Recommendation} it */
export const basis = (it) => html`
  ${it.state === 'ready'
    ? `From ${duration(1000 * it.observedSeconds)} of use${it.pods > 1 ? ', added up over its pods' : ''}`
    : 'None yet'}
  ${it.notes.map((note) => html`<small>${note}</small>`)}
  ${it.state === 'ready'
    ? html`<p><a href=${link(['sizing'], { namespace: it.namespace, proposal: idOf(it) })}>See the proposal</a></p>`
    : ''}`;

/** @param {Query} filter */
export const recommendationsCard = (filter) => card('Recommendation',
  when(ask('recommendations', { ...filter, at: at() }, { every: 5 * MINUTE }), (list) => html`
    ${table('recommendations', list.items, [
      { title: 'Container', value: (it) => `${it.namespace}/${it.workload}/${it.container}`, cell: (it) => html`
        ${it.container}
        <small>${workloadLink(it.namespace, `${it.kind}/${it.workload}`, `${it.namespace}/${it.workload}`)}</small>` },
      ...columnsOf('cpu'),
      ...columnsOf('memory'),
      { title: 'Basis', kind: 'prose', cell: basis },
    ], { none: 'None: no container here has been measured.', size: 6, order: '-cpu-request' })}
    ${warnings(list.warnings)}
    ${list.continue && warnings([`These are only the first ${list.items.length}. Open a workload for its own.`])}`));
