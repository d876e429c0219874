import { html } from '../../vendor/lit-html.js';
import { amended, at, choice, setting } from '../address.js';
import { ask } from '../answers.js';
import { groupBy } from '../collections.js';
import { number } from '../format.js';
import { badge, card, empty, heading, warnings, when } from '../parts/blocks.js';
import { PERIODS, filterField, menu, switcher } from '../parts/controls.js';
import { findingList } from '../parts/findings.js';
import { servedPage } from '../parts/table.js';

const STATES = { open: 'Open', accepted: 'Accepted', closed: 'Closed' };
const SEVERITY_ORDER = /** @type {const} */ (['critical', 'warning', 'info']);

/** @param {Finding[]} findings */
const listed = (findings) => (setting('by') === 'object'
  ? [...groupBy(findings, (it) => it.object)].map(([object, some]) => html`
    <h3 class="section">${object}</h3>${findingList(some)}`)
  : findingList(findings));

/** @param {Query} filter @param {keyof STATES} state */
function matching(filter, state) {
  const subject = { ...filter, type: setting('type').split(','), groupBy: choice('by', ['', 'object']) };
  const { answer, pager } = servedPage('findings', 'findings', subject, 25);
  const filtered = ['type', 'severity', 'namespace', 'workload'].some(setting) || state !== 'open';
  return when(answer, ({ items, accepted }) => html`
    ${items.length ? listed(items) : empty(filtered ? 'None matches.' : 'Nothing needs attention.')} ${pager}
    ${accepted && state === 'open'
      ? html`<p><a href=${amended({ state: 'accepted' })}>${number(accepted)} accepted</a></p>`
      : ''}`);
}

export function findingsView() {
  const state = choice('state', ['open', 'accepted', 'closed']), period = setting('period') || '24h';
  const filter = {
    ...Object.fromEntries(['state', 'severity', 'namespace', 'workload'].map((name) => [name, setting(name)])),
    from: state === 'closed' ? period : null, at: at(),
  };
  // The totals are those of every type, so that the menu offers the others.
  const answer = ask('findings', { ...filter, limit: 1, offset: 0 });
  const { totalBySeverity = {}, totalByType = {} } = answer.data ?? {};
  const counts = SEVERITY_ORDER.filter((severity) => totalBySeverity[severity])
    .map((severity) => badge(severity, `${number(totalBySeverity[severity] ?? 0)} ${severity}`));
  /** @type {[string, string][]} */
  const types = Object.entries(totalByType).map(([name, count]) => [name, `${name} (${number(count)})`]);
  return html`${heading('Findings', '', counts)} ${warnings(answer.data?.warnings)}
    <div class="row">
      ${switcher('State', 'state', Object.entries(STATES), state)}
      ${state === 'closed' ? menu('In', 'period', PERIODS, period) : ''}
      ${menu('Severity', 'severity', [['', 'Any'], ['warning', 'Warning or worse'], ['critical', 'Critical']],
        setting('severity'))}
      ${menu('Type', 'type', [['', 'Any'], ...types], setting('type'))}
      ${filterField('Namespace', 'namespace')} ${filterField('Workload', 'workload')}
      ${menu('Group by', 'by', [['', 'Nothing'], ['object', 'Object']], setting('by'))}
    </div>
    ${card(`${STATES[state]} findings`, matching(filter, state))}`;
}
