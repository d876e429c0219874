import { html } from '../../vendor/lit-html.js';
import { at, setting } from '../address.js';
import { ask } from '../answers.js';
import { MINUTE } from '../format.js';
import { card, empty, heading, when } from '../parts/blocks.js';
import { SOME, namespaceTable, nodeTable, podTable, cutShort, workloadTable } from '../parts/lists.js';

export function searchView() {
  const text = setting('q').trim();
  if (!text) return html`${heading('Search')}${empty('Type part of a name, or a label such as app=web.')}`;
  const filter = text.includes('=') ? { labelSelector: text } : { search: text };
  const query = { ...filter, ...SOME, at: at() };
  const nodes = ask('nodes', query, { every: MINUTE }), namespaces = ask('namespaces', query, { every: MINUTE });
  const workloads = ask('workloads', query, { every: MINUTE }), pods = ask('pods', query, { every: MINUTE });
  const all = [nodes, namespaces, workloads, pods], unanswered = all.find((answer) => !answer.data);
  /** @template T @param {string} title @param {List<T> | undefined} list @param {(list: List<T>) => unknown} show */
  const found = (title, list, show) => (list?.items.length ? card(title, show(list)) : '');
  return html`
    ${heading(`Search for “${text}”`)}
    ${found('Nodes', nodes.data, (list) => html`${nodeTable(list.items)}${cutShort(list)}`)}
    ${found('Namespaces', namespaces.data, (list) => namespaceTable(list, ''))}
    ${found('Workloads', workloads.data, (list) => workloadTable(list, ''))}
    ${found('Pods', pods.data, () => podTable(filter, ''))}
    ${unanswered && when({ failure: unanswered.failure }, () => '')}
    ${all.every(({ data }) => data?.items.length === 0) ? empty('No node, namespace, workload or pod matches.') : ''}`;
}
