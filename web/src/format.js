// Amounts and times in words. Amounts are written as in a manifest; times are in the browser's zone.
import { groupBy, sum } from './collections.js';

export const MINUTE = 60_000, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
export const UNKNOWN = '–';
/** In place of a resource, for a share of the time. No resource has this name. */
export const SHARE = '%';

const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const rounded = (/** @type {number} */ value) => (Math.abs(value) < 100 ? brief : whole).format(value);

/** @param {number} count */
export const number = (count) => whole.format(count);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {string} resource */
export const inBytes = (resource) => /^(memory|ephemeral-storage|hugepages-.*)$/.test(resource);

/** @param {string} resource @param {Amount | undefined} value */
export function amount(resource, value) {
  if (value == null) return UNKNOWN;
  if (value === 0) return '0';
  if (resource === SHARE) return `${rounded(100 * value)}%`;
  if (resource === 'cpu') return Math.abs(value) < 1000 ? `${rounded(value)}m` : rounded(value / 1000);
  // An extended resource has no unit, but nobody counts devices in whole mebibytes.
  if (!inBytes(resource) && value % 2 ** 20 !== 0) return number(value);
  const power = Math.max(0, Math.min(6, Math.floor(Math.log2(Math.abs(value)) / 10)));
  return rounded(value / 1024 ** power) + (BINARY_SUFFIXES[power] ?? '');
}

/** Without rounding, as a manifest would have it. @param {Amount | undefined} value */
export function exactAmount(value) {
  if (value == null) return UNKNOWN;
  const power = [6, 5, 4, 3, 2].find((it) => value && value % 1024 ** it === 0) ?? 0;
  return `${value / 1024 ** power}${BINARY_SUFFIXES[power]}`;
}

/** @param {string | number | null | undefined} value @param {string | null | undefined} currency */
export function money(value, currency) {
  if (value == null) return UNKNOWN;
  const digits = Math.abs(Number(value)) < 1000 ? 2 : 0;
  const text = Number(value).toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return currency ? `${text} ${currency}` : text;
}

/** @param {string} resource */
export const resourceName = (resource) => new Map([['cpu', 'CPU'], ['memory', 'Memory'], ['pods', 'Pods'],
  ['ephemeral-storage', 'Ephemeral storage']]).get(resource) ?? resource;

/** @param {Amount | undefined} part @param {Amount | undefined} all */
export const share = (part, all) => (part == null || !all ? null : part / all);

/** @param {number | null} ratio */
export const percent = (ratio) => (ratio === null ? UNKNOWN : `${number(100 * ratio)}%`);

/** @param {number} span In milliseconds. */
export function duration(span) {
  if (span < MINUTE) return `${Math.max(0, Math.round(span / 1000))} s`;
  if (span < HOUR) return `${Math.floor(span / MINUTE)} min`;
  return span < 2 * DAY ? `${Math.floor(span / HOUR)} h` : `${Math.round(span / DAY)} days`;
}

/** @param {Intl.DateTimeFormatOptions} options */
function dateFormat(options) {
  const format = new Intl.DateTimeFormat('en-GB', options);
  return (/** @type {string | number} */ time) => format.format(new Date(time));
}

export const day = dateFormat({ weekday: 'short', day: 'numeric' });
export const minute = dateFormat({ hour: '2-digit', minute: '2-digit' });
export const second = dateFormat({ hour: '2-digit', minute: '2-digit', second: '2-digit' });
export const dayAndMinute = dateFormat({
  weekday: 'short', day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit',
});
export const fullTime = dateFormat({ dateStyle: 'medium', timeStyle: 'long' });

/** The API's messages give times in UTC, and the page gives all others in the browser's zone. @param {string} text */
export const withLocalTimes = (text) => text.replace(/(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)?(Z| UTC)/g,
  (all, date, time) => (Number.isNaN(Date.parse(`${date}T${time}Z`)) ? all : fullTime(`${date}T${time}Z`)));

/** Why pods stay Pending, each reason with its count of nodes. What runs out comes first. @param {Cause[]} causes */
export function causesText(causes) {
  // Two causes with different subjects may read the same, and are then shown as one.
  const lines = [...groupBy(causes, (cause) => cause.text)].map(([text, same]) => ({
    text,
    nodes: sum(same, (cause) => cause.nodes),
    shortage: Number(same.some((cause) => cause.code === 'insufficient-resource')),
  }));
  lines.sort((a, b) => b.shortage - a.shortage || b.nodes - a.nodes);
  return lines.map(({ text, nodes }) => (nodes ? `${number(nodes)} ${text}` : text)).join(', ');
}
