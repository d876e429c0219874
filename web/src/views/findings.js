import { html } from '../../vendor/lit-html.js';
import { amended, at, choice, setting } from '../address.js';
import { ask } from '../answers.js';
import { groupBy } from '../collections.js';
import { number } from '../format.js';
import { badge, card, empty, heading, warnings, when } from '../parts/blocks.js';
import { PERIODS, filterField, menu, switcher } from '../parts/controls.js';
import { findingList } from '../parts/findings.js';
import { paged } from '../parts/table.js';

const STATES = { open: 'Open', accepted: 'Accepted', closed: 'Closed' };

/** @param {Finding[]} findings */
function listed(findings) {
  const grouped = setting('by') === 'object';
  const ordered = grouped ? [...groupBy(findings, (it) => it.object).values()].flat() : findings;
  const { shown, pager } = paged('findings', ordered, 25);
  if (!grouped) return html`${findingList(shown)}${pager}`;
  return html`${[...groupBy(shown, (it) => it.object)].map(([object, some]) => html`
    <h3 class="section">${object}</h3>${findingList(some)}`)}${pager}`;
}

/** @param {Routes['findings']} answer @param {keyof STATES} state */
function matching({ items, accepted }, state) {
  const types = setting('type').split(',').filter(Boolean);
  const some = items.filter((it) => !types.length || types.includes(it.type));
  const filtered = ['type', 'severity', 'namespace', 'workload'].some(setting) || state !== 'open';
  return html`${some.length ? listed(some) : empty(filtered ? 'None matches.' : 'Nothing needs attention.')}
    ${accepted && state === 'open'
      ? html`<p><a href=${amended({ state: 'accepted' })}>${number(accepted)} accepted</a></p>`
      : ''}`;
}

export function findingsView() {
  const state = choice('state', ['open', 'accepted', 'closed']), period = setting('period') || '24h';
  const answer = ask('findings', {
    ...Object.fromEntries(['state', 'severity', 'namespace', 'workload'].map((name) => [name, setting(name)])),
    from: state === 'closed' ? period : null, at: at(),
  });
  const all = answer.data?.items ?? [];
  const counts = [...groupBy(all, (it) => it.severity)]
    .map(([severity, some]) => badge(severity, `${number(some.length)} ${severity}`));
  /** @type {[string, string][]} */
  const types = [...groupBy(all, (it) => it.type)].map(([name, some]) => [name, `${name} (${number(some.length)})`]);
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
    ${card(`${STATES[state]} findings`, when(answer, (data) => matching(data, state)))}`;
}
