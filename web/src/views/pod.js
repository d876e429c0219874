import { html } from '../../vendor/lit-html.js';
import { at, choice, link } from '../address.js';
import { ask } from '../answers.js';
import { percent } from '../format.js';
import { bars, figureColumns } from '../parts/bars.js';
import { card, chips, heading, notice, when } from '../parts/blocks.js';
import { menu } from '../parts/controls.js';
import { findingsCard } from '../parts/findings.js';
import { historyCard } from '../parts/history.js';
import { killsCard } from '../parts/kills.js';
import { namespaceLink, nodeLink, workloadLink } from '../parts/links.js';
import { isPending, podState } from '../parts/lists.js';
import { recommendationsCard } from '../parts/recommendations.js';
import { table } from '../parts/table.js';
import { startFailureCard, whyCard } from '../parts/why.js';

/** @param {Pod} pod */
const containersCard = (pod) => card('Containers', table('containers', pod.containers, [
  { title: 'Container', value: (it) => it.name },
  { title: 'Type', value: (it) => it.type },
  { title: 'Waiting', value: (it) => it.waitingReason },
  { title: 'Restarts', kind: 'number', value: (it) => it.restarts },
  { title: 'Throttled', kind: 'number', value: (it) => it.cpuThrottled, cell: (it) => percent(it.cpuThrottled) },
  ...figureColumns(),
]));

/** @param {Query} subject @param {Container[]} containers */
function podHistory(subject, containers) {
  const names = containers.map((it) => it.name), container = choice('container', ['', ...names]);
  /** @type {[string, string][]} */
  const options = ['', ...names].map((name) => [name, name || 'All']);
  return historyCard({ ...subject, container },
    names.length > 1 ? menu('Container', 'container', options, container) : '');
}

/** @param {string} namespace @param {string} name */
export function podView(namespace, name) {
  const subject = { namespace, pod: name }, answer = ask('pods', { ...subject, at: at() }), pod = answer.data?.items[0];
  return html`
    ${heading(name, html`<a href=${link(['namespaces'])}>Workloads</a> / ${namespaceLink(namespace)} /
      ${pod && html`${workloadLink(namespace, pod.workload)} /`} Pod`,
    pod && html`${podState(pod)}<p class="muted">${pod.qos}${pod.node && html` · on ${nodeLink(pod.node)}`}</p>`)}
    ${when(answer, () => (pod
      ? html`${pod.stale ? notice('warning', 'Its node is stale, so its use is unknown.') : ''}
        ${pod.sandboxed ? notice('info', 'It runs in a sandbox, so only the use of the whole pod is known.') : ''}
        ${isPending(pod) ? whyCard(pod) : startFailureCard(pod)} ${bars(pod.resources)}`
      : notice('info', 'There is no pod of this name at this moment. What was recorded of it is below.')))}
    ${podHistory(subject, pod?.containers ?? [])}
    ${pod && html`${containersCard(pod)} ${recommendationsCard({ namespace, workload: pod.workload })}`}
    ${findingsCard({ namespace }, (finding) => finding.object === `Pod/${namespace}/${name}`)} ${killsCard(subject)}
    ${pod && Object.keys(pod.labels).length ? card('Labels', chips(pod.labels)) : ''}`;
}
