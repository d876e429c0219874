// What a pod, a workload or a cgroup lost its time to.
import { html } from '../../vendor/lit-html.js';
import { ask } from '../answers.js';
import { MINUTE, amount, duration, percent } from '../format.js';
import { badge, empty, warnings, when } from './blocks.js';
import { podLink } from './links.js';
import { table } from './table.js';

/** @type {Record<Slowdown['cause'], string>} */
const CAUSES = {
  'cpu-limit': 'Its own CPU limit', neighbours: 'Neighbours', 'memory-limit': 'Its own memory limit',
  'node-memory': 'The node\'s memory', io: 'I/O',
};

/** @param {string} name Pod/NAMESPACE/NAME, perhaps with a container, or a cgroup's path. */
function neighbourLink(name) {
  const [kind, namespace, pod] = name.split('/');
  if (name === '/') return 'Processes in no cgroup';
  return kind === 'Pod' && namespace && pod ? podLink(namespace, pod, name.slice('Pod/'.length)) : name;
}

/** @param {Slowdown} slowdown */
function neighbourTable({ cause, neighbours }) {
  const resource = cause === 'neighbours' ? 'cpu' : 'memory';
  return table('neighbours', neighbours, [
    { title: 'Neighbour', cell: (it) => neighbourLink(it.name) },
    { title: 'Share', kind: 'number', cell: (it) => percent(it.share) },
    { title: cause === 'io' ? 'I/O each second' : 'Used', kind: 'number', cell: (it) => amount(resource, it.used) },
    { title: 'Request', kind: 'number',
      cell: (it) => html`${it.aboveRequest ? badge('warning', 'Above') : ''} ${amount(resource, it.request)}` },
  ], { size: 4 });
}

/** @param {Routes['slow']} answer */
function causes({ items, unknownCauses }) {
  const [worst] = items;
  if (!worst && unknownCauses.length) return empty('Allot sees no lost time, but can\'t tell for each cause.');
  if (!worst) return empty('It lost no time.');
  return html`${table('causes', items, [
    { title: 'Cause', cell: (it) => CAUSES[it.cause] },
    { title: 'Container', cell: (it) => it.container },
    { title: 'Lost', kind: 'number', cell: (it) => it.lostSeconds && duration(1000 * it.lostSeconds) },
    { title: 'Of its time', kind: 'number', cell: (it) => percent(it.share) },
  ], { size: 3 })}
  ${worst.neighbours.length ? neighbourTable(worst) : ''} <p class="change">${worst.advice}</p>`;
}

/** @param {Query} query The subject and the range. */
export const slowdowns = (query) => html`<div data-part="slow"><h3>What slowed it</h3>
  ${when(ask('slow', query, { every: MINUTE }), (answer) => [causes(answer), warnings(answer.warnings)])}</div>`;
