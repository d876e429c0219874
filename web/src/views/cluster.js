import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask } from '../answers.js';
import { groupBy } from '../collections.js';
import { DAY, counted, number } from '../format.js';
import { bars } from '../parts/bars.js';
import { badge, card, empty, heading, notice, symbol, warnings, when } from '../parts/blocks.js';
import { findingDigest } from '../parts/findings.js';
import { historyCard, lookingBack } from '../parts/history.js';
import { nodeTable } from '../parts/lists.js';
import { mapCard } from '../parts/map.js';

/** What needs attention, each leading to its view. @param {Total} total @param {ClusterNode[] | undefined} nodes */
function headlines(total, nodes) {
  const kills = ask('ooms', lookingBack(DAY), { every: 15_000 }).data;
  const stale = nodes?.filter((node) => node.stale).length;
  const item = (/** @type {number | undefined} */ count, /** @type {string} */ text, /** @type {string} */ address) =>
    (count ? html`<a class="badge warning" href=${address}>${symbol('warning')}${text}</a>` : '');
  return html`
    <p class="muted">${counted(total.nodes, 'node')} · ${counted(total.pods, 'pod')}</p>
    <div class="row headlines">
      ${item(total.pending, `${number(total.pending)} Pending`, link(['placement']))}
      ${item(kills?.items.length,
        `${kills?.continue ? 'Over ' : ''}${counted(kills?.items.length ?? 0, 'kill')} in 24 h`,
        link(['kills']))}
      ${item(stale, counted(stale ?? 0, 'stale node'), link([], { figure: 'used', 'nodes.sort': 'state' }))}
    </div>`;
}

/** One of each type, so that a hundred alike hide no other. @param {number} most */
function worstFindings(most) {
  const answer = ask('findings', { at: at() }), count = answer.data?.items.length;
  const body = when(answer, ({ items }) => {
    const kinds = [...groupBy(items, (it) => `${it.severity} ${it.type}`).values()].slice(0, most);
    return kinds.length ? findingDigest(kinds) : empty(badge('good', 'Nothing needs attention'));
  });
  return card('Open findings', body, count ? html`<a href=${link(['findings'])}>All ${number(count)}</a>` : '');
}

const noNodes = () => (at()
  ? notice('info', 'No node is on record for this moment.')
  : notice('info', html`No nodes yet. Start <code>allot-agent --server ${location.origin}</code> on a host, or give the
      aggregator a cluster with <code>--kubeconfig</code>.`));

/** Stale nodes are among the headlines, so the API's warning of them is left out. */
export function clusterView() {
  const cluster = ask('cluster', { at: at() }), nodes = ask('nodes', { at: at() }), total = cluster.data?.items[0];
  return html`
    ${heading('Cluster', '', total?.nodes ? headlines(total, nodes.data?.items) : '')}
    ${warnings(cluster.data?.notices.filter(({ code }) => code !== 'agent-stale').map(({ text }) => text))}
    ${when(cluster, () => (total?.nodes
      ? html`
        ${bars(total.resources, total.unmeasured ? counted(total.unmeasured, 'node') : '')}
        <div class="overview">
          ${when(nodes, ({ items }) => mapCard(items, total.resources))} ${worstFindings(total.nodes > 30 ? 8 : 4)}
        </div>
        ${historyCard({})}
        ${card('Nodes', when(nodes, ({ items }) => nodeTable(items)))}`
      : noNodes()))}`;
}
