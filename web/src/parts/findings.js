import { html } from '../../vendor/lit-html.js';
import { at, link } from '../address.js';
import { ask } from '../answers.js';
import { dayAndMinute, number, withLocalTimes } from '../format.js';
import { ago, badge, card } from './blocks.js';
import { objectLink } from './links.js';
import { paged } from './table.js';

/** @type {Record<Severity, string>} */
export const SEVERITIES = { critical: 'Critical', warning: 'Warning', info: 'Info' };

/** @param {Finding} finding @param {unknown} beside @param {unknown} [below] */
const entry = (finding, beside, below) => html`<li>
  ${badge(finding.severity, SEVERITIES[finding.severity])}
  <p class="subject">${objectLink(finding)} ${beside}</p>
  <span class="muted age">${ago(finding.opened)}</span>
  <p class="message">${withLocalTimes(finding.message)}</p>
  ${below}</li>`;

/** @param {Finding} finding */
const periodOf = ({ opened, closed }) =>
  (closed ? `${dayAndMinute(opened)} to ${dayAndMinute(closed)}` : `since ${dayAndMinute(opened)}`);

/** @param {Finding} finding */
const acceptanceOf = ({ accepted }) => accepted && html`<p class="message">${badge('idle', 'Accepted')} by
  ${accepted.by}${accepted.until && ` until ${dayAndMinute(accepted.until)}`}${
    accepted.reason && `: ${accepted.reason}`}</p>`;

/** In the API's order, which is worst first. Advice is not said twice running. @param {Finding[]} findings */
export const findingList = (findings) => html`<ul class="findings">${findings.map((it, i) => entry(it,
  html`<span class="muted">${it.type}</span> <span class="muted">${periodOf(it)}</span>`,
  html`${acceptanceOf(it)}
    ${it.advice === findings[i - 1]?.advice ? '' : html`<p class="message muted">${it.advice}</p>`}`))}</ul>`;

/** One of each type, and a link to the rest. @param {Routes['findings']} answer */
export const findingDigest = ({ items, totalByType }) => html`<ul class="findings digest">${items.map((it) => {
  const rest = (totalByType?.[it.type] ?? 1) - 1;
  return entry(it,
    rest ? html`<a class="muted" href=${link(['findings'], { type: it.type })}>and ${number(rest)} more</a>` : '');
})}</ul>`;

/** Nothing where there are none. @param {Query} filter @param {(finding: Finding) => boolean} [concerns] */
export function findingsCard(filter, concerns = () => true) {
  const findings = ask('findings', { ...filter, at: at() }).data?.items.filter(concerns) ?? [];
  const { shown, pager } = paged('findings', findings, 4);
  return findings.length ? card('Findings', html`${findingList(shown)}${pager}`) : '';
}
