import { html } from '../../vendor/lit-html.js';
import { forgetAll } from '../answers.js';
import { notice } from '../parts/blocks.js';
import { submitted } from '../parts/controls.js';
import { token } from '../request.js';

/** @param {string} value */
function useToken(value) {
  token.set(value);
  dispatchEvent(new Event('callerchange'));
  forgetAll();
}

/** @param {Error} refusal */
const askForToken = (refusal) => html`
  <form class="card sign-in" @submit=${submitted((field) => useToken(field('token').trim()))}>
    <h1>Sign in</h1>
    <p>You are signed out, and this aggregator needs a token: one of its own or, where it asks Kubernetes, one such as
      <code>kubectl create token</code> prints.</p>
    ${token.get() ? notice('critical', `That token was refused: ${refusal.message}.`) : ''}
    <label class="field">Token
      <input name="token" type="password" required autocomplete="off" pattern="\\s*[!-~]+\\s*">
      <small>A token has no spaces, and only ASCII characters.</small>
    </label>
    <button class="primary">Sign in</button>
    <p class="muted">It is kept in this tab only, until you close it.</p>
  </form>`;

/** `allot dashboard` brings the credential, so a token would be of no use. @param {Error} refusal */
const referToCommand = (refusal) => html`
  <div class="card sign-in">
    <h1>Signed out</h1>
    ${notice('critical', `The command allot dashboard says: ${refusal.message}.`)}
  </div>`;

/** @param {import('../request.js').Failure} refusal */
export const signIn = (refusal) => (refusal.reason === 'signed-out' ? referToCommand(refusal) : askForToken(refusal));

/** It is there whenever a token is, also while nobody can say whose it is. @param {Caller | undefined} caller */
export const signOutButton = (caller) => (token.get()
  ? html`${caller && html`<span class="muted caller">${caller.name}, ${caller.role}</span>`}
    <button class="quiet" @click=${() => useToken('')}>Sign out</button>`
  : '');
