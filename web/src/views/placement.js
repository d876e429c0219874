// What-ifs, and the pods that are Pending now.
import { html } from '../../vendor/lit-html.js';
import { amend, amended, at, choice, setting } from '../address.js';
import { ask, refresh } from '../answers.js';
import { byName, groupBy } from '../collections.js';
import { MINUTE, causesText, counted, number } from '../format.js';
import { badge, card, empty, heading, notice, when } from '../parts/blocks.js';
import { submitted, switcher, valueOf } from '../parts/controls.js';
import { nodeLink, podLink } from '../parts/links.js';
import { servedTable, table } from '../parts/table.js';
import { costLine, otherWarnings, unknowns, verdictBadge, victimList } from '../parts/verdict.js';
import { reasonOf, stuckCard } from '../parts/why.js';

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
    ${nodes.slice(0, MAX_NODES).map(([node, some]) => html`<li>
      ${node ? nodeLink(node) : 'on no node'} <strong>${sign}${number(some.length)}</strong></li>`)}
    ${nodes.length > MAX_NODES ? html`<li>and ${counted(nodes.length - MAX_NODES, 'more node')}</li>` : ''}</ul>`;
}

/** @param {Spot} spot */
const isCreated = (spot) => spot.created !== false;

/** @param {Spot[]} spots @param {string} state */
const unplaced = (spots, state) => [...groupBy(spots, (spot) => causesText(spot.causes ?? []))].map(([reasons, some]) =>
  html`<p class="unplaced">${badge('warning', `${number(some.length)} ${state}`)} ${reasons}</p>`);

/** @param {Placement} placement @param {string | null} subset */
function subsetRow(placement, subset) {
  const within = (/** @type {Spot[]} */ spots) => spots.filter((spot) => spot.subset === subset);
  const add = within(placement.add), remove = within(placement.remove), pending = within(placement.pending);
  return html`<div class="subset" data-subset=${subset ?? ''}>
    <h4>${subset ?? (placement.policy ? 'No subset' : 'Any node')}</h4>
    <div>
      ${add.length ? html`<p>${counted(add.length, 'pod')} added</p>${nodeChips(add, '+')}` : ''}
      ${remove.length ? html`<p>${counted(remove.length, 'pod')} removed</p>${nodeChips(remove, '−')}` : ''}
      ${unplaced(pending.filter(isCreated), 'Pending')}
      ${unplaced(pending.filter((spot) => !isCreated(spot)), 'never created')}
    </div></div>`;
}

/**
 * Only the whole answer has a verdict. Where that is unknown, or is a no beside something unknown, a workload whose
 * pods all found a node is not known to fit.
 * @param {Placement} placement @param {Routes['placements']} answer @returns {Verdict}
 */
function verdictOf(placement, { verdict, unknown, items }) {
  if (verdict !== 'no' || items.length === 1) return verdict;
  if (placement.pending.length || placement.rollout?.complete === false) return 'no';
  return unknown.length ? 'unknown' : 'yes';
}

/** @param {Placement['rollout']} rollout */
const rolloutLine = (rollout) => rollout && html`<p class="rollout">
  ${badge(rollout.complete ? 'info' : 'warning', rollout.complete ? 'Rolls out' : 'Rollout stops')}
  ${rollout.strategy}: ${number(rollout.updated)} of ${counted(rollout.replicas, 'pod')} updated</p>`;

/** @param {Placement} placement */
const removals = ({ namespace, name, remove }) => (remove.length
  ? table(`removed from ${name}`, remove.map((spot, index) => ({ ...spot, index })), [
    { title: 'Removed, in order', cell: (it) => html`${it.index + 1}. ${it.pod && podLink(namespace, it.pod)}` },
    { title: 'Node', cell: (it) => nodeLink(it.node) },
  ], { size: 10 })
  : '');

/** @param {Placement} placement */
const maxLine = ({ max, limitedByCauses }) => (max === undefined
  ? ''
  : html`<p class="rollout">At most <strong>${number(max)}</strong> fit. ${causesText(limitedByCauses ?? [])}</p>`);

/** @param {Routes['placements']} answer */
function nodesLine({ nodesNeeded }) {
  if (nodesNeeded === undefined) return '';
  return notice('info', nodesNeeded === null
    ? 'No number of such nodes would help.'
    : `It takes ${counted(nodesNeeded, 'more node')} like ${setting('like')}.`);
}

/** @param {Placement} placement @param {Verdict} verdict */
function outcome(placement, verdict) {
  const { namespace, kind, name, policy, existing, add, remove, pending } = placement;
  const subsets = new Set([...add, ...remove, ...pending].map((spot) => spot.subset));
  // A pod that exists but has no node is among those added or Pending, by name.
  const kept = existing - remove.length - [...add, ...pending].filter((spot) => spot.pod).length;
  /** @type {[string, number, string][]} */
  const parts = [['kept', kept, 'as they are'], ['added', add.length, 'added'],
    ['removed', remove.length, 'removed'], ['pending', pending.filter(isCreated).length, 'Pending'],
    ['pending', pending.filter((spot) => !isCreated(spot)).length, 'never created']];
  const some = parts.filter(([, count]) => count > 0);
  return html`<div class="outcome">
    <h3>${verdictBadge(verdict, 'Fits', 'Does not fit')} ${kind} ${namespace}/${name}
      ${policy && html`<span class="muted">under the policy ${policy}</span>`}</h3>
    <div class="stack" aria-hidden="true">
      ${some.map(([part, count]) => html`<i class=${part} .style=${`flex-grow: ${count}`}></i>`)}</div>
    <div class="legend">${some.map(([part, count, text]) => html`
      <span><i class="swatch ${part}"></i><strong>${number(count)}</strong> ${text}</span>`)}</div>
    ${maxLine(placement)} ${rolloutLine(placement.rollout)} ${victimList(placement.preempt)}
    ${subsets.size ? [...subsets].map((subset) => subsetRow(placement, subset)) : empty('Nothing would change.')}
    ${removals(placement)}
  </div>`;
}

/** @param {Query} query @param {string} body */
const result = (query, body) => when(
  ask('placements', { ...query, replicas: setting('replicas'), like: setting('like'), max: setting('max'), at: at() },
    { body, every: MINUTE }),
  (list) => html`
    ${list.items.length > 1 ? html`<p>${verdictBadge(list.verdict, 'All of it fits', 'Not all of it fits')}</p>` : ''}
    ${nodesLine(list)}${costLine(list.costChange)}
    ${unknowns(list)}${list.items.map((it) => outcome(it, verdictOf(it, list)))}${otherWarnings(list)}`);

/** The largest workloads whose names hold what has been typed. */
const offered = () => ask('workloads', { sort: '-memory.requested', limit: 200, search: setting('find'), at: at() },
  { every: MINUTE }).data?.items ?? [];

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
    <input name="workload" list="workloads" required pattern="[^\\/]+(/[^\\/]+){1,2}" autocomplete="off"
      .value=${chosen} @input=${typed}><small>As namespace/name or namespace/Kind/name</small></label>
    <datalist id="workloads">${offered().map((it) => html`
      <option value=${idOf(it)}>${counted(it.pods, 'pod')}</option>`)}</datalist>`;
}

/** The answer is never one for another manifest, and Replicas was meant for the one before. @param {Event} event */
function edited(event) {
  const text = valueOf(event), isPaste = event instanceof InputEvent && event.inputType === 'insertFromPaste';
  const isOther = manifest.sent !== '' || isPaste;
  Object.assign(manifest, { draft: text, sent: '' });
  if (isOther) amend({ replicas: null });
}

/** A change of any field asks about all that the form shows. @param {Event} event */
function changed({ target }) {
  const { form } = /** @type {HTMLInputElement} */ (target);
  if (form?.checkValidity()) form.requestSubmit();
}

const manifestField = () => html`<label class="field wide">Manifest, in YAML or JSON
  <textarea name="manifest" rows="11" required spellcheck="false" placeholder=${SAMPLE} .value=${manifest.draft}
    @input=${edited}></textarea></label>`;

function whatIfCard() {
  const pasted = choice('source', ['workload', 'manifest']) === 'manifest';
  const place = submitted((field) => {
    manifest.sent = field('manifest');
    amend({ ...Object.fromEntries(['workload', 'replicas', 'like', 'max'].map((it) => [it, field(it)])), find: null });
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
            @change=${changed}>
        </label>
        <label class="field">Add nodes like
          <input name="like" placeholder="a node's name" .value=${setting('like')} @change=${changed}></label>
        <label class="inline"><input name="max" type="checkbox" value="true" .checked=${setting('max') !== ''}
          @change=${changed}> As many as fit</label>
        <button class="primary">Place</button>
      </div>
      <p class="muted">This changes nothing in the cluster.</p>
    </form>
    <div aria-live="polite">
      ${answer || (pasted ? empty('Paste a manifest, and press Place.') : firstChoices())}
    </div>
  </div>`, switcher('Source', 'source', [['workload', 'Choose a workload'], ['manifest', 'Paste a manifest']],
    pasted ? 'manifest' : 'workload'));
}

/** Each reason is a what-if, of which the aggregator runs eight at once; hence the short pages. */
const pendingCard = () => card('Pending pods', servedTable('pending', 'pods', { pending: true, at: at() }, [
  { title: 'Pod', sort: 'name', cell: (pod) => podLink(pod.namespace, pod.name, `${pod.namespace}/${pod.name}`) },
  { title: 'Reason', kind: 'prose', cell: reasonOf },
], { none: 'Every pod has a node.', size: 5, order: 'pod' }));

export const placementView = () => html`${heading('Placement')} ${whatIfCard()} ${stuckCard()} ${pendingCard()}`;
