// How much room the cluster has left, and for how long.
import { html } from '../../vendor/lit-html.js';
import { amount, counted, fullTime, resourceName } from '../format.js';
import { card, notice } from './blocks.js';
import { table } from './table.js';

/** Nothing for plain hosts. @param {Total} total */
export const headroomCard = ({ headroom, quotasRunningOut }) => headroom && card('Headroom', html`
  ${table('headroom', Object.entries(headroom.resources), [
    { title: 'Resource', cell: ([name]) => resourceName(name) },
    { title: 'Usable', kind: 'number', cell: ([name, it]) => amount(name, it.usable) },
    { title: 'Stranded', kind: 'number', cell: ([name, it]) => amount(name, it.stranded) },
    { title: 'Growth each day', kind: 'number', cell: ([name, it]) => amount(name, it.growthPerDay) },
    { title: 'Runs out', cell: ([, it]) => it.runsOut && fullTime(it.runsOut) },
  ])}
  ${quotasRunningOut?.slice(0, 5).map((it) =>
    notice('warning', `${it.key} of the quota ${it.namespace}/${it.name} runs out at about ${it.runsOut}.`))}`,
headroom.usualPodsThatFit !== null
  ? html`<span class="muted">Room for ${counted(headroom.usualPodsThatFit, 'more usual pod')}</span>`
  : '');
