// The time control.
import { html } from '../../vendor/lit-html.js';
import { at, moment, travel } from '../address.js';
import { HOUR, MINUTE } from '../format.js';
import { now } from '../now.js';
import { submitted } from '../parts/controls.js';

/** As a datetime-local field holds it. @param {number} time */
const localText = (time) => new Date(time - new Date(time).getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);

const popover = () => document.getElementById('moments');

/** @param {number | null} time */
function pick(time) {
  popover()?.hidePopover();
  travel(time);
}

/** Filled only on opening, so that a refresh never overwrites what is being typed. */
function fillField() {
  const field = popover()?.querySelector('input');
  if (field) Object.assign(field, { value: localText(moment()), max: localText(now()) });
}

/** @param {number} hours */
const shifted = (hours) => Math.floor((moment() + hours * HOUR) / 1000) * 1000;

/** @param {unknown} label What the page shows now. */
export const clock = (label) => html`
  <div class="clock" role="group" aria-label="Time">
    <button aria-label="An hour earlier" title="An hour earlier" @click=${() => travel(shifted(-1))}>‹</button>
    <button class="moment" popovertarget="moments" title="Choose a past moment">${label}</button>
    <button aria-label="An hour later" title="An hour later" ?disabled=${!at()} @click=${() => travel(shifted(1))}>
      ›</button>
  </div>
  <form id="moments" class="card" popover @beforetoggle=${fillField}
    @submit=${submitted((field) => pick(new Date(field('moment')).getTime()))}>
    <h2>Go to a past moment</h2>
    <div class="row">
      ${Object.entries({ '15 min': 0.25, '6 h': 6, '1 day': 24, '3 days': 72 }).map(([text, hours]) => html`
        <button type="button" @click=${() => pick(Math.floor((now() - hours * HOUR) / 1000) * 1000)}>
          ${text} ago</button>`)}
    </div>
    <div class="row">
      <label class="field">Time in ${Intl.DateTimeFormat().resolvedOptions().timeZone}
        <input name="moment" type="datetime-local" required>
      </label>
      <button class="primary">Go</button>
    </div>
  </form>`;
