// CPU and memory of one subject over time.
import { html } from '../../vendor/lit-html.js';
import { at, moment, setting, timeText, travel } from '../address.js';
import { ask } from '../answers.js';
import { DAY, HOUR, MINUTE, SHARE, resourceName } from '../format.js';
import { supply } from './bars.js';
import { card, empty, warnings, when } from './blocks.js';
import { switcher } from './controls.js';
import { plot } from './plot.js';
import { slowdowns } from './slow.js';

const USUAL = { name: '24h', span: DAY, step: '15m', every: MINUTE };
const RANGES = [
  { name: '15m', span: 15 * MINUTE, step: '10s', every: 5000 },
  { name: '1h', span: HOUR, step: '1m', every: 15_000 },
  { name: '6h', span: 6 * HOUR, step: '5m', every: MINUTE },
  USUAL,
  { name: '7d', span: 7 * DAY, step: '1h', every: 5 * MINUTE },
  { name: '30d', span: 30 * DAY, step: '6h', every: 5 * MINUTE },
];

/** The `span` milliseconds up to the moment shown, as parameters. @param {number} span */
export const lookingBack = (span) => ({ from: at() ? timeText(moment() - span) : `${span / 1000}s`, until: at() });

/** @param {Query} subject @param {typeof USUAL} range */
const pointsOf = (subject, { span, step, every }) =>
  ask('history', { ...subject, ...lookingBack(span), step, everyStep: true }, { every });

/** The one chosen; or a day, or less where less has been recorded. @param {Query} subject */
function rangeOf(subject) {
  const chosen = RANGES.find((range) => range.name === setting('range'));
  if (chosen) return chosen;
  const points = pointsOf(subject, USUAL).data?.items;
  const first = points?.find((it) => it.resources.cpu?.used != null) ?? points?.[0];
  const known = first ? moment() - Date.parse(first.time) : DAY;
  return RANGES.find((range) => range.span >= Math.min(known, DAY)) ?? USUAL;
}

/**
 * The values of one line. It breaks where measurements stopped, which is not wherever a step has none: an agent may
 * report less often than the step.
 * @param {{time: number, value: Amount | undefined}[]} points @param {number} step
 */
function withBreaks(points, step) {
  const values = points.map((point) => point.value ?? /** @type {Amount | undefined} */ (undefined));
  const known = points.flatMap(({ time, value }, index) => (value == null ? [] : [{ time, index }]));
  const gaps = known.slice(1).map((point, i) => ({ before: point.index, span: point.time - (known[i]?.time ?? 0) }));
  gaps.forEach(({ before, span }, i) => {
    const usual = Math.max(step, gaps[i - 1]?.span ?? 0, gaps[i + 1]?.span ?? 0);
    if (span > 1.5 * usual || span > Math.max(HOUR, step)) values[before - 1] = null;
  });
  return values;
}

/** @typedef {[import('./plot.js').LineKind, string, (point: Point) => Amount | undefined]} Reading */

/** @param {string} resource @returns {Reading[]} */
const figuresOf = (resource) => [
  ['used', 'Used', (it) => it.resources[resource]?.used],
  ['peak', 'Peak', (it) => it.resources[resource]?.peak],
  ['requested', 'Requested', (it) => it.resources[resource]?.requested],
  ['limits', 'Limits', (it) => it.resources[resource]?.limits],
  ['allocatable', 'Allocatable', (it) => supply(it.resources[resource])],
];

/** They borrow the looks of the figures' lines. @type {Reading[]} */
const STALLS = [
  ['used', 'For CPU', (it) => it.pressure?.cpu ?? it.activity?.cpuWaiting],
  ['requested', 'For memory', (it) => it.pressure?.memory],
  ['allocatable', 'For I/O', (it) => it.pressure?.io],
  ['limits', 'Throttled periods', (it) => it.cpuThrottled],
];

/** @param {Reading[]} readings @param {Routes['history']} history */
function linesOf(readings, { items, stepSeconds }) {
  const step = 1000 * stepSeconds;
  /** @type {{time: number, point?: Point}[]} */
  const points = [];
  for (const point of items) {
    const time = Date.parse(point.time), last = points.at(-1);
    // A line can only break at a point, so each hole gets an empty one.
    if (last && time - last.time > 1.5 * step) points.push({ time: last.time + step });
    points.push({ time, point });
  }
  const lines = readings.map(([kind, label, pick]) => ({
    kind,
    label,
    values: withBreaks(points.map(({ time, point }) => ({ time, value: point && pick(point) })), step),
  }));
  return {
    times: points.map((point) => point.time),
    lines: lines.filter(({ kind, values }) => values.some((value) => (kind === 'used' ? value != null : value))),
  };
}

/**
 * @param {Query} subject @param {typeof USUAL} range @param {Routes['history']} history
 * @param {{kills?: number[], more?: (resource: string) => Reading[]}} extras
 */
function plots(subject, range, history, { kills = [], more = () => [] }) {
  const frame = { from: moment() - range.span, until: moment(), kills: [], pick: travel };
  const stalls = linesOf(STALLS, history);
  const isMeasured = history.items.some((it) => it.resources.cpu?.used != null);
  const canBeSlow = isMeasured && (subject.pod || subject.workload || subject.cgroup);
  return html`<div class="halves">
    ${['cpu', 'memory'].map((resource) => html`<div data-plot=${resource}>
      <h3>${resourceName(resource)}</h3>
      ${plot(`${resourceName(resource)} over ${range.name}`, {
        ...frame, ...linesOf([...figuresOf(resource), ...more(resource)], history),
        resource, kills: resource === 'memory' ? kills : [],
      })}
    </div>`)}
    ${stalls.lines.length
      ? html`<div data-plot="stalls"><h3>Time spent waiting</h3>
        ${plot(`Waiting over ${range.name}`, { ...frame, ...stalls, resource: SHARE })}</div>`
      : ''}
    ${canBeSlow ? slowdowns({ ...subject, ...lookingBack(range.span) }) : ''}
  </div>`;
}

/**
 * @param {Query} subject The parameters that name it. @param {unknown} [controls]
 * @param {{title?: string, more?: (resource: string) => Reading[]}} [options] `more` adds lines to a resource's plot.
 */
export function historyCard(subject, controls, { title = 'History', more } = {}) {
  const range = rangeOf(subject), { cgroup, ...others } = subject;
  const found = ask('ooms', { ...others, ...lookingBack(range.span) }, { every: 15_000 }).data;
  const kills = (found?.items ?? []).filter((kill) => !cgroup || `${kill.cgroup}/`.startsWith(`${cgroup}/`))
    .map((kill) => Date.parse(kill.time));
  const body = when(pointsOf(subject, range), (history) => (history.items.length
    ? html`${plots(subject, range, history, { kills, more })} ${warnings(history.warnings)}
      ${found?.continue && warnings([`Only the newest ${kills.length} kills are marked.`])}`
    : empty(`Nothing was recorded in these ${range.name}.`)));
  return card(title, body, html`<span class="muted hint">Click a plot to go to that moment</span> ${controls}
    ${switcher('Range', 'range', RANGES.map(({ name }) => [name, name]), range.name)}`);
}
