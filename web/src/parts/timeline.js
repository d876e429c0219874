// Coming firings: a row for each schedule, with its replicas as steps and a mark for each firing.
import { html } from '../../vendor/lit-html.js';
import { groupBy, largest } from '../collections.js';
import { DAY, day, dayAndMinute, minute, number } from '../format.js';
import { symbol } from './blocks.js';
import { paged } from './table.js';

/** In percent of the narrowest lane. */
const MARK_WIDTH = 6;

/** @param {ForecastFiring} firing */
export const fallsShort = ({ verdict, skipped }) => !skipped && (verdict === 'needs-nodes' || verdict === 'cant-fit');

/** @param {ForecastFiring} firing */
const isUnknown = ({ verdict, skipped }) => !skipped && verdict === 'unknown';

/** @param {ForecastFiring} firing @returns {[import('./blocks.js').Tone, string]} */
export function verdictOf(firing) {
  if (firing.skipped) return ['idle', 'Skipped'];
  if (fallsShort(firing)) return ['critical', firing.verdict === 'cant-fit' ? 'Can\'t fit' : 'Needs nodes'];
  return firing.verdict === 'fits' ? ['good', 'Fits'] : ['info', 'Unknown'];
}

/** @param {Firing} firing */
export const sizeChange = ({ replicasBefore, replicas, targetSize }) =>
  `${replicasBefore == null ? '' : `${number(replicasBefore)} `}→ ${number(replicas ?? targetSize)}`;

/** Local midnights, or for a short span every third hour. @param {number} from @param {number} span */
function ticksOf(from, span) {
  const ticks = [], midnight = new Date(from), stride = span > DAY ? 24 : 3;
  for (let hours = 0; hours <= 24 * (span / DAY + 1); hours += stride) {
    ticks.push(new Date(midnight.getFullYear(), midnight.getMonth(), midnight.getDate(), hours).getTime());
  }
  return ticks.filter((time) => time > from && time < from + span);
}

/**
 * Marks stand in two rows, and never touch. Those that won't fit get a place first; the table has all.
 * @param {ForecastFiring[]} firings @param {(time: string) => number} place
 */
function marksOf(firings, place) {
  const rank = (/** @type {ForecastFiring} */ it) => (fallsShort(it) ? 0 : isUnknown(it) ? 1 : 2);
  /** @type {{it: ForecastFiring, row: number}[]} */
  const marks = [];
  for (const it of firings.toSorted((a, b) => rank(a) - rank(b))) {
    const near = marks.filter((mark) => Math.abs(place(mark.it.time) - place(it.time)) < MARK_WIDTH);
    const row = [0, 1].find((free) => near.every((mark) => mark.row !== free));
    if (row !== undefined) marks.push({ it, row });
  }
  return marks.sort((a, b) => place(a.it.time) - place(b.it.time));
}

/**
 * @param {[ForecastFiring, ...ForecastFiring[]]} firings
 * @param {(time: string | number) => number} place In percent.
 */
function lane(firings, place) {
  const start = firings[0].replicasBefore ?? 0, top = largest([start, ...firings.map((it) => it.replicas)]) || 1;
  const y = (/** @type {number} */ replicas) => 100 - 100 * replicas / top;
  const steps = firings.map((it) => (it.replicas == null ? '' : `H${place(it.time)}V${y(it.replicas)}`)).join('');
  const shortfalls = firings.map((it, i) => {
    if (!fallsShort(it)) return '';
    const size = it.replicas ?? it.targetSize, next = firings[i + 1];
    const left = place(it.time), right = next ? place(next.time) : 100;
    return `M${left} ${y(size)}H${right}V${y(size - (it.pending ?? 0))}H${left}z`;
  });
  const marks = marksOf(firings, place).map(({ it, row }) => {
    const [tone, verdict] = verdictOf(it);
    const text = `${dayAndMinute(it.time)}, ${it.job}: ${sizeChange(it)}. ${verdict}`;
    return html`<span class="mark ${tone}" role="img" aria-label=${text} title=${text}
      .style=${`left: ${place(it.time)}%; top: ${4 + 18 * row}px`}>
      ${symbol(tone)}${number(it.replicas ?? it.targetSize)}</span>`;
  });
  return html`<svg class="steps" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
      <path class="area" d="M0 100V${y(start)}${steps}H100V100z"/><path class="short" d=${shortfalls.join('')}/>
      <path class="edge" d="M0 ${y(start)}${steps}H100"/>
    </svg>${marks}`;
}

/** @param {ForecastFiring[]} firings In order of time. @param {number} from @param {number} span */
export function timeline(firings, from, span) {
  const place = (/** @type {string | number} */ time) => Math.max(0, 100 * (new Date(time).getTime() - from) / span);
  const rows = [...groupBy(firings, (it) => `${it.namespace}/${it.name}`)]
    .sort((a, b) => Number(b[1].some(fallsShort)) - Number(a[1].some(fallsShort)));
  const { shown, pager } = paged('timeline', rows, 12);
  const ticks = (/** @type {boolean} */ named) => ticksOf(from, span).map((time) => html`
    <span class="tick" .style=${`left: ${place(time)}%`}>
      ${named && place(time) < 95 ? (span > DAY ? day : minute)(time) : ''}</span>`);
  return html`
    <div class="scroller" tabindex="0" role="group" aria-label="Timeline"><div class="timeline">
      <div></div><div class="lane axis">${ticks(true)}</div>
      ${shown.map(([name, some]) => html`
        <div class="label"><strong>${name}</strong><small>${some[0].target}</small></div>
        <div class="lane" data-schedule=${name}>${ticks(false)}${lane(some, place)}</div>`)}
    </div></div>
    <div class="legend">
      <span><i class="swatch added"></i>Replicas</span><span><i class="swatch short"></i>Would stay Pending</span>
      <span>${symbol('good')}Fits</span><span>${symbol('critical')}Won't fit</span>
      <span>${symbol('info')}Unknown</span><span>${symbol('idle')}Skipped</span>
    </div>${pager}`;
}
