// Namespaces and workloads: the list, and each one.
import { html } from '../../vendor/lit-html.js';
import { at, go, link, setting } from '../address.js';
import { ask } from '../answers.js';
import { MINUTE, amount, counted, number, resourceName } from '../format.js';
import { bars } from '../parts/bars.js';
import { badge, card, heading, notice, warnings, when } from '../parts/blocks.js';
import { PERIODS, menu, submitted } from '../parts/controls.js';
import { findingsCard } from '../parts/findings.js';
import { historyCard } from '../parts/history.js';
import { killsCard } from '../parts/kills.js';
import { namespaceLink, workloadLink } from '../parts/links.js';
import { namespaceTable, podTable, workloadTable } from '../parts/lists.js';
import { quotasCard } from '../parts/quotas.js';
import { recommendationsCard } from '../parts/recommendations.js';
import { table } from '../parts/table.js';
import { isStuck, stuckCardOf } from '../parts/why.js';

const NONE = 'There are no pods. A plain host shows its services on its own page.';

/** @param {Query} filter */
const workloadsCard = (filter) => card('Workloads', workloadTable(filter, NONE));

/** @param {string} resource @returns {import('../parts/table.js').Column<Schemas['WorkloadChange']>} */
const changeColumn = (resource) => ({
  title: `${resourceName(resource)} requested`,
  kind: 'number',
  value: (it) => it.resources[resource]?.change,
  cell: ({ resources: { [resource]: it } }) => it && `${amount(resource, it.before)} → ${amount(resource, it.after)}`,
});

/** It reads two past moments, so it is asked for only on request. */
function changesCard() {
  const since = setting('since');
  const body = since && when(ask('diff', { since, at: at() }, { every: 10 * MINUTE }), (diff) => html`
    ${table('changes', diff.items, [
      { title: 'Workload', value: (it) => `${it.namespace}/${it.name}`,
        cell: (it) => workloadLink(it.namespace, `${it.kind}/${it.name}`, `${it.namespace}/${it.name}`) },
      { title: 'Pods', kind: 'number', cell: (it) => `${number(it.podsBefore)} → ${number(it.podsAfter)}` },
      changeColumn('cpu'), changeColumn('memory'),
    ], { none: 'No workload\'s requests have changed.', size: 10 })}${warnings(diff.warnings)}`);
  return card('What has changed', body, menu('In', 'since', [['', 'Choose a period'], ...PERIODS], since));
}

export const namespacesView = () => html`${heading('Workloads')}
  ${warnings(ask('namespaces', { limit: 1, at: at() }).data?.warnings)}
  ${card('Namespaces', namespaceTable({}, NONE))} ${workloadsCard({})} ${changesCard()}`;

/** For a user who may see only some namespaces, and so can't list them. */
export const chooseNamespace = () => html`
  <form class="card sign-in" @submit=${submitted((field) => go(link(['namespaces', field('namespace').trim()])))}>
    <h1>Choose a namespace</h1>
    <p>You may not see the whole cluster, but you can open any namespace whose pods you may list.</p>
    <label class="field">Namespace <input name="namespace" required></label>
    <button class="primary">Open</button>
  </form>`;

/** @param {PodGroup | undefined} group */
const podCounts = (group) => group && html`<p class="muted">${counted(group.pods, 'pod')}</p>
  ${group.pending ? badge('warning', `${number(group.pending)} Pending`) : ''}`;

/** @param {List<PodGroup>} list */
function groupBars({ items: [group], warnings: notes }) {
  if (!group) return notice('info', 'It has no pods at this moment. What was recorded of it is below.');
  const unmeasured = group.unmeasured ? counted(group.unmeasured, 'pod') : '';
  return html`${warnings(notes)} ${bars(group.resources, unmeasured, group.measuredRequests)}`;
}

/** @param {string} namespace */
export function namespaceView(namespace) {
  const subject = { namespace }, answer = ask('namespaces', { namespace, at: at() });
  return html`
    ${heading(namespace, html`<a href=${link(['namespaces'])}>Workloads</a> / Namespace`,
      podCounts(answer.data?.items[0]))}
    ${when(answer, groupBars)} ${answer.data?.items.length ? stuckCardOf(subject) : ''}
    ${quotasCard(answer.data?.items[0])} ${historyCard(subject)} ${workloadsCard(subject)}
    ${recommendationsCard(subject)} ${findingsCard(subject)} ${killsCard(subject)}`;
}

/** @param {string} namespace @param {string} kind @param {string} name */
export function workloadView(namespace, kind, name) {
  const subject = { namespace, workload: `${kind}/${name}` }, answer = ask('workloads', { ...subject, at: at() });
  const group = answer.data?.items[0];
  // A workload may have no pod because none was ever created, but one that has gone is no longer known to `why`.
  const exists = group ?? (answer.data && isStuck(namespace, kind, name));
  const whatIf = link(['placement'], { workload: `${namespace}/${kind}/${name}`, replicas: group?.pods });
  return html`
    ${heading(name, html`<a href=${link(['namespaces'])}>Workloads</a> / ${namespaceLink(namespace)} / ${kind}`,
      group && html`${podCounts(group)}<a class="button headlines" href=${whatIf}>Try other replicas</a>`)}
    ${when(answer, groupBars)} ${exists ? stuckCardOf(subject) : ''}
    ${historyCard(subject)} ${recommendationsCard(subject)}
    ${findingsCard(subject)} ${killsCard(subject)}
    ${card('Its pods', podTable(subject, 'None.'))}`;
}
