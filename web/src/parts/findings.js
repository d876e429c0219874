import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask } from '../answers.js';
import { ago, badge, card } from './blocks.js';
import { objectLink } from './links.js';
import { paged } from './table.js';

/** @type {Record<Severity, string>} */
export const SEVERITIES = { critical: 'Critical', warning: 'Warning', info: 'Info' };

/** In the API's order, which is worst first. @param {Finding[]} findings @param {boolean} advised */
export const findingList = (findings, advised) => html`
  <ul class="findings">${findings.map((finding) => html`
    <li>
      ${badge(finding.severity, SEVERITIES[finding.severity])}
      <p class="subject">${objectLink(finding)} <span class="muted">${finding.type}</span></p>
      <span class="muted age">${ago(finding.opened)}</span>
      <p class="message">${finding.message}</p>
      ${advised ? html`<p class="message muted">${finding.advice}</p>` : ''}
    </li>`)}
  </ul>`;

/** Nothing where there are none. @param {Query} filter @param {(finding: Finding) => boolean} [concerns] */
export function findingsCard(filter, concerns = () => true) {
  const findings = ask('findings', { ...filter, at: at() }).data?.items.filter(concerns) ?? [];
  const { shown, pager } = paged('findings', findings, 4);
  return findings.length ? card('Findings', html`${findingList(shown, true)}${pager}`) : '';
}
