import { html } from '../../vendor/lit-html.js';
import { at, choice, moment } from '../address.js';
import { ask } from '../answers.js';
import { DAY, MINUTE, causesText, counted, dayAndMinute } from '../format.js';
import { badge, card, empty, heading, warnings, when } from '../parts/blocks.js';
import { switcher } from '../parts/controls.js';
import { table } from '../parts/table.js';
import { fallsShort, sizeChange, timeline, verdictOf } from '../parts/timeline.js';
import { otherWarnings, unknowns, verdictBadge } from '../parts/verdict.js';

/** @type {import('../parts/table.js').Column<Firing>[]} */
const COLUMNS = [
  { title: 'Time', value: (it) => it.time, cell: (it) => dayAndMinute(it.time) },
  { title: 'Schedule', value: (it) => `${it.namespace}/${it.name}` },
  { title: 'Job', value: (it) => it.job },
  { title: 'Replicas', kind: 'number', value: (it) => it.targetSize, cell: sizeChange },
];

/** @type {Record<PastFiring['result'], [import('../parts/blocks.js').Tone, string]>} */
const RESULTS = {
  Succeed: ['good', 'Succeeded'],
  Failed: ['critical', 'Failed'],
  Skipped: ['idle', 'Skipped'],
  DryRun: ['info', 'Dry run'],
};

/** @param {ForecastFiring} it */
const detail = (it) => (fallsShort(it)
  ? html`${counted(it.pending ?? 0, 'pod')} would stay Pending.
    ${it.nodesNeeded ? `It takes ${counted(it.nodesNeeded, 'more node')} like ${it.like}.` : ''}
    <small>${causesText(it.causes)}</small>`
  : it.reason ?? '');

const THINNED = html`<span class="muted">Of firings that are alike, one in each quarter of an hour</span>`;

/** @param {string} id @param {ForecastFiring[]} firings */
const comingTable = (id, firings) => table(id, firings, [
  ...COLUMNS,
  { title: 'Forecast', value: (it) => verdictOf(it)[1], cell: (it) => badge(...verdictOf(it)) },
  { title: 'Detail', kind: 'prose', cell: detail },
], { size: 8 });

const pastCard = () => card('Past firings', when(ask('firings', { until: at() }, { every: 15_000 }), (list) => html`
  ${table('firings', [...list.items].reverse(), [
    ...COLUMNS,
    { title: 'Result', value: (it) => it.result, cell: (it) => badge(...RESULTS[it.result]) },
    { title: 'Message', kind: 'prose', cell: (it) => it.message },
  ], { none: 'Nothing has fired yet.', size: 8 })}${warnings(list.warnings)}`));

export function schedulesView() {
  const span = choice('span', ['7d', '1d']), period = span === '7d' ? 'week' : 'day';
  const answer = ask('forecast', { at: at(), until: span, overview: true }, { every: MINUTE });
  const firings = answer.data?.items ?? [], short = firings.filter(fallsShort);
  const { data } = answer, no = short.length ? `${counted(short.length, 'firing')} won't fit` : 'Not all of it fits';
  const verdict = data && data.verdict !== 'yes' ? verdictBadge(data.verdict, '', no) : '';
  return html`
    ${heading('Schedules', '', verdict)} ${data && html`${unknowns(data)}${otherWarnings(data)}`}
    ${card(`The coming ${period}`, when(answer, () => (firings.length
      ? timeline(firings, moment(), span === '7d' ? 7 * DAY : DAY)
      : empty(`Nothing fires in the coming ${period}. A CronHorizontalPodAutoscaler scales a workload by the clock.`))),
    switcher('Span', 'span', [['1d', 'Day'], ['7d', 'Week']], span))}
    ${short.length ? card('What won\'t fit', comingTable('shortfalls', short)) : ''}
    ${firings.length ? card('Coming firings', comingTable('coming', firings), THINNED) : ''}
    ${pastCard()}`;
}
