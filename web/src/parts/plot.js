// <allot-plot>: lines over time, drawn by uPlot, with kills marked.
import { html, render } from '../../vendor/lit-html.js';
import { largest } from '../collections.js';
import { DAY, HOUR, amount, counted, day, dayAndMinute, inBytes, minute, second } from '../format.js';
import { colour, theme } from '../shell/theme.js';

/**
 * @typedef {'used' | 'peak' | 'requested' | 'limits' | 'allocatable' | 'proposed'} LineKind
 * @typedef {{kind: LineKind, label: string, values: (Amount | undefined)[]}} Line Null breaks it; undefined doesn't.
 * @typedef {object} Chart
 * @property {string} resource
 * @property {number} from
 * @property {number} until
 * @property {number[]} times
 * @property {Line[]} lines
 * @property {number[]} kills
 * @property {(time: number) => void} [pick] Called on a click.
 */

/** Lines differ in dashes and width as well as in colour. @type {Record<LineKind, {width: number, dash: number[]}>} */
const STROKES = {
  used: { width: 2, dash: [] },
  peak: { width: 1, dash: [] },
  requested: { width: 1.5, dash: [7, 4] },
  limits: { width: 2, dash: [2, 3] },
  allocatable: { width: 1, dash: [12, 3, 2, 3] },
  proposed: { width: 2.5, dash: [10, 3] },
};
const HEIGHT = 210;
/** A click within so many pixels of a kill's line is on it. */
const KILL_REACH = 6;
const BINARY_STEPS = Array.from({ length: 60 }, (_, power) => 2 ** power);

/** @param {Line} line @returns {import('uplot').Series} */
function seriesOf({ kind }) {
  const measured = kind === 'used' || kind === 'peak';
  return {
    width: STROKES[kind].width,
    dash: STROKES[kind].dash.map((length) => length * devicePixelRatio),
    stroke: colour(kind),
    fill: kind === 'used' ? `${colour(kind)}22` : undefined,
    paths: measured ? undefined : uPlot.paths.stepped?.({ align: 1 }),
    points: { show: (plot) => plot.data[0].length < 4, size: 6, fill: colour(kind) },
  };
}

/** @param {import('uplot')} plot @param {number[]} kills */
function markKills(plot, kills) {
  const { ctx, bbox } = plot, arm = 3.5 * devicePixelRatio, y = bbox.top - 2 * arm;
  ctx.save();
  ctx.setLineDash([]);
  ctx.strokeStyle = colour('critical');
  for (const x of new Set(kills.map((time) => Math.round(plot.valToPos(time, 'x', true))))) {
    Object.assign(ctx, { lineWidth: 2 * devicePixelRatio, globalAlpha: 1 });
    ctx.stroke(new Path2D(`M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`));
    Object.assign(ctx, { lineWidth: devicePixelRatio, globalAlpha: 0.25 });
    ctx.stroke(new Path2D(`M${x} ${bbox.top}v${bbox.height}`));
  }
  ctx.restore();
}

/** @param {number} time @param {number} spacing */
function tickText(time, spacing) {
  if (spacing < 60_000) return second(time);
  return spacing >= DAY || (spacing >= HOUR && minute(time) === '00:00') ? day(time) : minute(time);
}

class Plot extends HTMLElement {
  /** @type {Chart} */
  #chart = { resource: '', from: 0, until: 1, times: [], lines: [], kills: [] };
  /** @type {import('uplot') | undefined} */
  #plot;
  #looks = '';
  #canvas = document.createElement('div');
  #legend = document.createElement('div');
  #sizes = new ResizeObserver(() => requestAnimationFrame(() => this.#draw()));

  /** @param {Chart} chart */
  set chart(chart) {
    this.#chart = chart;
    this.#draw();
  }

  get chart() {
    return this.#chart;
  }

  connectedCallback() {
    this.#legend.className = 'legend';
    this.append(this.#canvas, this.#legend);
    this.#sizes.observe(this);
    this.#showLegend();
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  #draw() {
    if (!this.clientWidth) return;
    const { resource, times, lines } = this.#chart;
    const looks = [theme(), resource, this.clientWidth, ...lines.map((line) => line.kind)].join();
    /** @type {import('uplot').AlignedData} */
    const data = [times, ...lines.map((line) => line.values)];
    if (this.#plot && looks === this.#looks) {
      this.#plot.setData(data);
    } else {
      this.#plot?.destroy();
      this.#plot = new uPlot(this.#options(), data, this.#canvas);
      this.#plot.over.addEventListener('pointerup', (event) => this.#click(event));
      this.#plot.over.addEventListener('pointerdown', (event) => this.#touch(event));
      this.#plot.over.addEventListener('pointermove', (event) => this.#touch(event));
    }
    this.#looks = looks;
    this.#showLegend();
  }

  /** On a kill's line, it picks a moment that includes the kill. @param {PointerEvent} event */
  #click({ pointerType, button, offsetX }) {
    const drawn = this.#plot, { kills, times, pick } = this.#chart;
    if (!drawn || pointerType !== 'mouse' || button !== 0) return;
    const kill = largest(kills.filter((time) => Math.abs(drawn.valToPos(time, 'x') - offsetX) <= KILL_REACH));
    const time = kill ? Math.floor(kill / 1000) * 1000 + 1000 : times[drawn.cursor.idx ?? -1];
    if (time) pick?.(time);
  }

  /** A finger reads values, and uPlot follows only the mouse. @param {PointerEvent} event */
  #touch({ pointerType, offsetX, offsetY }) {
    if (pointerType !== 'mouse') this.#plot?.setCursor({ left: offsetX, top: offsetY });
  }

  /** @returns {import('uplot').Options} */
  #options() {
    const { resource, lines } = this.#chart;
    const axis = { stroke: colour('muted'), font: `11px ${getComputedStyle(this).fontFamily}`, ticks: { show: false } };
    return {
      width: this.clientWidth,
      height: HEIGHT,
      ms: 1,
      padding: [16, 22, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false } },
      scales: {
        x: { range: () => [this.#chart.from, this.#chart.until] },
        y: { range: () => [0, 1.06 * largest(this.#chart.lines.flatMap((line) => line.values)) || 1] },
      },
      axes: [
        { ...axis, size: 26, space: 70, grid: { show: false },
          values: (_plot, ticks, _axis, _space, spacing) => ticks.map((time) => tickText(time, spacing)) },
        { ...axis, size: 54, grid: { stroke: colour('line'), width: 1 },
          ...inBytes(resource) && { incrs: BINARY_STEPS },
          values: (_plot, ticks) => ticks.map((value) => amount(resource, value)) },
      ],
      series: [{}, ...lines.map(seriesOf)],
      hooks: { draw: [(plot) => markKills(plot, this.#chart.kills)], setCursor: [() => this.#showLegend()] },
    };
  }

  /** With the values under the pointer, or else the last. */
  #showLegend() {
    const { resource, times, lines, kills, until, from } = this.#chart;
    const index = this.#plot?.cursor.idx ?? times.length - 1, time = times[index];
    render(html`
      ${lines.map(({ kind, label, values }) => html`<span data-line=${kind}>
        <svg viewBox="0 0 20 6" class=${kind} aria-hidden="true"><path d="M0 3h20" stroke-width=${STROKES[kind].width}
          stroke-dasharray=${STROKES[kind].dash.join(' ') || 'none'}/></svg>
        ${label} <strong>${amount(resource, values[index])}</strong></span>`)}
      <span class="corner">
        ${kills.length ? html`<span data-line="kills"><b>✕</b> ${counted(kills.length, 'kill')}</span>` : ''}
        <span class="muted">${time && (until - from < HOUR ? second : dayAndMinute)(time)}</span>
      </span>`, this.#legend);
  }
}
customElements.define('allot-plot', Plot);

/** @param {string} label @param {Chart} chart */
export const plot = (label, chart) => html`
  <allot-plot role="figure" aria-label=${label} class=${chart.pick ? 'pickable' : ''} .chart=${chart}></allot-plot>`;
