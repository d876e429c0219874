// What the nodes cost, who takes it, and what is never used.
import { html } from '../../vendor/lit-html.js';
import { at, choice, moment, setting, timeText } from '../address.js';
import { ask } from '../answers.js';
import { largest, sum } from '../collections.js';
import { downloadCsv } from '../export.js';
import {
  DAY, HOUR, MINUTE, amount, day, dayAndMinute, minute, money, percent, resourceName, share,
} from '../format.js';
import { card, empty, heading, warnings, when } from '../parts/blocks.js';
import { filterField, menu, switcher } from '../parts/controls.js';
import { nodeLink } from '../parts/links.js';
import { table } from '../parts/table.js';

const PERIODS = {
  '24h': { text: 'Day', steps: 8, step: 3 * HOUR },
  '7d': { text: 'Week', steps: 7, step: DAY },
  '30d': { text: '30 days', steps: 10, step: 3 * DAY },
};
const IDLE = '(idle)', LARGEST = 5, EVERY = { every: 10 * MINUTE };

/** The period ends at a full hour, so that its steps hold still while the page is open. */
function period() {
  const name = choice('period', ['7d', '24h', '30d']), { steps, step } = PERIODS[name];
  const until = Math.ceil(moment() / HOUR) * HOUR;
  return { name, steps, step, from: until - steps * step, until };
}

const grouping = () => (setting('label') ? `label:${setting('label')}` : setting('by'));

/** @param {number} from @param {number} until */
const costOver = (from, until) => ask('cost', {
  groupBy: grouping(), namespace: setting('namespace'),
  shareIdle: setting('idle') === 'shared' || null, from: timeText(from), until: timeText(until), at: at(),
}, EVERY);

/** @param {Routes['cost']} whole */
function overTime(whole) {
  const { steps, step, from } = period();
  const names = whole.items.filter((it) => it.name !== IDLE).sort((a, b) => Number(b.cost) - Number(a.cost))
    .slice(0, LARGEST).map((it) => it.name);
  const parts = [...names, 'Others', 'Idle'];
  const partOf = (/** @type {CostItem} */ it) =>
    (it.name === IDLE ? parts.length - 1 : names.includes(it.name) ? names.indexOf(it.name) : names.length);
  const classOf = (/** @type {number} */ i) => (i < names.length ? `part-${i}` : parts[i]?.toLowerCase());
  const bars = [];
  // One at a time, since each takes one of the aggregator's few slots for long requests.
  for (let i = 0; i < steps; ++i) {
    const { data, failure } = costOver(from + i * step, from + (i + 1) * step);
    bars.push({ time: from + i * step, total: data?.total.cost, items: data?.items ?? [] });
    if (!data && !failure) break;
  }
  const most = largest(bars.map((it) => Number(it.total ?? 0))) || 1;
  return html`<div class="columns scroller" tabindex="0" role="group" aria-label="Cost of each step"
    .style=${`grid-template-columns: repeat(${steps}, minmax(58px, 1fr))`}>
    ${bars.map(({ time, total, items }) => html`<div>
      <strong>${money(total, null)}</strong>
      <div class="column" aria-hidden="true" .style=${`height: ${150 * Number(total ?? 0) / most}px`}>
        ${parts.map((_, index) => html`<i class=${classOf(index)} .style=${
          `flex-grow: ${1000 * sum(items, (it) => (partOf(it) === index ? Number(it.cost) : 0)) / most}`}></i>`)}</div>
      <span class="muted">${(step < DAY ? minute : day)(time)}</span></div>`)}</div>
    <div class="legend">${parts.map((name, i) => html`
      <span><i class="swatch ${classOf(i)}"></i>${name}</span>`)}</div>`;
}

/** @param {Routes['cost']} answer */
function costCards(answer) {
  const { items, currency, total, from, until } = answer;
  if (answer.notices.some(({ code }) => code === 'no-prices')) {
    return card('Cost', empty(html`There are no prices. Give them in a PriceList, which
      <code>allot prices import</code> makes.`));
  }
  const download = () => downloadCsv('cost.csv', [
    ['name', 'currency', 'cost', 'perMonth', 'efficiency', 'from', 'until'],
    ...items.map((it) => [it.name, currency, it.cost, it.perMonth, it.efficiency, from, until]),
  ]);
  return html`${warnings(answer.warnings)}
    ${card('Over time', overTime(answer), html`<p><strong>${money(total.cost, currency)}</strong>
      <span class="muted">since ${from && dayAndMinute(from)}</span></p>`)}
    ${card('Who takes it', table('cost', items, [
      { title: 'Name', value: (it) => it.name },
      { title: 'Cost', kind: 'number', value: (it) => Number(it.cost), cell: (it) => money(it.cost, currency) },
      { title: 'Share', kind: 'number', cell: (it) => percent(share(Number(it.cost), Number(total.cost))) },
      { title: 'For a month', kind: 'number', cell: (it) => money(it.perMonth, currency) },
      { title: 'Used of its requests', kind: 'number', value: (it) => it.efficiency,
        cell: (it) => percent(it.efficiency) },
    ], { order: '-cost' }), html`<button @click=${download}>Download CSV</button>`)}`;
}

function usageCard() {
  const query = { groupBy: grouping(), namespace: setting('namespace'), from: period().name, at: at() };
  const answer = ask('usage', query, EVERY);
  return card('Requested and used', when(answer, ({ items }) => table('usage', items, [
    { title: 'Name', value: (it) => it.name ?? '(none)' },
    { title: 'Core-hours requested', kind: 'number', value: (it) => it.requestedCoreHours },
    { title: 'Core-hours used', kind: 'number', value: (it) => it.usedCoreHours },
    { title: 'GiB-hours requested', kind: 'number', value: (it) => it.requestedGiBHours },
    { title: 'GiB-hours used', kind: 'number', value: (it) => it.usedGiBHours },
  ], { order: '-core-hours-requested', size: 10 })));
}

/** @param {string} resource @returns {import('../parts/table.js').Column<Schemas['UnusedOnNode']>[]} */
const unusedColumns = (resource) => /** @type {const} */ ([['requested', 'requested'], ['peak', 'peak'],
  ['neverUsed', 'never used']]).map(([figure, title]) => ({
  title: `${resourceName(resource)} ${title}`,
  kind: 'number',
  value: (it) => it.resources[resource]?.[figure],
  cell: (it) => amount(resource, it.resources[resource]?.[figure]),
}));

const unusedCard = () => card('Requested and never used',
  when(ask('unused', { from: period().name, at: at() }, EVERY), ({ items }) => table('unused', items, [
    { title: 'Node', value: (it) => it.node, cell: (it) => nodeLink(it.node) },
    ...unusedColumns('cpu'), ...unusedColumns('memory'),
  ], { order: '-cpu-never-used', size: 10 })));

export function costView() {
  const { name, from, until } = period();
  return html`${heading('Cost')}
    <div class="row">
      ${switcher('Period', 'period', Object.entries(PERIODS).map(([key, it]) => [key, it.text]), name)}
      ${menu('By', 'by', [['', 'Namespace'], ['workload', 'Workload'], ['node', 'Node']], setting('by'))}
      ${filterField('Or by the label', 'label', 'team')} ${filterField('Namespace', 'namespace')}
      ${menu('Idle', 'idle', [['', 'On its own'], ['shared', 'Shared out']], setting('idle'))}
    </div>
    ${when(costOver(from, until), costCards)} ${usageCard()} ${setting('namespace') ? '' : unusedCard()}`;
}
