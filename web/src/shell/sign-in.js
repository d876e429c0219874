import { html } from '../../vendor/lit-html.js';
import { forgetAll } from '../answers.js';
import { notice } from '../parts/blocks.js';
import { submitted } from '../parts/controls.js';
import { token } from '../request.js';

/** @param {string} value */
function useToken(value) {
  token.set(value);
  forgetAll();
}

/** @param {Error} refusal */
export const signIn = (refusal) => html`
  <form class="card sign-in" @submit=${submitted((field) => useToken(field('token').trim()))}>
    <h1>Sign in</h1>
    <p>You are signed out, and this aggregator needs a token: one of its own or, where it asks Kubernetes, one such as
      <code>kubectl create token</code> prints.</p>
    ${token.get() ? notice('critical', `That token was refused: ${refusal.message}.`) : ''}
    <label class="field">Token
      <input name="token" type="password" required autocomplete="off" pattern="\\s*[!-~]+\\s*"
        title="A token has no spaces, and only ASCII characters.">
    </label>
    <button class="primary">Sign in</button>
    <p class="muted">It is kept in this tab only, until you close it.</p>
  </form>`;

/** @param {Caller | undefined} caller */
export const signOutButton = (caller) => (caller && token.get()
  ? html`<button class="quiet" title="Signed in as ${caller.name}, ${caller.role}" @click=${() => useToken('')}>
      Sign out</button>`
  : '');
