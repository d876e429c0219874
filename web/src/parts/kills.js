import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask, isLimited } from '../answers.js';
import { largest } from '../collections.js';
import { amount, dayAndMinute } from '../format.js';
import { ago, card } from './blocks.js';
import { nodeLink, placeLink } from './links.js';
import { servedTable } from './table.js';

/** @param {Kill} kill */
export function causeOf(kill) {
  if (kill.kind !== 'oom-kill') return kill.kind === 'eviction' ? 'Evicted by the kubelet' : 'Killed by systemd-oomd';
  const limit = kill.limit === null ? 'limit' : `${amount('memory', kill.limit)} limit`;
  const cause = { own: `Hit its ${limit}`, parent: `Hit its parent's ${limit}`, node: 'The node ran out' }[kill.scope];
  return kill.inferred ? `${cause}, probably` : cause;
}

/** The flight recorder in small. @param {Kill} kill */
function sparkline({ memory, limit }) {
  const top = largest([limit, ...memory.map((sample) => sample.used)]) || 1;
  const points = memory.map(({ used }, i) => `${96 * i / (memory.length - 1)},${22 - 20 * used / top}`).join(' ');
  return html`<svg class="spark" viewBox="0 0 96 22" role="img" aria-label="Memory before the kill">
    <polygon points="0,22 ${points} 96,22"/><polyline points=${points}/></svg>`;
}

/** A limited caller finds a kill only by way of its namespace. @param {Kill} kill */
const pageOf = ({ time, id, node, namespace }) => link(['kills', time, id], { node, ...isLimited() && { namespace } });

/** @param {Kill} kill */
const timeLink = (kill) => html`<a href=${pageOf(kill)}>${dayAndMinute(kill.time)}</a>`;

/** @param {Query} subject @param {string} none @param {number} size */
export const killTable = (subject, none, size) => servedTable('kills', 'ooms', subject, [
  { title: 'Time', sort: 'time', cell: timeLink },
  { title: 'Age', cell: (kill) => ago(kill.time) },
  { title: 'Victim', sort: 'victim', cell: placeLink },
  { title: 'Process', sort: 'process', value: (kill) => kill.process },
  { title: 'Node', sort: 'node', cell: (kill) => nodeLink(kill.node) },
  { title: 'Cause', value: causeOf },
  { title: 'Last minute', cell: (kill) => (kill.memory.length > 1
    ? html`<a href=${pageOf(kill)}>${sparkline(kill)}</a>`
    : html`<span class="muted">Not recorded</span>`) },
], { none, size, order: '-time', hasSearch: false });

/** @param {Query} subject @param {string} none */
export const victimTable = (subject, none) => servedTable('victims', 'ooms', { ...subject, groupBy: 'victim' }, [
  { title: 'Victim', sort: 'victim', cell: placeLink },
  { title: 'Kills', kind: 'number', sort: 'kills', value: (last) => last.kills },
  { title: 'Last', sort: 'time', cell: timeLink },
  { title: 'Node', sort: 'node', cell: (last) => nodeLink(last.node) },
  { title: 'Last cause', value: causeOf },
], { none, order: '-kills', size: 25, hasSearch: false });

/** Nothing where there are none. @param {Query} subject */
export function killsCard(subject) {
  const filter = { ...subject, until: at() };
  return ask('ooms', { ...filter, limit: 1 }).data?.items.length ? card('Latest kills', killTable(filter, '', 5)) : '';
}
