import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask, isLimited } from '../answers.js';
import { groupBy, largest } from '../collections.js';
import { amount, dayAndMinute } from '../format.js';
import { ago, card } from './blocks.js';
import { nodeLink, placeLink, placeName } from './links.js';
import { table } from './table.js';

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

/** Newest first. @param {Kill[]} kills @param {string} none @param {number} size */
export const killTable = (kills, none, size) => table('kills', [...kills].reverse(), [
  { title: 'Time', value: (kill) => kill.time, cell: (kill) => html`
    <a href=${pageOf(kill)}>${dayAndMinute(kill.time)}</a>` },
  { title: 'Age', cell: (kill) => ago(kill.time) },
  { title: 'Victim', value: placeName, cell: placeLink },
  { title: 'Process', value: (kill) => kill.process },
  { title: 'Node', value: (kill) => kill.node, cell: (kill) => nodeLink(kill.node) },
  { title: 'Cause', value: causeOf },
  { title: 'Last minute', cell: (kill) => (kill.memory.length > 1
    ? html`<a href=${pageOf(kill)}>${sparkline(kill)}</a>`
    : html`<span class="muted">Not recorded</span>`) },
], { none, size });

/** @param {Kill[]} kills In order of time. @param {string} none */
export const victimTable = (kills, none) => table('victims',
  [...groupBy([...kills].reverse(), (kill) => `${kill.pod ? '' : kill.node}${placeName(kill)}`).values()], [
    { title: 'Victim', value: ([last]) => placeName(last), cell: ([last]) => placeLink(last) },
    { title: 'Kills', kind: 'number', value: (some) => some.length },
    { title: 'Last', value: ([last]) => last.time,
      cell: ([last]) => html`<a href=${pageOf(last)}>${dayAndMinute(last.time)}</a>` },
    { title: 'Node', value: ([last]) => last.node, cell: ([last]) => nodeLink(last.node) },
    { title: 'Last cause', value: ([last]) => causeOf(last) },
  ], { none, order: '-kills', size: 25 });

/** Nothing where there are none. @param {Query} subject */
export function killsCard(subject) {
  const kills = ask('ooms', { ...subject, until: at(), limit: 50 }).data?.items ?? [];
  return kills.length ? card('Latest kills', killTable(kills, '', 5)) : '';
}
