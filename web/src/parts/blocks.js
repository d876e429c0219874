// The pieces that views are put together from.
import { html } from '../../vendor/lit-html.js';
import { moment } from '../address.js';
import { counted, duration, withLocalTimes } from '../format.js';

/** @typedef {Severity | 'good' | 'past' | 'idle'} Tone */

/** Each tone has a shape of its own, so that none rests on colour. @type {Record<Tone, string>} */
const SHAPES = {
  critical: 'M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3zM6 6l4 4M10 6l-4 4',
  warning: 'M8 1.8l6.6 12H1.4zM8 6.5v3M8 11.6v.1',
  info: 'M8 1.5a6.5 6.5 0 1 0 .01 0zM8 7.5V11M8 5v.1',
  good: 'M2.5 8.5l3.5 3.5 7.5-8',
  past: 'M8 1.5a6.5 6.5 0 1 0 .01 0zM8 4.5V8l2.5 1.5',
  idle: 'M4 8h8',
};

/** @param {Tone} tone */
export const symbol = (tone) => html`<svg class="icon ${tone}" viewBox="0 0 16 16" aria-hidden="true">
  <path d=${SHAPES[tone]}/></svg>`;

/** @param {Tone} tone @param {unknown} text */
export const badge = (tone, text) => html`<span class="badge ${tone}">${symbol(tone)}${text}</span>`;

/** @param {Tone} tone @param {unknown} text */
export const notice = (tone, text) => html`<div class="notice ${tone}">${symbol(tone)}
  <div>${typeof text === 'string' ? withLocalTimes(text) : text}</div></div>`;

/** @param {unknown} text */
export const empty = (text) => html`<p class="empty">${text}</p>`;

export const loading = () => html`<p class="empty loading">Loading…</p>`;

/** @param {string} title @param {unknown} [above] What it is, or belongs to. @param {unknown} [beside] */
export const heading = (title, above, beside) => html`
  <div class="heading">${above && html`<p class="crumbs">${above}</p>`}<h1>${title}</h1>${beside}</div>`;

/** @param {string} title @param {unknown} body @param {unknown} [controls] */
export const card = (title, body, controls) => html`
  <section class="card" aria-label=${title}>
    <div class="card-head"><h2>${title}</h2>${controls}</div>
    ${body}
  </section>`;

/** Leaves out what is unknown. @param {Record<string, unknown>} entries */
export const facts = (entries) => html`<dl class="facts">${Object.entries(entries).map(([name, value]) =>
  (value == null || value === '' ? '' : html`<div><dt>${name}</dt><dd>${value}</dd></div>`))}</dl>`;

/** @param {Labels} labels */
export const chips = (labels) => html`<ul class="chips">${Object.entries(labels).map(([key, value]) => html`
  <li>${key}=${value}</li>`)}</ul>`;

/** How long before the moment shown. @param {string} time */
export const ago = (time) => html`<time datetime=${time}>${duration(moment() - Date.parse(time))} ago</time>`;

/** Text to take elsewhere. Without https, a browser lets a page only select it. @param {string} text */
export function copyable(text) {
  const copy = (/** @type {Event} */ { currentTarget }) => {
    const source = /** @type {HTMLElement} */ (currentTarget).previousElementSibling;
    if (source) getSelection()?.selectAllChildren(source);
    navigator.clipboard?.writeText(text);
  };
  return html`<div class="copyable"><pre tabindex="0">${text}</pre><button @click=${copy}>Copy</button></div>`;
}

/** @param {string[] | undefined} list What the API says about its own answer. */
export function warnings(list) {
  if (!list?.length) return '';
  if (list.length === 1) return notice('info', list[0]);
  return notice('info', html`<details><summary>${counted(list.length, 'note')} on this answer</summary>
    <ul>${list.map((text) => html`<li>${withLocalTimes(text)}</li>`)}</ul></details>`);
}

/**
 * The answer, or why there is none yet.
 * @template T @param {import('../answers.js').Answer<T>} answer @param {(data: T) => unknown} show
 */
export function when({ data, failure }, show) {
  if (data) return show(data);
  if (!failure) return loading();
  if (failure.status === 0) return empty('Not loaded: the aggregator is not answering.');
  return notice('warning', failure.message);
}
