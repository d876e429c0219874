import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask } from '../answers.js';
import { counted, fullTime } from '../format.js';
import { bars } from '../parts/bars.js';
import { card, chips, heading, notice, warnings, when } from '../parts/blocks.js';
import { cgroupsCard } from '../parts/cgroups.js';
import { findingsCard } from '../parts/findings.js';
import { historyCard } from '../parts/history.js';
import { killsCard } from '../parts/kills.js';
import { nodeState, podTable } from '../parts/lists.js';
import { recommendationsCard } from '../parts/recommendations.js';

/** @param {ClusterNode} node */
function measurementNotice({ stale, agent, usedSource }) {
  if (stale && agent) {
    return notice('warning', `This node is stale: its agent last reported at ${fullTime(agent.lastReport)}.`);
  }
  if (usedSource === 'agent') return warnings(agent?.notices);
  return notice('info', `No agent reports here, so use ${usedSource ? `comes from ${usedSource}` : 'is unknown'}.`);
}

/** @param {string} name */
export function nodeView(name) {
  const answer = ask('nodes', { node: name, at: at() }), node = answer.data?.items[0], subject = { node: name };
  return html`
    ${heading(name, html`<a href=${link([])}>Cluster</a> / ${node?.kind === 'host' ? 'Host' : 'Node'}`,
      node && html`${nodeState(node)}
        ${node.kind === 'node'
          ? html`<p class="muted">${counted(node.pods, 'pod')}</p>
            <a class="button headlines" href=${link(['plans'], { kind: 'drain', drain: name })}>Can it be drained?</a>`
          : ''}`)}
    ${when(answer, () => (node
      ? html`${measurementNotice(node)} ${bars(node.resources)}`
      : notice('info', 'There is no node of this name at this moment. What was recorded of it is below.')))}
    ${historyCard(subject)} ${findingsCard(subject)} ${killsCard(subject)}
    ${node?.kind === 'host' ? cgroupsCard(name) : ''}
    ${node?.kind === 'node'
      ? html`${card('Pods on this node', podTable(subject, 'No pod is on this node.'))} ${recommendationsCard(subject)}
        ${node.agent ? cgroupsCard(name) : ''} ${card('Labels', chips(node.labels))}`
      : ''}`;
}
