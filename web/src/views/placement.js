// What-ifs, and the pods that are Pending now.
import { html } from '../../vendor/lit-html.js';
import { amend, amended, at, choice, setting } from '../address.js';
import { ask, refresh } from '../answers.js';
import { byName, groupBy } from '../collections.js';
import { MINUTE, causesText, counted, number } from '../format.js';
import { badge, card, empty, heading, warnings, when } from '../parts/blocks.js';
import { submitted, switcher, valueOf } from '../parts/controls.js';
import { nodeLink, podLink } from '../parts/links.js';
import { SOME, cutShort } from '../parts/lists.js';
import { table } from '../parts/table.js';
import { reasonOf } from '../parts/why.js';

const MAX_NODES = 60;
const SAMPLE = `apiVersion: apps/v1
kind: Deployment
metadata: {name: trial}
spec:
  replicas: 6
  template:
    spec:
      containers:
        - name: app
          resources: {requests: {cpu: 500m, memory: 1Gi}}`;

/** A manifest may hold secrets, so it stays out of the address. */
const manifest = { draft: '', sent: '' };

/** @param {Spot[]} spots @param {string} sign */
function nodeChips(spots, sign) {
  const nodes = [...groupBy(spots, (spot) => spot.node ?? '')].sort((a, b) => byName(a[0], b[0]));
  return html`<ul class="chips">
    ${nodes.slice(0, MAX_NODES).map(([node, some]) => html`<li title=${some.flatMap((it) => it.pod ?? []).join(', ')}>
      ${node ? nodeLink(node) : 'on no node'} <strong>${sign}${number(some.length)}</strong></li>`)}
    ${nodes.length > MAX_NODES ? html`<li>and ${counted(nodes.length - MAX_NODES, 'more node')}</li>` : ''}</ul>`;
}

/** @param {Placement} placement @param {string | null} subset */
function subsetRow(placement, subset) {
  const within = (/** @type {Spot[]} */ spots) => spots.filter((spot) => spot.subset === subset);
  const add = within(placement.add), remove = within(placement.remove), pending = within(placement.pending);
  return html`<div class="subset" data-subset=${subset ?? ''}>
    <h4>${subset ?? (placement.policy ? 'No subset' : 'Any node')}</h4>
    <div>
      ${add.length ? html`<p>${counted(add.length, 'pod')} added</p>${nodeChips(add, '+')}` : ''}
      ${remove.length ? html`<p>${counted(remove.length, 'pod')} removed</p>${nodeChips(remove, '−')}` : ''}
      ${[...groupBy(pending, (spot) => causesText(spot.causes ?? []))].map(([reasons, some]) => html`
        <p class="unplaced">${badge('warning', `${number(some.length)} Pending`)} ${reasons}</p>`)}
    </div></div>`;
}

/** @param {Placement} placement */
function outcome(placement) {
  const { namespace, kind, name, policy, existing, add, remove, pending } = placement;
  const subsets = new Set([...add, ...remove, ...pending].map((spot) => spot.subset));
  // A pod that exists but has no node is among those added or Pending, by name.
  const kept = existing - remove.length - [...add, ...pending].filter((spot) => spot.pod).length;
  /** @type {[string, number, string][]} */
  const parts = [['kept', kept, 'as they are'], ['added', add.length, 'added'],
    ['removed', remove.length, 'removed'], ['pending', pending.length, 'Pending']];
  const some = parts.filter(([, count]) => count > 0);
  return html`<div class="outcome">
    <h3>${pending.length ? badge('critical', 'Does not fit') : badge('good', 'Fits')} ${kind} ${namespace}/${name}
      ${policy && html`<span class="muted">under the policy ${policy}</span>`}</h3>
    <div class="stack" aria-hidden="true">
      ${some.map(([part, count]) => html`<i class=${part} .style=${`flex-grow: ${count}`}></i>`)}</div>
    <div class="legend">${some.map(([part, count, text]) => html`
      <span><i class="swatch ${part}"></i><strong>${number(count)}</strong> ${text}</span>`)}</div>
    ${subsets.size ? [...subsets].map((subset) => subsetRow(placement, subset)) : empty('Nothing would change.')}
  </div>`;
}

/** @param {Query} query @param {string} body */
const result = (query, body) => when(
  ask('placements', { ...query, replicas: setting('replicas'), at: at() }, { body, every: MINUTE }),
  (list) => html`${list.items.map(outcome)}${warnings(list.warnings)}`);

/** The largest workloads whose names hold what has been typed. */
const offered = () =>
  ask('workloads', { ...SOME, limit: 200, search: setting('find'), at: at() }, { every: MINUTE }).data?.items ?? [];

/** @param {PodGroup} workload */
const idOf = ({ namespace, kind, name }) => `${namespace}/${kind}/${name}`;

const firstChoices = () => html`${empty('Choose a workload to see where its pods would go.')}
  <div class="row picks">${offered().filter((it) => it.kind !== 'DaemonSet').slice(0, 6).map((it) => html`
    <a class="button" href=${amended({ workload: idOf(it), replicas: 2 * it.pods, find: null })}>
      Double ${it.namespace}/${it.name}</a>`)}</div>`;

function workloadField() {
  const chosen = setting('workload');
  const typed = (/** @type {Event} */ event) => amend({ find: valueOf(event).split('/').at(-1) });
  return html`<label class="field wide">Workload
    <input name="workload" list="workloads" required pattern="[^\\/]+/[^\\/]+/[^\\/]+" placeholder="namespace/Kind/name"
      title="namespace/Kind/name" autocomplete="off" .value=${chosen} @input=${typed}></label>
    <datalist id="workloads">${offered().map((it) => html`
      <option value=${idOf(it)}>${counted(it.pods, 'pod')}</option>`)}</datalist>`;
}

const manifestField = () => html`<label class="field wide">Manifest, in YAML or JSON
  <textarea name="manifest" rows="11" required spellcheck="false" placeholder=${SAMPLE} .value=${manifest.draft}
    @input=${(/** @type {Event} */ event) => (manifest.draft = valueOf(event))}></textarea></label>`;

function whatIfCard() {
  const pasted = choice('source', ['workload', 'manifest']) === 'manifest';
  const place = submitted((field) => {
    manifest.sent = field('manifest');
    amend({ workload: field('workload'), replicas: field('replicas'), find: null });
    refresh('placements');
  });
  const [namespace, ...workload] = setting('workload').split('/');
  const answer = pasted
    ? manifest.sent && result({}, manifest.sent)
    : namespace && result({ namespace, workload: workload.join('/') }, '');
  return card('What if', html`<div class="what-if">
    <form @submit=${place}>
      ${pasted ? manifestField() : workloadField()}
      <div class="row">
        <label class="field">Replicas
          <input name="replicas" type="number" min="0" max="150000" placeholder="As is" .value=${setting('replicas')}
            @change=${(/** @type {Event} */ event) => /** @type {HTMLInputElement} */ (event.target).checkValidity()
              && amend({ replicas: valueOf(event) })}>
        </label>
        <button class="primary">Place</button>
      </div>
      <p class="muted">This changes nothing in the cluster.</p>
    </form>
    <div aria-live="polite">
      ${answer || (pasted ? empty('Paste a manifest to see where its pods would go.') : firstChoices())}
    </div>
  </div>`, switcher('Source', 'source', [['workload', 'Choose a workload'], ['manifest', 'Paste a manifest']],
    pasted ? 'manifest' : 'workload'));
}

/** Each reason is a what-if, of which the aggregator runs eight at once; hence the short pages. */
const pendingCard = () => card('Pending pods', when(ask('pods', { pending: true, ...SOME, at: at() }), (list) => html`
  ${table('pending', list.items, [
    { title: 'Pod', value: (pod) => `${pod.namespace}/${pod.name}`,
      cell: (pod) => podLink(pod.namespace, pod.name, `${pod.namespace}/${pod.name}`) },
    { title: 'Reason', kind: 'prose', cell: reasonOf },
  ], { none: 'Every pod has a node.', size: 5, order: 'pod' })}${cutShort(list)}`));

export const placementView = () => html`${heading('Placement')} ${whatIfCard()} ${pendingCard()}`;
