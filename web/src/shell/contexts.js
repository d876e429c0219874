// The choice among the kubeconfig's contexts, which only `allot dashboard` offers.
import { html } from '../../vendor/lit-html.js';
import { go, link, setting } from '../address.js';
import { ask } from '../answers.js';
import { valueOf } from '../parts/controls.js';
import { secret } from '../request.js';

export function contextMenu() {
  const contexts = secret() ? ask('contexts', {}, { every: Infinity }).data?.items ?? [] : [];
  if (contexts.length < 2) return '';
  const chosen = setting('context') || contexts.find((it) => it.current)?.name;
  const choose = (/** @type {Event} */ event) => go(link([], { context: valueOf(event) }));
  return html`<select aria-label="Context" @change=${choose}>${contexts.map(({ name }) => html`
    <option value=${name} .selected=${name === chosen}>${name}</option>`)}</select>`;
}
