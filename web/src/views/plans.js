// Drains and plans. Each asks the API a question, and changes nothing.
import { html } from '../../vendor/lit-html.js';
import { amend, at, choice, setting } from '../address.js';
import { ask } from '../answers.js';
import { MINUTE, causesText, counted } from '../format.js';
import { badge, card, empty, heading, when } from '../parts/blocks.js';
import { submitted, switcher, valueOf } from '../parts/controls.js';
import { beforeAndAfter, blockerTable, keptTable, outageTable, stepList } from '../parts/plan.js';
import { table } from '../parts/table.js';
import { costLine, otherWarnings, unknowns, verdictBadge } from '../parts/verdict.js';
import { repaint } from '../repaint.js';

/**
 * @typedef {object} Field
 * @property {string} name In the address and in the API.
 * @property {string} label
 * @property {string} example
 * @property {string} [flag] Of the command. Without it, the value is the command's argument.
 * @property {boolean} [required]
 * @property {string} [usual]
 * @property {boolean} [isSwitch]
 */

/** @type {Field} */
const SELECTOR = { name: 'labelSelector', label: 'Only these nodes', example: 'pool=spot', flag: '--selector' };
/** @type {Field} */
const LIKE = { name: 'like', label: 'New nodes like', example: 'a node\'s name', flag: '--like' };

/** @satisfies {Record<string, {title: string, question: string, fields: Field[]}>} */
const KINDS = {
  consolidate: { title: 'Consolidate', question: 'Which nodes can go together?', fields: [SELECTOR,
    { name: 'headroom', label: 'Keep free', example: '20%', flag: '--headroom' },
    { name: 'survive', label: 'Survive the loss of any', example: 'topology.kubernetes.io/zone', flag: '--survive' }] },
  drain: { title: 'Drain', question: 'Can these nodes be drained?', fields: [
    { name: 'drain', label: 'Node or selector', example: 'a name, or pool=spot', required: true }] },
  outage: { title: 'Outage', question: 'What if a zone, a pool or a node went dark now?', fields: [
    { name: 'by', label: 'Node label', example: 'pool', usual: 'topology.kubernetes.io/zone' }, SELECTOR] },
  replace: { title: 'Replace', question: 'How can a pool be upgraded?', fields: [
    { name: 'replace', label: 'Node or selector', example: 'pool=spot', required: true }, LIKE,
    { name: 'minSurge', label: 'New nodes in each wave, at least', example: '1', flag: '--min-surge' }] },
  room: { title: 'Make room', question: 'Which evictions let a Pending pod run?', fields: [
    { name: 'namespace', label: 'Namespace', example: 'shop', flag: '--namespace', required: true },
    { name: 'for', label: 'Pod or workload', example: 'Deployment/web', required: true }] },
  nodes: { title: 'Add nodes', question: 'Which new nodes would take what is Pending?', fields: [
    { ...LIKE, required: true },
    { name: 'wholeCluster', label: 'For all pods, in place of today\'s nodes', example: '', flag: '--whole-cluster',
      isSwitch: true }] },
};

/** What has been pasted for a kind of plan is too long for the address. @type {Map<string, string>} */
const pasted = new Map();
addEventListener('callerchange', () => pasted.clear());

/** @param {Field} field */
const valueIn = (field) => setting(field.name) || (field.usual ?? '');

/** @param {Routes['placements']} answer */
function drainResult(answer) {
  const drained = answer.drained ?? [];
  const spots = answer.items.flatMap((it) => [...it.add, ...it.pending]
    .map((spot) => ({ ...spot, name: `${it.namespace}/${spot.pod ?? it.name}` })));
  /** @type {PlanStep[]} */
  const steps = [
    ...spots.map((spot) => ({ action: /** @type {const} */ ('evict'), node: '', pod: null, to: spot.node ?? null })),
    ...drained.map((node) => ({ action: /** @type {const} */ ('remove'), node, pod: null, to: null })),
  ];
  return html`<h3>${verdictBadge(answer.verdict, 'Can be drained', 'Can\'t be drained')}
      ${drained.slice(0, 8).join(', ')} ${drained.length > 8 ? `and ${drained.length - 8} more` : ''}</h3>
    ${unknowns(answer)} ${blockerTable(answer.blockers, 'blockers', 'Blocked by')}
    ${answer.verdict === 'no' ? '' : beforeAndAfter(steps)}
    ${table('moves', spots.toSorted((a, b) => Number(Boolean(a.node)) - Number(Boolean(b.node))), [
      { title: 'Pod', cell: (it) => it.name },
      { title: 'Goes to', kind: 'prose',
        cell: (it) => it.node ?? html`${badge('warning', 'Pending')} ${causesText(it.causes ?? [])}` },
    ], { none: 'No pod would move.', size: 12 })}
    ${blockerTable(answer.holds, 'holds', 'Keeps an autoscaler from removing it')} ${otherWarnings(answer)}`;
}

/** @param {PlanStep[]} steps @param {Routes['plans']} plan */
function summaryOf(steps, { surge, starts }) {
  const count = (/** @type {PlanStep['action']} */ action) => steps.filter((it) => it.action === action).length;
  return [
    count('remove') && `${counted(count('remove'), 'node')} removed`,
    count('add') && `${counted(count('add'), 'node')} added`,
    count('evict') && counted(count('evict'), 'eviction'),
    surge && `a surge of ${surge}`,
    starts?.length && `${counted(starts.length, 'Pending pod')} started`,
  ].filter(Boolean).join(', ');
}

/** Steps that aren't known to work are not offered. @param {Routes['plans']} plan @param {string[] | null} script */
function planResult(plan, script) {
  const steps = plan.items.filter((it) => 'action' in it), outages = plan.items.filter((it) => 'verdict' in it);
  const verdict = plan.kind === 'outage'
    ? verdictBadge(plan.verdict, 'It survives each', 'Some would do harm')
    : verdictBadge(plan.verdict, steps.length ? 'It works' : 'Nothing to do', 'No plan');
  return html`<h3>${verdict} ${summaryOf(steps, plan)}</h3> ${costLine(plan.costChange)} ${unknowns(plan)}
    ${blockerTable(plan.blockers, 'blockers', 'Blocked by')} ${outages.length ? outageTable(outages) : ''}
    ${steps.length ? beforeAndAfter(steps) : ''}
    ${steps.length && plan.verdict === 'yes' ? stepList(steps, script) : ''}
    ${keptTable(plan.kept)} ${otherWarnings(plan)}`;
}

/** @param {Field} field */
function argumentOf(field) {
  if (field.isSwitch) return field.flag ?? '';
  return (field.flag ? `${field.flag}=` : '') + valueIn(field);
}

/** @param {Field} field @param {keyof KINDS} kind */
const isNeeded = (field, kind) => Boolean(field.required) && !(field.name === 'like' && pasted.get(kind));

/** @param {keyof KINDS} kind @param {Field[]} fields */
function result(kind, fields) {
  if (fields.some((it) => isNeeded(it, kind) && !valueIn(it))) return empty('Fill in the form to get an answer.');
  const query = { ...Object.fromEntries(fields.map((it) => [it.name, valueIn(it)])), at: at() };
  const options = { body: pasted.get(kind) ?? '', every: 5 * MINUTE };
  if (kind === 'drain') return when(ask('placements', query, options), drainResult);
  const script = options.body ? null : [kind, ...fields.filter(valueIn).map(argumentOf)];
  return when(ask('plans', { kind, ...query }, options), (plan) => planResult(plan, script));
}

/** @param {Field} field @param {keyof KINDS} kind */
const input = (field, kind) => (field.isSwitch
  ? html`<label class="inline"><input name=${field.name} type="checkbox" value="true" .checked=${valueIn(field) !== ''}
    @change=${() => amend({ [field.name]: valueIn(field) ? null : true })}> ${field.label}</label>`
  : html`<label class="field wide">${field.label}
    <input name=${field.name} placeholder=${field.example} ?required=${isNeeded(field, kind)} .value=${valueIn(field)}
      @change=${(/** @type {Event} */ event) => amend({ [field.name]: valueOf(event).trim() })}></label>`);

/** @param {keyof KINDS} kind @param {Field[]} fields */
function pasteField(kind, fields) {
  const what = fields.some((it) => it.name === 'like') ? 'Node types or prices' : 'Prices';
  const changed = (/** @type {Event} */ event) => {
    pasted.set(kind, valueOf(event).trim());
    repaint();
  };
  return html`<details class="pasted">
    <summary>${what} that the cluster doesn't have${pasted.get(kind) ? ': given' : ''}</summary>
    <label class="field wide">${what}, in YAML or JSON
      <textarea rows="8" spellcheck="false" .value=${pasted.get(kind) ?? ''} @change=${changed}></textarea>
    </label></details>`;
}

export function plansView() {
  const kind = choice('kind', ['consolidate', 'drain', 'outage', 'replace', 'room', 'nodes']);
  /** @type {{question: string, fields: Field[]}} */
  const { question, fields } = KINDS[kind];
  const plan = submitted((field) => amend(Object.fromEntries(fields.map(({ name }) => [name, field(name).trim()]))));
  return html`
    ${heading('Plans', '', switcher('Kind', 'kind', Object.entries(KINDS).map(([name, it]) => [name, it.title]), kind))}
    ${card(question, html`<form class="row" @submit=${plan}>
        ${fields.map((it) => input(it, kind))}
        <button class="primary">Plan</button>
      </form>
      ${kind === 'drain' ? '' : pasteField(kind, fields)}
      <div class="plan" aria-live="polite">${result(kind, fields)}</div>`,
    html`<span class="muted">This changes nothing in the cluster.</span>`)}`;
}
