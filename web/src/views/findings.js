import { html } from '../../vendor/lit-html.js';
import { at, setting } from '../address.js';
import { ask } from '../answers.js';
import { groupBy } from '../collections.js';
import { number } from '../format.js';
import { badge, card, empty, heading, warnings, when } from '../parts/blocks.js';
import { menu } from '../parts/controls.js';
import { SEVERITIES, findingList } from '../parts/findings.js';
import { paged } from '../parts/table.js';

/** @param {Finding[]} all */
function filteredCard(all) {
  const severity = setting('severity'), type = setting('type');
  const matching = all.filter((it) => (!severity || it.severity === severity) && (!type || it.type === type));
  const { shown, pager } = paged('findings', matching, 25);
  /** @type {[string, string][]} */
  const types = [...groupBy(all, (it) => it.type)].map(([name, some]) => [name, `${name} (${number(some.length)})`]);
  return card('Open findings',
    shown.length
      ? html`${findingList(shown)}${pager}`
      : empty(all.length ? 'None matches.' : 'Nothing needs attention.'),
    html`${menu('Severity', 'severity', [['', 'Any'], ...Object.entries(SEVERITIES)], severity)}
      ${menu('Type', 'type', [['', 'Any'], ...types], type)}`);
}

export function findingsView() {
  const answer = ask('findings', { at: at() });
  const counts = [...groupBy(answer.data?.items ?? [], (it) => it.severity)]
    .map(([severity, some]) => badge(severity, `${number(some.length)} ${severity}`));
  return html`${heading('Findings', '', counts)} ${warnings(answer.data?.warnings)}
    ${when(answer, ({ items }) => filteredCard(items))}`;
}
