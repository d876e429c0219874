// The three verdicts, and what an answer says beside its verdict.
import { html } from '../../vendor/lit-html.js';
import { counted, money, withLocalTimes } from '../format.js';
import { badge, notice, warnings } from './blocks.js';
import { nodeLink, podLink } from './links.js';

/** @typedef {{verdict: Verdict, unknown: Notice[], notices: Notice[]}} Judged */

const MAX_VICTIMS = 30;

/** @param {Verdict} verdict @param {string} yes @param {string} no */
export function verdictBadge(verdict, yes, no) {
  if (verdict === 'yes') return badge('good', yes);
  return verdict === 'no' ? badge('critical', no) : badge('info', 'Can\'t tell');
}

/** Nothing unless the verdict is unknown. @param {Judged} answer */
export const unknowns = ({ verdict, unknown }) => (verdict === 'unknown'
  ? notice('warning', html`<div class="unknowns">Allot can't tell:
    <ul>${unknown.map((it) => html`<li>${withLocalTimes(it.text)}</li>`)}</ul></div>`)
  : '');

/** The warnings that `unknowns` doesn't show. @param {Judged} answer */
export function otherWarnings({ verdict, unknown, notices }) {
  const shown = new Set(verdict === 'unknown' ? unknown.map((it) => it.text) : []);
  return warnings(notices.map((it) => it.text).filter((text) => !shown.has(text)));
}

/** @param {Victim[]} victims */
export const victimList = (victims) => (victims.length
  ? html`<p>${badge('warning', 'Preempts')}</p><ul class="victims">
    ${victims.slice(0, MAX_VICTIMS).map(({ namespace, pod, node }) => html`
      <li>${podLink(namespace, pod, `${namespace}/${pod}`)} on ${nodeLink(node)}</li>`)}
    ${victims.length > MAX_VICTIMS ? html`<li>and ${victims.length - MAX_VICTIMS} more</li>` : ''}</ul>`
  : '');

/** Nothing without prices. @param {CostChange | null | undefined} change */
export function costLine(change) {
  if (!change) return '';
  const { currency, nodesPerMonth, requestsPerMonth, unpricedNodes } = change;
  const part = (/** @type {string} */ what, /** @type {string} */ value) => (Number(value)
    ? html`${what} cost <strong>${money(Math.abs(Number(value)), currency)}
      ${Number(value) < 0 ? 'less' : 'more'}</strong> a month. `
    : '');
  return html`<p class="cost-change">${part('The nodes', nodesPerMonth)}${part('The requests', requestsPerMonth)}
    ${unpricedNodes.length ? `That leaves out ${counted(unpricedNodes.length, 'node')} without a price.` : ''}</p>`;
}
