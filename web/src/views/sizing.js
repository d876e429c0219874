// Right-sizing for the whole cluster, and what the sizing controller has done.
import { html } from '../../vendor/lit-html.js';
import { amended, at, choice, setting } from '../address.js';
import { ask } from '../answers.js';
import { sum } from '../collections.js';
import { command } from '../export.js';
import { MINUTE, amount, counted, dayAndMinute, money, number } from '../format.js';
import { card, copyable, heading, notice, warnings, when } from '../parts/blocks.js';
import { filterField, switcher } from '../parts/controls.js';
import { historyCard } from '../parts/history.js';
import { podLink, workloadLink } from '../parts/links.js';
import { columnsOf, idOf } from '../parts/recommendations.js';
import { table } from '../parts/table.js';
import { verdictBadge } from '../parts/verdict.js';

const risk = () => choice('risk', ['normal', 'low', 'high']);

/** The API's pages that have come so far. The largest saving may be on any, so it asks for one after the other. */
function allPages() {
  const query = { namespace: setting('namespace'), risk: setting('risk'), at: at() }, every = 10 * MINUTE;
  let answer = ask('recommendations', query, { every });
  const pages = [];
  while (answer.data) {
    pages.push(answer.data);
    if (!answer.data.continue) break;
    answer = ask('recommendations', { ...query, continue: answer.data.continue }, { every });
  }
  return { pages, last: answer };
}

/** @param {Recommendation} it */
const savingOf = (it) => sum(Object.values(it.resources), (sizing) => Number(sizing.savesPerMonth));

/** @param {Recommendation} it @param {Schemas['WorkloadPatch'] | undefined} whole */
function patchCard(it, whole) {
  const { patch, verdict, notes = [] } = whole ?? {};
  const line = command('kubectl', 'patch', it.kind.toLowerCase(), it.workload, `--namespace=${it.namespace}`,
    ...it.kind === 'Pod' ? ['--subresource=resize'] : [], `--patch=${JSON.stringify(patch)}`);
  return card(`Patch for ${it.kind} ${it.namespace}/${it.workload}`, html`<div class="plan">
    ${warnings([...new Set([...notes, ...it.notes])])}
    ${['cpu', 'memory'].map((name) => it.resources[name]?.why && html`<p>${it.resources[name].why}</p>`)}
    ${verdict === 'yes' ? [copyable(line), copyable(JSON.stringify(patch, null, 2))] : ''}</div>`,
  verdict ? verdictBadge(verdict, 'Known to work', 'Would not work') : html`<span>There is nothing to apply.</span>`);
}

/** History adds a workload's pods up, so the proposal is scaled by what they requested. @param {Recommendation} it */
function proposalCard(it) {
  /** @param {string} resource @returns {import('../parts/history.js').Reading[]} */
  const more = (resource) => [['proposed', 'Proposed request', ({ resources: { [resource]: then } }) => {
    const { request, recommendedRequest } = it.resources[resource] ?? {};
    const pods = request && then?.requested ? Math.max(1, Math.round(then.requested / request)) : it.pods;
    return recommendedRequest == null ? null : recommendedRequest * pods;
  }]];
  return historyCard({ namespace: it.namespace, workload: `${it.kind}/${it.workload}`, container: it.container }, '',
    { title: `The proposal for ${it.container}, over all its pods`, more });
}

/** @param {Routes['recommendations'][]} pages */
function advice(pages) {
  const items = pages.flatMap((page) => page.items), currency = pages[0]?.savings.currency;
  const chosen = items.find((it) => idOf(it) === setting('proposal'));
  const whole = pages.flatMap((page) => page.workloads).find((it) =>
    it.namespace === chosen?.namespace && it.kind === chosen.kind && it.name === chosen.workload);
  const freed = (/** @type {string} */ name) => amount(name, sum(pages, (page) => page.freed[name]));
  const nodes = pages.length === 1 && pages[0]?.savings.nodes;
  const saves = currency ? money(sum(pages, (page) => Number(page.savings.requestsPerMonth)), currency) : '';
  return html`${warnings(pages[0]?.warnings)} ${chosen && [proposalCard(chosen), patchCard(chosen, whole)]}
    ${card('Largest saving first', table('sizing', items, [
      { title: 'Container', value: idOf, cell: (it) => html`
        <a href=${amended({ proposal: idOf(it) })} @click=${() => scrollTo(0, 0)}>${it.container}</a>
        <small>${workloadLink(it.namespace, `${it.kind}/${it.workload}`, `${it.namespace}/${it.workload}`)}</small>` },
      { title: 'Pods', kind: 'number', value: (it) => it.pods },
      ...columnsOf('cpu'),
      ...columnsOf('memory'),
      { title: 'Saves a month', kind: 'number', value: savingOf,
        cell: (it) => (it.state === 'ready' ? currency && money(savingOf(it), currency) : 'Too little data') },
    ], { none: 'None: no container has been measured.', order: currency ? '-saves-a-month' : '-cpu-request' }),
    html`<p>It frees <strong>${freed('cpu')}</strong> of CPU and <strong>${freed('memory')}</strong> of memory${
      saves && html`, and the requests cost <strong>${saves}</strong> less a month`}.
      ${nodes ? `${counted(nodes, 'more node')} could then go.` : ''}</p>`)}`;
}

const actionsCard = () => card('Actions taken',
  when(ask('resizes', { namespace: setting('namespace'), at: at() }, { every: 15_000 }), ({ items }) =>
    table('resizes', items.toReversed(), [
      { title: 'Time', value: (it) => it.time, cell: (it) => dayAndMinute(it.time) },
      { title: 'Action', value: (it) => it.action },
      { title: 'Pod', value: (it) => it.pod, cell: (it) => podLink(it.namespace, it.pod, `${it.namespace}/${it.pod}`) },
      { title: 'Change', kind: 'prose', cell: (it) => it.change },
      { title: 'Evidence', kind: 'prose', cell: (it) => it.evidence },
    ], { none: 'None. A SizingPolicy lets Allot resize pods in place.', size: 10 })));

export function sizingView() {
  const { pages, last } = allPages(), count = sum(pages, (page) => page.items.length);
  return html`${heading('Right-sizing')}
    <div class="row">${filterField('Namespace', 'namespace')}
      ${switcher('Risk', 'risk', [['low', 'Low risk'], ['normal', 'Normal'], ['high', 'High risk']], risk())}</div>
    ${pages.length && !last.data ? notice('info', `So far, these are the first ${number(count)} containers.`) : ''}
    ${pages.length ? advice(pages) : ''} ${last.data ? '' : when(last, () => '')} ${actionsCard()}`;
}
