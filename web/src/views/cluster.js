import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask } from '../answers.js';
import { counted, number } from '../format.js';
import { attention } from '../parts/attention.js';
import { bars } from '../parts/bars.js';
import { badge, card, empty, heading, notice, symbol, warnings, when } from '../parts/blocks.js';
import { findingDigest } from '../parts/findings.js';
import { headroomCard } from '../parts/headroom.js';
import { historyCard } from '../parts/history.js';
import { hostTable, nodeTable } from '../parts/lists.js';
import { mapCard } from '../parts/map.js';

/** @param {Total} total @param {ClusterNode[] | undefined} nodes */
function headlines(total, nodes) {
  const stale = nodes?.filter((node) => node.stale).length;
  return html`<p class="muted">${counted(total.nodes, 'node')} · ${counted(total.pods, 'pod')}</p>
    ${stale
      ? html`<div class="row headlines">
        <a class="badge warning" href=${link([], { figure: 'used', 'nodes.sort': 'state' })}>
          ${symbol('warning')}${counted(stale, 'stale node')}</a></div>`
      : ''}`;
}

/** The worst of each type, so that a hundred alike hide no other. @param {number} most */
function worstFindings(most) {
  const answer = ask('findings', { groupBy: 'type', limit: most, at: at() }), count = answer.data?.total;
  const body = when(answer, (list) =>
    (list.items.length ? findingDigest(list) : empty(badge('good', 'Nothing needs attention'))));
  return card('Open findings', body, count ? html`<a href=${link(['findings'])}>All ${number(count)}</a>` : '');
}

const noNodes = () => (at()
  ? notice('info', 'No node is on record for this moment.')
  : notice('info', html`No nodes yet. Start <code>allot-agent --server ${location.origin}</code> on a host, or give the
      aggregator a cluster with <code>--kubeconfig</code>.`));

/** @param {ClusterNode[]} nodes */
const plainHostsCard = (nodes) => card('Plain hosts', html`
  <p class="muted">These are not in the cluster, and are no room for pods.</p>
  ${hostTable(nodes.filter((node) => node.kind === 'host'))}`);

/** Stale nodes are among the headlines, so the API's warning of them is left out. */
export function clusterView() {
  const cluster = ask('cluster', { at: at() }), nodes = ask('nodes', { at: at() }), total = cluster.data?.items[0];
  /** Beside a cluster, the API leaves plain hosts out of the total. @param {ClusterNode[]} items */
  const inTotal = (items) => items.filter((node) => !total?.hosts || node.kind === 'node');
  return html`
    ${heading('Cluster', '', total?.nodes ? headlines(total, nodes.data?.items) : '')}
    ${warnings(cluster.data?.notices.filter(({ code }) => code !== 'agent-stale').map(({ text }) => text))}
    ${when(cluster, () => (total?.nodes
      ? html`
        ${attention(total)}
        ${bars(total.resources, total.unmeasured ? counted(total.unmeasured, 'node') : '')}
        <div class="overview">
          ${when(nodes, ({ items }) => mapCard(inTotal(items), total.resources))}
          ${worstFindings(total.nodes > 30 ? 8 : 4)}
        </div>
        ${historyCard({})}
        ${card('Nodes', when(nodes, ({ items }) => nodeTable(inTotal(items))))}
        ${headroomCard(total)}`
      : noNodes()))}
    ${total?.hosts ? plainHostsCard(nodes.data?.items ?? []) : ''}`;
}
