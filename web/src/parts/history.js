// CPU and memory of one subject over time.
import { html } from '../../vendor/lit-html.js';
import { at, moment, setting, timeText, travel } from '../address.js';
import { ask } from '../answers.js';
import { DAY, HOUR, MINUTE, resourceName } from '../format.js';
import { supply } from './bars.js';
import { card, empty, warnings, when } from './blocks.js';
import { switcher } from './controls.js';
import { plot } from './plot.js';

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
  ask('history', { ...subject, ...lookingBack(span), step }, { every });

/** The one chosen; or a day, or less where less has been recorded. @param {Query} subject */
function rangeOf(subject) {
  const chosen = RANGES.find((range) => range.name === setting('range'));
  if (chosen) return chosen;
  const first = pointsOf(subject, USUAL).data?.items[0];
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

/** @param {string} resource @param {Routes['history']} history */
function linesOf(resource, { items, stepSeconds }) {
  const step = 1000 * stepSeconds;
  /** @type {{time: number, figures?: Figures}[]} */
  const points = [];
  for (const item of items) {
    const time = Date.parse(item.time), last = points.at(-1);
    // A line can only break at a point, so each hole gets an empty one.
    if (last && time - last.time > 1.5 * step) points.push({ time: last.time + step });
    points.push({ time, figures: item.resources[resource] });
  }
  /** @type {[import('./plot.js').LineKind, string, (figures: Figures) => Amount | undefined][]} */
  const kinds = [
    ['used', 'Used', (it) => it.used],
    ['peak', 'Peak', (it) => it.peak],
    ['requested', 'Requested', (it) => it.requested],
    ['limits', 'Limits', (it) => it.limits],
    ['allocatable', 'Allocatable', supply],
  ];
  const lines = kinds.map(([kind, label, pick]) => ({
    kind,
    label,
    values: withBreaks(points.map(({ time, figures }) => ({ time, value: figures && pick(figures) })), step),
  }));
  return {
    times: points.map((point) => point.time),
    lines: lines.filter(({ kind, values }) => values.some((value) => (kind === 'used' ? value != null : value))),
  };
}

/** @param {Query} subject The parameters that name it, for history and for kills. @param {unknown} [controls] */
export function historyCard(subject, controls) {
  const range = rangeOf(subject), until = moment(), from = until - range.span;
  const found = ask('ooms', { ...subject, ...lookingBack(range.span) }, { every: 15_000 }).data;
  const kills = found?.items.map((kill) => Date.parse(kill.time)) ?? [];
  const body = when(pointsOf(subject, range), (history) => (history.items.length
    ? html`
      <div class="halves">${['cpu', 'memory'].map((resource) => html`<div data-plot=${resource}>
        <h3>${resourceName(resource)}</h3>
        ${plot(`${resourceName(resource)} over ${range.name}`, {
          resource, from, until, ...linesOf(resource, history), kills: resource === 'memory' ? kills : [], pick: travel,
        })}
      </div>`)}</div>
      ${warnings(history.warnings)}
      ${found?.continue && warnings([`Only the newest ${kills.length} kills are marked.`])}`
    : empty(`Nothing was recorded in these ${range.name}.`)));
  return card('History', body, html`<span class="muted hint">Click a plot to go to that moment</span> ${controls}
    ${switcher('Range', 'range', RANGES.map(({ name }) => [name, name]), range.name)}`);
}
