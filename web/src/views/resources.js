// Extended resources: the only view that changes anything.
import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask, refresh } from '../answers.js';
import { groupBy, sum } from '../collections.js';
import { amount, counted, exactAmount, number } from '../format.js';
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
addEventListener('callerchange', () => (report = ''));

/** @param {unknown} content */
function showOutcome(content) {
  report = content;
  repaint();
}

/** @param {() => Promise<void>} act @param {() => void} force Offered where pods request more than would be left. */
async function change(act, force) {
  showOutcome(notice('info', 'Sending…'));
  try {
    await act();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // A server that fails or times out may have applied it all the same.
    const isRefusal = error.status >= 400 && error.status < 500 && error.status !== 408;
    const forceButton = error.reason === 'below-requests' ? html`<button @click=${force}>Do it anyway</button>` : '';
    showOutcome(notice('critical', html`${isRefusal ? 'That was refused' : 'The outcome is unknown'}: ${error.message}
      ${forceButton}`));
  }
  refresh('extendedresources');
}

/** The nodes that would no longer have the resource. @param {string} resource @param {string} body */
async function losers(resource, body) {
  const holders = (/** @type {List<unknown>} */ list) => /** @type {ExtendedResource[]} */ (list.items)
    .flatMap((it) => it.nodes).filter((it) => it.wanted !== null).map((it) => it.node);
  const after = new Set(holders(
    await request('extendedresources', { dryRun: true, force: true }, { method: 'POST', body })));
  return holders(await request('extendedresources', { resource }, {})).filter((node) => !after.has(node));
}

/** It sends what the form shows now. @param {HTMLFormElement} form @param {string} [forced] The resource to force. */
function register(form, forced) {
  const field = (/** @type {string} */ key) => String(new FormData(form).get(key)).trim();
  const resource = field('resource'), pairs = field('selector').split(',').filter((pair) => pair.trim());
  const labels = pairs.map((pair) => pair.split('=').map((part) => part.trim()));
  const nodeSelector = Object.fromEntries(labels);
  // A label that was passed over would put the resource on more nodes than were meant.
  if (labels.some((parts) => parts.length !== 2) || Object.keys(nodeSelector).length < labels.length) {
    showOutcome(notice('critical', 'Write the node labels as key=value, each key once, with commas between them.'));
    return;
  }
  const name = field('name') || undefined;
  const body = JSON.stringify({ resource, quantity: field('quantity'), nodeSelector, name });
  change(async () => {
    const lost = await losers(resource, body), more = lost.length > 20 ? ` and ${lost.length - 20} more` : '';
    if (lost.length && !confirm(`This takes ${resource} off ${lost.slice(0, 20).join(', ')}${more}. Go on?`)) {
      return showOutcome(notice('info', 'Nothing was changed.'));
    }
    const answer = await request('extendedresources', { force: forced === resource || null }, { method: 'POST', body });
    return showOutcome([notice('good', `Registered ${resource}. Each agent adds it after its next report.`),
      warnings(answer.warnings)]);
  }, () => register(form, resource));
}

/** @param {ExtendedResource} registration @param {true} [force] */
function remove(registration, force) {
  change(async () => {
    const route = `extendedresources/${encodeURIComponent(registration.name ?? '')}`;
    const answer = await request(route, { force }, { method: 'DELETE' });
    showOutcome([notice('good', `Removed ${registration.resource}.`), warnings(answer.warnings)]);
  }, () => remove(registration, true));
}

/** @param {ExtendedResource} registration */
function edit({ resource, name, quantity, nodeSelector }) {
  const selector = Object.entries(nodeSelector ?? {}).map((pair) => pair.join('=')).join(', ');
  const fields = [...document.querySelectorAll('main form input')].filter((it) => it instanceof HTMLInputElement);
  const values = new Map(Object.entries({ resource, name, selector, quantity: exactAmount(quantity) }));
  for (const field of fields) field.value = values.get(field.name) ?? '';
  fields.find((it) => it.name === 'quantity')?.focus();
}

/** @param {ExtendedResource} it */
function buttons(it) {
  const { resource, name, nodes, storedIn } = it;
  if (!name || storedIn === 'file') return html`<span class="muted">${name ? 'Set in a file' : ''}</span>`;
  const confirmed = () => confirm(`Remove ${resource} from ${counted(nodes.length, 'node')}?`);
  return html`<button aria-label="Edit ${name}" @click=${() => edit(it)}>Edit</button>
    <button aria-label="Remove ${resource}" @click=${() => confirmed() && remove(it)}>Remove</button>`;
}

/** @param {ExtendedResource[]} items @param {boolean} mayChange */
const registrations = (items, mayChange) => table('resources', items, [
  { title: 'Resource', value: (it) => it.resource },
  { title: 'For each node', kind: 'number', value: (it) => it.quantity,
    cell: (it) => exactAmount(it.quantity) },
  { title: 'Requested', kind: 'number', cell: (it) => amount(it.resource, sum(it.nodes, (node) => node.requested)) },
  { title: 'Node labels',
    cell: ({ nodeSelector }) =>
      nodeSelector && (Object.keys(nodeSelector).length ? chips(nodeSelector) : 'Every node') },
  { title: 'Nodes', cell: (it) => (it.nodes.length
    ? [...groupBy(it.nodes, (node) => node.state)]
      .map(([state, some]) => badge(TONES[state], `${number(some.length)} ${state}`))
    : 'None matches') },
  ...mayChange ? [{ title: 'Change', cell: buttons }] : [],
], { none: 'None is registered. An extended resource lets pods ask for something that Kubernetes doesn\'t count.' });

/** @param {ExtendedResource[]} items */
function onNodes(items) {
  const rows = items.flatMap(({ resource, nodes }) => nodes.map((node) => ({ resource, ...node })));
  return rows.length
    ? card('On each node', table('states', rows, [
      { title: 'Resource', value: (it) => it.resource },
      { title: 'Node', value: (it) => it.node, cell: (it) => nodeLink(it.node) },
      { title: 'State', value: (it) => it.state, cell: (it) => html`${badge(TONES[it.state], it.state)} ${it.error}` },
      { title: 'Wanted', kind: 'number', cell: (it) => exactAmount(it.wanted) },
      { title: 'Allocatable', kind: 'number', cell: (it) => exactAmount(it.allocatable) },
      { title: 'Requested', kind: 'number', cell: (it) => amount(it.resource, it.requested) },
    ], { size: 10 }))
    : '';
}

const form = () => html`<form class="row" @submit=${submitted((_, sent) => register(sent))}>
  <label class="field wide">Resource <input name="resource" required placeholder="example.com/scratch"></label>
  <label class="field">Amount for each node <input name="quantity" required placeholder="800Gi"></label>
  <label class="field wide">Node labels, or none for every node <input name="selector" placeholder="disk=ssd"></label>
  <label class="field">Name, to register it twice <input name="name"></label>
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
