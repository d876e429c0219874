// A table that sorts and pages, and keeps both in the address.
import { html, nothing } from '../../vendor/lit-html.js';
import { amend, setting } from '../address.js';
import { byName } from '../collections.js';
import { UNKNOWN, number } from '../format.js';
import { empty } from './blocks.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | Amount | undefined} [value] What it sorts by, and shows where there is no `cell`.
 * @property {(row: Row) => unknown} [cell]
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

/**
 * One page of `items`, and the buttons that lead to the others.
 * @template T @param {string} id @param {T[]} items @param {number} size
 */
export function paged(id, items, size) {
  const pages = Math.ceil(items.length / size);
  const page = Math.max(1, Math.min(pages, Math.floor(Number(setting(`${id}.page`))) || 1));
  const first = (page - 1) * size, shown = items.slice(first, first + size);
  const button = (/** @type {string} */ text, /** @type {number} */ to) => html`
    <button aria-disabled=${to < 1 || to > pages} @click=${() => amend({ [`${id}.page`]: Math.min(pages, to) || 1 })}>
      ${text}</button>`;
  const pager = html`<div class="pager">
    <span>${number(first + 1)}–${number(first + shown.length)} of ${number(items.length)}</span>
    ${button('Previous', page - 1)} ${button('Next', page + 1)}</div>`;
  return { shown, pager: pages > 1 ? pager : '' };
}

/**
 * @template Row
 * @param {string} id Names it in the address.
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {{none?: unknown, order?: string, size?: number}} [options] `none` stands in for a table without rows.
 */
export function table(id, rows, columns, { none = 'None.', order: usual = '', size = 20 } = {}) {
  if (!rows.length) return empty(none);
  const order = setting(`${id}.sort`) || usual;
  const { shown, pager } = paged(id, sorted(rows, columns, order), size);

  const head = (/** @type {Column<Row>} */ column) => {
    const key = keyOf(column), down = order === `-${key}`, up = order === key;
    const next = up || (!down && column.kind === 'number') ? `-${key}` : key;
    const sort = () => amend({ [`${id}.sort`]: next, [`${id}.page`]: null });
    return html`<th scope="col" class=${column.kind ?? ''}
      aria-sort=${down ? 'descending' : up ? 'ascending' : nothing}>
      ${column.value ? html`<button @click=${sort}>${column.title}</button>` : column.title}</th>`;
  };
  const cell = (/** @type {Column<Row>} */ column, /** @type {Row} */ row) => {
    const content = (column.cell ?? column.value)?.(row) ?? UNKNOWN;
    return html`<td class=${column.kind ?? ''}>${typeof content === 'number' ? number(content) : content}</td>`;
  };
  return html`
    <div class="scroller" tabindex="0" role="group" aria-label="Table of ${id}">
      <table data-table=${id}>
        <thead><tr>${columns.map(head)}</tr></thead>
        <tbody>${shown.map((row) => html`<tr>${columns.map((column) => cell(column, row))}</tr>`)}</tbody>
      </table>
    </div>${pager}`;
}
