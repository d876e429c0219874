// A table that sorts and pages, and keeps both in the address.
import { html, nothing } from '../../vendor/lit-html.js';
import { amend, queryText, setting } from '../address.js';
import { ask } from '../answers.js';
import { byName } from '../collections.js';
import { UNKNOWN, number, withLocalTimes } from '../format.js';
import { empty, when } from './blocks.js';
import { filterField } from './controls.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | Amount | undefined} [value] What it sorts by, and shows where there is no `cell`.
 * @property {(row: Row) => unknown} [cell]
 * @property {string} [sort] What the API calls its order, where the API sorts.
 * @property {'number' | 'prose'} [kind] Numbers sort largest first, and prose wraps.
 */

const keyOf = (/** @type {{title: string}} */ column) => column.title.toLowerCase().replaceAll(' ', '-');

/** What is unknown comes last either way. @template Row @param {Row[]} rows @param {Column<Row>[]} columns */
function sorted(rows, columns, order = '') {
  const valueOf = columns.find((column) => keyOf(column) === order.replace(/^-/, ''))?.value;
  if (!valueOf) return rows;
  const sign = order.startsWith('-') ? -1 : 1;
  return rows.map((row) => ({ row, value: valueOf(row) })).sort(({ value: a }, { value: b }) => {
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    return sign * (typeof a === 'number' && typeof b === 'number' ? a - b : byName(String(a), String(b)));
  }).map(({ row }) => row);
}

/** @param {string} id */
const pageOf = (id) => Math.max(1, Math.floor(Number(setting(`${id}.page`))) || 1);

/** Nothing where one page holds all. @param {string} id @param {number} page @param {number} size */
function pagerOf(id, page, size, /** @type {number} */ total) {
  const pages = Math.ceil(total / size);
  const button = (/** @type {string} */ text, /** @type {number} */ to) => html`
    <button aria-disabled=${to < 1 || to > pages} @click=${() => amend({ [`${id}.page`]: Math.min(pages, to) || 1 })}>
      ${text}</button>`;
  return pages > 1
    ? html`<div class="pager">
      <span>${number((page - 1) * size + 1)}–${number(Math.min(total, page * size))} of ${number(total)}</span>
      ${button('Previous', page - 1)} ${button('Next', page + 1)}</div>`
    : '';
}

/**
 * One page of `items`, and the buttons that lead to the others.
 * @template T @param {string} id @param {T[]} items @param {number} size
 */
export function paged(id, items, size) {
  const page = Math.min(pageOf(id), Math.ceil(items.length / size) || 1);
  return { shown: items.slice((page - 1) * size, page * size), pager: pagerOf(id, page, size, items.length) };
}

/**
 * @template Row @param {string} id @param {Row[]} rows @param {Column<Row>[]} columns @param {string} order
 * @param {(column: Column<Row>) => unknown} isSortable
 */
function grid(id, rows, columns, order, isSortable) {
  const head = (/** @type {Column<Row>} */ column) => {
    const key = keyOf(column), down = order === `-${key}`, up = order === key;
    const next = up || (!down && column.kind === 'number') ? `-${key}` : key;
    const sort = () => amend({ [`${id}.sort`]: next, [`${id}.page`]: null });
    return html`<th scope="col" class=${column.kind ?? ''}
      aria-sort=${down ? 'descending' : up ? 'ascending' : nothing}>
      ${isSortable(column) ? html`<button @click=${sort}>${column.title}</button>` : column.title}</th>`;
  };
  const cell = (/** @type {Column<Row>} */ column, /** @type {Row} */ row) => {
    const content = (column.cell ?? column.value)?.(row) ?? UNKNOWN;
    const shown = typeof content === 'string' ? html`<span class="text">${withLocalTimes(content)}</span>` : content;
    return html`<td class=${column.kind ?? ''} data-title=${column.title}>${
      typeof content === 'number' ? number(content) : shown}</td>`;
  };
  return html`
    <div class="scroller" tabindex="0" role="group" aria-label="Table of ${id}">
      <table data-table=${id}>
        <thead><tr>${columns.map(head)}</tr></thead>
        <tbody>${rows.map((row) => html`<tr>${columns.map((column) => cell(column, row))}</tr>`)}</tbody>
      </table>
    </div>`;
}

/** @typedef {{none?: unknown, order?: string, size?: number}} Options `none` stands in for a table without rows. */

/**
 * @template Row
 * @param {string} id Names it in the address.
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {Options} [options]
 */
export function table(id, rows, columns, { none = 'None.', order: usual = '', size = 20 } = {}) {
  if (!rows.length) return empty(none);
  const order = setting(`${id}.sort`) || usual;
  const { shown, pager } = paged(id, sorted(rows, columns, order), size);
  return html`${grid(id, shown, columns, order, (column) => column.value)}${pager}`;
}

/**
 * Each table's last page, which stays while the next one loads, so that its buttons keep the focus.
 * @type {Map<string, {subject: string, list: List<unknown>}>}
 */
const lastPages = new Map();
addEventListener('callerchange', () => lastPages.clear());

/**
 * One page of a list that the API pages, and the buttons that lead to the others.
 * @template {'pods' | 'workloads' | 'namespaces' | 'cgroups' | 'ooms' | 'findings'} Route
 * @param {string} id @param {Route} route @param {Query} subject @param {number} size
 * @param {Query} [more] Parameters that change the rows but not their subject, such as the order.
 */
export function servedPage(id, route, subject, size, more = {}) {
  const page = pageOf(id);
  const { data, failure } = ask(route, { ...more, ...subject, limit: size, offset: (page - 1) * size });
  const key = queryText({ ...subject, context: setting('context') }), last = lastPages.get(id);
  if (data) lastPages.set(id, { subject: key, list: data });
  const list = data ?? (!failure && last?.subject === key ? /** @type {Routes[Route]} */ (last.list) : undefined);
  if (data && !data.items.length && page > 1) amend({ [`${id}.page`]: Math.ceil((data.total ?? 0) / size) || null });
  return { answer: { data: list, failure }, pager: pagerOf(id, page, size, list?.total ?? 0) };
}

/**
 * A table that the API pages, sorts and filters.
 * @template {'pods' | 'workloads' | 'namespaces' | 'cgroups' | 'ooms'} Route
 * @param {string} id @param {Route} route @param {Query} subject
 * @param {Column<Routes[Route]['items'][number]>[]} columns @param {Options & {hasSearch?: boolean}} [options]
 */
export function servedTable(id, route, subject, columns, options = {}) {
  const { none = 'None.', order: usual = '', size = 20, hasSearch = true } = options;
  const searches = hasSearch && !subject.search, find = searches ? setting(`${id}.find`) : '';
  const order = setting(`${id}.sort`) || usual;
  const sort = columns.find((column) => keyOf(column) === order.replace(/^-/, ''))?.sort;
  const { answer, pager } = servedPage(id, route, subject, size,
    { search: find, sort: sort && (order.startsWith('-') ? `-${sort}` : sort) });
  return when(answer, ({ items, total = 0 }) => html`
    ${searches && (find || total > size) ? filterField('Name has', `${id}.find`) : ''}
    ${items.length ? grid(id, items, columns, order, (column) => column.sort) : empty(find ? 'None matches.' : none)}
    ${pager}`);
}
