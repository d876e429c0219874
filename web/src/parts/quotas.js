// How much of a namespace's ResourceQuotas is used.
import { html } from '../../vendor/lit-html.js';
import { largest } from '../collections.js';
import { amount, percent, share } from '../format.js';
import { badge, card } from './blocks.js';
import { table } from './table.js';

/** @param {PodGroup} namespace */
const usesOf = ({ quotas }) => (quotas ?? []).flatMap(({ name, scopes, resources }) =>
  Object.entries(resources).map(([key, { used, hard }]) => ({ name, scopes, key, used, hard })));

/** @param {string} key @param {Amount} value */
function quotaAmount(key, value) {
  const resource = key.replace(/^(.*\/)?(requests|limits)\./, '');
  return amount(resource === 'storage' ? 'memory' : resource, value);
}

/** @param {number | null} ratio */
const fullness = (ratio) => (ratio !== null && ratio >= 1 ? badge('warning', percent(ratio)) : percent(ratio));

/** @param {PodGroup} namespace */
function fullestShare(namespace) {
  const shares = usesOf(namespace).map((it) => share(it.used, it.hard)).filter((it) => it !== null);
  return shares.length ? largest(shares) : null;
}

/** @type {import('./table.js').Column<PodGroup>} */
export const QUOTA_COLUMN = {
  title: 'Quota used', kind: 'number', value: fullestShare, cell: (it) => fullness(fullestShare(it)),
};

/** Nothing where it has none. @param {PodGroup | undefined} namespace */
export function quotasCard(namespace) {
  const uses = namespace ? usesOf(namespace) : [];
  if (!uses.length) return '';
  return card('Quotas', table('quotas', uses, [
    { title: 'Quota', value: (it) => it.name, cell: (it) => html`${it.name} <small>${it.scopes.join(', ')}</small>` },
    { title: 'Resource', value: (it) => it.key },
    { title: 'Used', kind: 'number', cell: (it) => quotaAmount(it.key, it.used) },
    { title: 'Hard', kind: 'number', cell: (it) => quotaAmount(it.key, it.hard) },
    { title: 'Share', kind: 'number', value: (it) => share(it.used, it.hard),
      cell: (it) => fullness(share(it.used, it.hard)) },
  ]));
}
