// Namespaces and workloads: the list, and each one.
import { html } from '../../vendor/lit-html.js';
import { at, go, link } from '../address.js';
import { ask } from '../answers.js';
import { counted, number } from '../format.js';
import { bars } from '../parts/bars.js';
import { badge, card, heading, notice, warnings, when } from '../parts/blocks.js';
import { submitted } from '../parts/controls.js';
import { findingsCard } from '../parts/findings.js';
import { historyCard } from '../parts/history.js';
import { killsCard } from '../parts/kills.js';
import { namespaceLink } from '../parts/links.js';
import { SOME, namespaceTable, podTable, workloadTable } from '../parts/lists.js';
import { recommendationsCard } from '../parts/recommendations.js';

const NONE = 'There are no pods. A plain host shows its services on its own page.';

/** @param {Query} filter */
const workloadsCard = (filter) => card('Workloads',
  when(ask('workloads', { ...filter, ...SOME, at: at() }), (list) => workloadTable(list, NONE)));

export function namespacesView() {
  const answer = ask('namespaces', { ...SOME, at: at() });
  return html`${heading('Workloads')} ${warnings(answer.data?.warnings)}
    ${card('Namespaces', when(answer, (list) => namespaceTable(list, NONE)))} ${workloadsCard({})}`;
}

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
  return html`${warnings(notes)} ${bars(group.resources, group.unmeasured ? counted(group.unmeasured, 'pod') : '')}`;
}

/** @param {string} namespace */
export function namespaceView(namespace) {
  const subject = { namespace }, answer = ask('namespaces', { namespace, at: at() });
  return html`
    ${heading(namespace, html`<a href=${link(['namespaces'])}>Workloads</a> / Namespace`,
      podCounts(answer.data?.items[0]))}
    ${when(answer, groupBars)} ${historyCard(subject)} ${workloadsCard(subject)} ${recommendationsCard(subject)}
    ${findingsCard(subject)} ${killsCard(subject)}`;
}

/** @param {string} namespace @param {string} kind @param {string} name */
export function workloadView(namespace, kind, name) {
  const subject = { namespace, workload: `${kind}/${name}` }, answer = ask('workloads', { ...subject, at: at() });
  const pods = ask('pods', { ...subject, ...SOME, at: at() }).data?.items ?? [], group = answer.data?.items[0];
  const objects = new Set([`${kind}/${namespace}/${name}`, ...pods.map((pod) => `Pod/${namespace}/${pod.name}`)]);
  const whatIf = link(['placement'], { workload: `${namespace}/${kind}/${name}`, replicas: group?.pods });
  return html`
    ${heading(name, html`<a href=${link(['namespaces'])}>Workloads</a> / ${namespaceLink(namespace)} / ${kind}`,
      group && html`${podCounts(group)}<a class="button headlines" href=${whatIf}>Try other replicas</a>`)}
    ${when(answer, groupBars)} ${historyCard(subject)} ${recommendationsCard(subject)}
    ${findingsCard({ namespace }, (finding) => objects.has(finding.object))} ${killsCard(subject)}
    ${card('Its pods', podTable(subject, 'None.'))}`;
}
