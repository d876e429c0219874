// Controls whose state is a setting in the address.
import { html } from '../../vendor/lit-html.js';
import { amend, setting } from '../address.js';

/** @param {Event} event */
export const valueOf = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/** A form's submit handler. @param {(field: (name: string) => string, form: HTMLFormElement) => void} act */
export const submitted = (act) => (/** @type {Event} */ event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target), data = new FormData(form);
  act((name) => String(data.get(name) ?? ''), form);
};

/** @typedef {[value: string, text: string]} Option */

/** @param {string} label @param {string} name @param {Option[]} options @param {string} chosen */
export const switcher = (label, name, options, chosen) => html`
  <div class="switcher" role="group" aria-label=${label}>${options.map(([value, text]) => html`
    <button type="button" aria-pressed=${value === chosen} @click=${() => amend({ [name]: value })}>${text}</button>`)}
  </div>`;

/** What is chosen stays on offer, even when it no longer occurs. @param {Option[]} options @param {string} chosen */
const including = (options, chosen) =>
  (options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]]);

/** @param {string} label @param {string} name @param {Option[]} options @param {string} chosen */
export const menu = (label, name, options, chosen) => html`
  <label class="inline"><span aria-hidden="true">${label}</span>
    <select aria-label=${label} @change=${(/** @type {Event} */ event) => amend({ [name]: valueOf(event) })}>
      ${including(options, chosen).map(([value, text]) => html`
        <option value=${value} .selected=${value === chosen}>${text}</option>`)}
    </select>
  </label>`;

/** Its setting changes on Enter, or when it is left. @param {string} label @param {string} name */
export const filterField = (label, name, placeholder = '') => html`
  <label class="inline"><span>${label}</span>
    <input type="search" placeholder=${placeholder} .value=${setting(name)}
      @change=${(/** @type {Event} */ event) => amend({ [name]: valueOf(event).trim() })}>
  </label>`;

/** @type {Option[]} */
export const PERIODS = [['1h', 'The last hour'], ['24h', 'The last day'], ['7d', 'The last week'],
  ['30d', 'The last 30 days']];
