// Why a pod is on no node.
import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask } from '../answers.js';
import { amount } from '../format.js';
import { card, warnings, when } from './blocks.js';
import { nodeLink } from './links.js';
import { table } from './table.js';

/** @param {Pod} pod */
const whyOf = ({ namespace, name }) =>
  ask(`namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/why`,
    { at: at() }, { every: 30_000 });

/** @param {Pod} pod */
export const reasonOf = (pod) => when(whyOf(pod), ({ summary, change }) => html`
  <p>${summary}</p>${change && html`<p class="change"><strong>Smallest change:</strong> ${change}</p>`}`);

/** @param {Pod} pod */
export function whyCard(pod) {
  const { data } = whyOf(pod);
  return card('Why it is Pending', html`${reasonOf(pod)}${data && table('obstacles', data.items, [
    { title: 'Node', cell: (it) => nodeLink(it.node) },
    { title: 'In the way', kind: 'prose', cell: (it) => it.obstacles.join('; ') || 'Nothing' },
    { title: 'Missing', cell: (it) =>
      Object.entries(it.missing).map(([name, value]) => `${amount(name, value)} ${name}`).join(', ') || null },
  ], { size: 5, none: 'There are no nodes.' })}${warnings(data?.warnings)}`);
}
