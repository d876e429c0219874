// Allocatable, requested, limits and used, as bars and as table columns.
import { html } from '../../vendor/lit-html.js';
import { largest } from '../collections.js';
import { amount, counted, percent, resourceName, share } from '../format.js';

/** @typedef {'allocatable' | 'requested' | 'limits' | 'used'} Figure */

/** @type {Record<Figure, string>} */
export const FIGURES = { allocatable: 'Allocatable', requested: 'Requested', limits: 'Limits', used: 'Used' };

/** What a node's shares are taken of. A plain host has only a capacity. @param {Figures | undefined} figures */
export const supply = (figures) => figures?.allocatable ?? figures?.capacity;

/** A plus marks a sum that leaves out containers with no limit. @param {string} resource @param {Figure} figure */
export function figureText(resource, figure, /** @type {Figures | undefined} */ figures) {
  if (figure === 'allocatable') return amount(resource, supply(figures));
  if (figure !== 'limits' || !figures?.unbounded) return amount(resource, figures?.[figure]);
  return figures.limits === null ? 'none' : `${amount(resource, figures.limits)}+`;
}

/** CPU and memory first; then whatever else there is some of. @param {Resources} resources */
export function resourceNames(resources) {
  const others = Object.entries(resources).filter(([name, figures]) =>
    !['cpu', 'memory'].includes(name) && (supply(figures) || figures.requested));
  return ['cpu', 'memory', ...others.map(([name]) => name)];
}

/** @param {string} resource @param {Figures} figures @param {string} unmeasured @param {Amount | undefined} ofUsers */
function resourceBars(resource, figures, unmeasured, ofUsers) {
  const all = supply(figures), scale = largest([all, figures.requested, figures.limits, figures.used]) || 1;
  const measured = resource === 'cpu' || resource === 'memory';
  const bar = (/** @type {Figure} */ figure) => html`
    <div class="bar" data-figure=${figure}>
      <span>${FIGURES[figure]}</span>
      <span class="track" aria-hidden="true">
        <i class=${figure} .style=${`width: ${100 * (figures[figure] ?? 0) / scale}%`}></i>
        ${all && all < scale ? html`<b title="Allocatable" .style=${`left: ${100 * all / scale}%`}></b>` : ''}
      </span>
      <strong>${figureText(resource, figure, figures)}</strong>
      ${all ? html`<span class="muted">${figures[figure] == null ? '' : percent(figures[figure] / all)}</span>` : ''}
    </div>`;
  const remarks = [
    all && figures.free != null
    && `${amount(resource, Math.abs(figures.free))} ${figures.free < 0 ? 'short' : 'unrequested'}`,
    !all && ofUsers && figures.used != null && `Uses ${percent(figures.used / ofUsers)} of its request${
      ofUsers === figures.requested ? '' : ', counting only the pods that are measured'}`,
    measured && figures.unbounded
    && `${counted(figures.unbounded, figures.requested === null ? 'cgroup' : 'container')} with no limit`,
    measured && (figures.used === null ? 'use is not measured' : unmeasured && `${unmeasured} not measured`),
  ];
  return html`
    <section class="card bars ${measured ? '' : 'minor'}" aria-label=${resourceName(resource)}
      data-resource=${resource}>
      <div class="card-head">
        <h2>${resourceName(resource)}</h2>
        ${all == null
? ''
: html`<p data-figure="allocatable"><strong>${amount(resource, all)}</strong>
          <span class="muted">${resource === 'cpu' && all >= 1000 ? 'cores ' : ''}${
            figures.allocatable == null ? 'in all' : 'allocatable'}</span></p>`}
      </div>
      ${figures.requested === null ? '' : bar('requested')}
      ${measured ? [bar('limits'), bar('used')] : ''}
      <p class="muted remarks">${remarks.filter(Boolean).join(' · ')}</p>
    </section>`;
}

/**
 * @param {Resources} resources @param {string} [unmeasured] The members that `used` leaves out.
 * @param {Record<string, number>} [measuredRequests] What the others request.
 */
export function bars(resources, unmeasured = '', measuredRequests) {
  const cards = resourceNames(resources).map((name) => resources[name]
    && resourceBars(name, resources[name], unmeasured, measuredRequests?.[name] ?? resources[name].requested));
  return html`<div class="resources">${cards.slice(0, 2)}
    ${cards.length > 2 ? html`<div class="minors">${cards.slice(2)}</div>` : ''}</div>`;
}

/**
 * Requested, limits and used, of CPU and of memory. Where a row has a supply, they are shares of that.
 * @param {Figure[]} [shown]
 * @returns {import('./table.js').Column<{resources: Resources}>[]}
 */
export const figureColumns = (shown = ['requested', 'limits', 'used']) => ['cpu', 'memory'].flatMap((resource) =>
  shown.map((figure) => ({
    title: `${resourceName(resource)} ${figure}`,
    kind: 'number',
    sort: `${resource}.${figure}`,
    value: ({ resources: { [resource]: it } }) => (supply(it) ? share(it?.[figure], supply(it)) : it?.[figure]),
    cell: ({ resources: { [resource]: it } }) => {
      const ratio = share(it?.[figure], supply(it)), text = figureText(resource, figure, it);
      return ratio === null
        ? text
        : html`<span class="muted">${text}</span> <span class="meter">${percent(ratio)}<i
        class=${figure} .style=${`width: ${Math.min(100, 100 * ratio)}%`}></i></span>`;
    },
  })));
