// Extended resources: the only view that changes anything.
import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask, refresh } from '../answers.js';
import { groupBy, sum } from '../collections.js';
import { amount, counted, number } from '../format.js';
import { badge, card, chips, heading, notice, warnings, when } from '../parts/blocks.js';
import { submitted } from '../parts/controls.js';
import { nodeLink } from '../parts/links.js';
import { table } from '../parts/table.js';
import { repaint } from '../repaint.js';
import { Failure, request } from '../request.js';

/** @type {Record<ResourceOnNode['state'], import('../parts/blocks.js').Tone>} */
const TONES = { ready: 'good', pending: 'past', removing: 'past', failed: 'critical' };

/** What came of the last change. @type {unknown} */
let report = '';
addEventListener('hashchange', () => (report = ''));

/** @param {unknown} content */
function showOutcome(content) {
  report = content;
  repaint();
}

/** @param {string} route @param {{method: string, body?: string}} options @param {string} done @param {true} [force] */
async function change(route, options, done, force) {
  showOutcome(notice('info', 'Sending…'));
  try {
    const answer = await request(route, { force }, options);
    showOutcome(html`${notice('good', done)}${warnings(answer.warnings)}`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const lead = error.status === 0 ? 'It is not known whether that was done' : 'That was refused';
    const forceButton = error.reason === 'below-requests'
      ? html`<button @click=${() => change(route, options, done, true)}>Do it anyway</button>`
      : '';
    showOutcome(notice('critical', html`${lead}: ${error.message} ${forceButton}`));
  }
  refresh('extendedresources');
}

const register = submitted((field) => {
  const resource = field('resource').trim(), pairs = field('selector').split(',').filter((pair) => pair.trim());
  const labels = pairs.map((pair) => pair.split('=').map((part) => part.trim()));
  const nodeSelector = Object.fromEntries(labels);
  // A label that was passed over would put the resource on more nodes than were meant.
  if (labels.some((parts) => parts.length !== 2) || Object.keys(nodeSelector).length < labels.length) {
    showOutcome(notice('critical', 'Write the node labels as key=value, each key once, with commas between them.'));
    return;
  }
  const body = JSON.stringify({ resource, quantity: field('quantity').trim(), nodeSelector });
  change('extendedresources', { method: 'POST', body },
    `Registered ${resource}. Each agent adds it after its next report.`);
});

/** @param {ExtendedResource} it */
function removeButton({ resource, name, nodes, storedIn }) {
  if (!name || storedIn === 'file') return html`<span class="muted">${name ? 'Set in a file' : ''}</span>`;
  const remove = () => confirm(`Remove ${resource} from ${counted(nodes.length, 'node')}?`)
    && change(`extendedresources/${encodeURIComponent(name)}`, { method: 'DELETE' }, `Removed ${resource}.`);
  return html`<button aria-label="Remove ${resource}" @click=${remove}>Remove</button>`;
}

/** @param {ExtendedResource[]} items @param {boolean} mayChange */
const registrations = (items, mayChange) => table('resources', items, [
  { title: 'Resource', value: (it) => it.resource },
  { title: 'For each node', kind: 'number', value: (it) => it.quantity,
    cell: (it) => amount(it.resource, it.quantity) },
  { title: 'Requested', kind: 'number', cell: (it) => amount(it.resource, sum(it.nodes, (node) => node.requested)) },
  { title: 'Node labels',
    cell: ({ nodeSelector }) =>
      nodeSelector && (Object.keys(nodeSelector).length ? chips(nodeSelector) : 'Every node') },
  { title: 'Nodes', cell: (it) => (it.nodes.length
    ? [...groupBy(it.nodes, (node) => node.state)]
      .map(([state, some]) => badge(TONES[state], `${number(some.length)} ${state}`))
    : 'None matches') },
  ...mayChange ? [{ title: 'Change', cell: removeButton }] : [],
], { none: 'None is registered. An extended resource lets pods ask for something that Kubernetes doesn\'t count.' });

/** @param {ExtendedResource[]} items */
function onNodes(items) {
  const rows = items.flatMap(({ resource, nodes }) => nodes.map((node) => ({ resource, ...node })));
  return rows.length
    ? card('On each node', table('states', rows, [
      { title: 'Resource', value: (it) => it.resource },
      { title: 'Node', value: (it) => it.node, cell: (it) => nodeLink(it.node) },
      { title: 'State', value: (it) => it.state, cell: (it) => html`${badge(TONES[it.state], it.state)} ${it.error}` },
      { title: 'Wanted', kind: 'number', cell: (it) => amount(it.resource, it.wanted) },
      { title: 'Allocatable', kind: 'number', cell: (it) => amount(it.resource, it.allocatable) },
      { title: 'Requested', kind: 'number', cell: (it) => amount(it.resource, it.requested) },
    ], { size: 10 }))
    : '';
}

const form = () => html`<form class="row" @submit=${register}>
  <label class="field wide">Resource <input name="resource" required placeholder="example.com/scratch"></label>
  <label class="field">Amount for each node <input name="quantity" required placeholder="800Gi"></label>
  <label class="field wide">Node labels, or none for every node <input name="selector" placeholder="disk=ssd"></label>
  <button class="primary">Register</button></form>`;

export function resourcesView() {
  const answer = ask('extendedresources', { at: at() }), caller = ask('whoami').data?.items[0];
  const mayChange = !at() && caller?.mayRegisterResources === true;
  const refusal = at() ? 'The past can\'t be changed.' : 'You may not change extended resources.';
  return html`
    ${heading('Extended resources')} ${warnings(answer.data?.warnings)}
    <div class="report" role="status">${report}</div>
    ${card('Registered', when(answer, ({ items }) => registrations(items, mayChange)))}
    ${card('Register or change one', mayChange ? form() : html`<p class="muted">${refusal}</p>`)}
    ${onNodes(answer.data?.items ?? [])}`;
}
