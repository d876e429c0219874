// What surrounds every view: navigation, search, the time control, and word of what can't be trusted.
import { html, nothing } from '../../vendor/lit-html.js';
import { at, link, path, setting, travel } from '../address.js';
import { ask, health } from '../answers.js';
import { MINUTE, dayAndMinute, fullTime, second } from '../format.js';
import { loading, notice, symbol } from '../parts/blocks.js';
import { clock } from './clock.js';
import { contextMenu } from './contexts.js';
import { searchField } from './search-field.js';
import { signOutButton } from './sign-in.js';
import { themeButton } from './theme.js';

const SECTIONS = Object.entries({
  '': 'Cluster', namespaces: 'Workloads', findings: 'Findings', kills: 'OOM kills', placement: 'Placement',
  plans: 'Plans', cost: 'Cost', sizing: 'Right-sizing', policies: 'Policies', schedules: 'Schedules',
  resources: 'Extended resources',
});

/** @param {[string, string][]} sections */
function navigation(sections) {
  const first = path()[0] ?? '', current = first === 'nodes' ? '' : first;
  return html`<nav aria-label="Views">${sections.map(([part, title]) => html`
    <a href=${link([part])} aria-current=${part === current ? 'page' : nothing}>${title}</a>`)}</nav>`;
}

/** @param {ReturnType<typeof health>} state */
function clockLabel({ down, staleSince, behind }) {
  const past = at();
  if (past) return dayAndMinute(past);
  if (down) return html`${symbol('critical')} Offline`;
  if (staleSince || behind) return html`${symbol('warning')} Stale`;
  return html`<span class="live" aria-hidden="true"></span> Live`;
}

/** @param {ReturnType<typeof health>} state */
function troubleNotice({ down, staleSince, trouble, behind }) {
  const age = staleSince ? ` What you see is from ${second(staleSince)}.` : '';
  if (down) return notice('critical', `The aggregator can't be reached: ${down.message}.${age} Trying again…`);
  if (!staleSince) return behind && notice('critical', `What you see may be old: ${behind.text}.`);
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
    ? html`<p class="example"><strong>Example cluster.</strong> Everything in it is made up.</p>`
    : '';
}

/** @param {unknown} content Nothing, until the aggregator has answered. @param {Caller | undefined} caller */
export function frame(content, caller) {
  const whole = caller && caller.role !== 'limited', banner = whole ? exampleBanner() : '', state = health();
  return html`
    <header>
      <button class="skip" @click=${() => document.querySelector('main')?.focus()}>Skip to the content</button>
      ${banner}
      <div class="top">
        <a class="brand" href=${link([])}><img src="icon.svg" alt="" width="24" height="24">Allot</a>
        ${whole ? [navigation(SECTIONS), searchField()] : caller && navigation([['namespaces', 'Workloads']])}
        ${caller && clock(clockLabel(state))}
        <div class="account">${contextMenu()} ${signOutButton(caller)} ${themeButton()}</div>
      </div>
    </header>
    <main tabindex="-1" aria-busy=${state.loading} class=${state.staleSince ? 'stale' : ''}>
      <div class="notices" role="status">${troubleNotice(state)} ${caller && pastNotice()}</div>
      ${content || (state.down ? '' : loading())}
    </main>`;
}
