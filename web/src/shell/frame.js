// What surrounds every view: navigation, search, the time control, and word of what can't be trusted.
import { html, nothing } from '../../vendor/lit-html.js';
import { amend, at, go, link, path, setting, travel } from '../address.js';
import { ask, health } from '../answers.js';
import { MINUTE, dayAndMinute, fullTime, second } from '../format.js';
import { loading, notice, symbol } from '../parts/blocks.js';
import { valueOf } from '../parts/controls.js';
import { clock } from './clock.js';
import { signOutButton } from './sign-in.js';
import { themeButton } from './theme.js';

const SECTIONS = Object.entries({
  '': 'Cluster', namespaces: 'Workloads', findings: 'Findings', kills: 'OOM kills', placement: 'Placement',
  policies: 'Policies', schedules: 'Schedules', resources: 'Extended resources',
});

function navigation() {
  const first = path()[0] ?? '', current = first === 'nodes' ? '' : first;
  return html`<nav aria-label="Views">${SECTIONS.map(([part, title]) => html`
    <a href=${link([part])} aria-current=${part === current ? 'page' : nothing}>${title}</a>`)}</nav>`;
}

let typing = 0;

function searchField() {
  const searching = () => path()[0] === 'search';
  const search = (/** @type {string} */ q) => (searching() ? amend({ q }) : go(link(['search'], { q })));
  const typed = (/** @type {Event} */ event) => {
    clearTimeout(typing);
    typing = setTimeout(search, 250, valueOf(event));
  };
  // While it has the focus, the field is ahead of the address.
  const field = document.activeElement;
  const text = field instanceof HTMLInputElement && field.id === 'search' ? field.value : searching() && setting('q');
  return html`<input id="search" type="search" aria-label="Search" aria-keyshortcuts="/" autocomplete="off"
    placeholder="Search nodes, workloads, pods" .value=${text || ''} @input=${typed}>`;
}

addEventListener('keydown', (event) => {
  if (event.key !== '/' || document.activeElement?.matches('input, textarea, select')) return;
  event.preventDefault();
  document.getElementById('search')?.focus();
});

/** @param {ReturnType<typeof health>} state */
function clockLabel({ down, staleSince }) {
  const past = at();
  if (past) return dayAndMinute(past);
  if (down) return html`${symbol('critical')} Offline`;
  return staleSince ? html`${symbol('warning')} Stale` : html`<span class="live" aria-hidden="true"></span> Live`;
}

/** @param {ReturnType<typeof health>} state */
function troubleNotice({ down, staleSince, trouble }) {
  const age = staleSince ? ` What you see is from ${second(staleSince)}.` : '';
  if (down) return notice('critical', `The aggregator can't be reached: ${down.message}.${age} Trying again…`);
  if (!staleSince) return '';
  return notice('warning', `The aggregator ${trouble ? `says: ${trouble.message}` : 'is slow to answer'}.${age}`);
}

function pastNotice() {
  const past = at();
  if (past) {
    return notice('past', html`You are looking at the past: <strong>${fullTime(past)}</strong>.
      <button @click=${() => travel(null)}>Back to now</button>`);
  }
  return setting('at') && notice('warning', `“${setting('at')}” is no past time, so this is the present.`);
}

function exampleBanner() {
  const marked = ask('cluster', { labelSelector: 'allot.dev/example' }, { every: 10 * MINUTE }).data?.items[0]?.nodes;
  return marked
    ? html`<p class="example"><strong>Example cluster.</strong> Its nodes, pods and measurements are made up.</p>`
    : '';
}

/** @param {unknown} content Nothing, until the aggregator has answered. @param {Caller | undefined} caller */
export function frame(content, caller) {
  const banner = caller && caller.role !== 'limited' && exampleBanner(), state = health();
  return html`
    <header>
      <button class="skip" @click=${() => document.querySelector('main')?.focus()}>Skip to the content</button>
      ${banner}
      <div class="top">
        <a class="brand" href=${link([])}><img src="icon.svg" alt="" width="24" height="24">Allot</a>
        ${caller && html`${navigation()} ${searchField()} ${clock(clockLabel(state))}`}
        <div class="account">${signOutButton(caller)} ${themeButton()}</div>
      </div>
    </header>
    <main tabindex="-1" aria-busy=${state.loading} class=${state.staleSince ? 'stale' : ''}>
      <div class="notices" role="status">${troubleNotice(state)} ${caller && pastNotice()}</div>
      ${content || (state.down ? '' : loading())}
    </main>`;
}
