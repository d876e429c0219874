import { html } from '../../vendor/lit-html.js';
import { at, setting } from '../address.js';
import { ask } from '../answers.js';
import { MINUTE } from '../format.js';
import { card, empty, heading, when } from '../parts/blocks.js';
import { serviceTable } from '../parts/cgroups.js';
import { namespaceTable, nodeTable, podTable, workloadTable } from '../parts/lists.js';

/** The page also prints names with their kind, which the API's search doesn't know. @param {string} text */
const withoutKind = (text) => text.replace(/(^|\/)[A-Z]\w+\//, '$1');

export function searchView() {
  const text = setting('q').trim();
  if (!text) return html`${heading('Search')}${empty('Type part of a name, or a label such as app=web.')}`;
  const filter = text.includes('=') ? { labelSelector: text } : { search: withoutKind(text) };
  const services = { search: text, kind: 'service', stale: true };
  const nodes = ask('nodes', { ...filter, at: at() }, { every: MINUTE });
  /** @type {['namespaces' | 'workloads' | 'pods' | 'cgroups', string, Query, typeof podTable][]} */
  const kinds = [
    ['namespaces', 'Namespaces', filter, namespaceTable],
    ['workloads', 'Workloads', filter, workloadTable],
    ['pods', 'Pods', filter, podTable],
    ['cgroups', 'Services', services, serviceTable],
  ];
  const others = kinds.map(([route, title, query, show]) => {
    const answer = ask(route, { ...query, limit: 1, at: at() }, { every: MINUTE });
    return { answer, card: answer.data?.items.length ? card(title, show(query, '')) : '' };
  });
  const all = [nodes, ...others.map(({ answer }) => answer)], unanswered = all.find((answer) => !answer.data);
  return html`
    ${heading(`Search for “${text}”`)}
    ${nodes.data?.items.length ? card('Nodes', nodeTable(nodes.data.items)) : ''} ${others.map((it) => it.card)}
    ${unanswered && when({ failure: unanswered.failure }, () => '')}
    ${all.every(({ data }) => data?.items.length === 0)
      ? empty('No node, namespace, workload, pod or service matches.')
      : ''}`;
}
