import { html } from '../../vendor/lit-html.js';
import { amend, go, link, path, setting } from '../address.js';
import { valueOf } from '../parts/controls.js';
import { repaint } from '../repaint.js';

const searching = () => path()[0] === 'search';
const addressed = () => (searching() ? setting('q') : '');

/** While someone types, the field is ahead of the address. */
let text = addressed(), sent = text, pause = 0;

function search() {
  sent = text;
  if (searching()) amend({ q: text });
  else go(link(['search'], { q: text }));
}

/** @param {Event} event */
function typed(event) {
  text = valueOf(event);
  clearTimeout(pause);
  pause = setTimeout(search, 250);
  repaint();
}

addEventListener('hashchange', () => {
  if (searching() && addressed() === sent) return;
  clearTimeout(pause);
  text = sent = addressed();
});

addEventListener('keydown', (event) => {
  if (event.key !== '/' || document.activeElement?.matches('input, textarea, select')) return;
  event.preventDefault();
  document.getElementById('search')?.focus();
});

const results = () => [...searching() ? document.querySelectorAll('main td:first-child a') : []]
  .filter((it) => it instanceof HTMLElement);

/** The first result is opened only if it is one for what the field holds. @param {KeyboardEvent} event */
function entered(event) {
  if (event.key !== 'Enter') return;
  clearTimeout(pause);
  if (searching() && sent === text && document.querySelector('main')?.ariaBusy === 'false') {
    document.querySelector('main')?.focus();
    results()[0]?.click();
  } else {
    search();
  }
}

addEventListener('keydown', (event) => {
  const stops = [document.getElementById('search'), ...results()];
  const index = stops.findIndex((it) => it === document.activeElement);
  const move = new Map([['ArrowDown', 1], ['ArrowUp', -1]]).get(event.key);
  if (index < 0 || !move || !stops[index + move]) return;
  event.preventDefault();
  stops[index + move]?.focus();
});

export const searchField = () => html`
  <input id="search" type="search" aria-label="Search" aria-keyshortcuts="/" autocomplete="off"
    placeholder="Search" .value=${text} @input=${typed} @keydown=${entered}>`;
