// Requests to the REST API, with the token that the user signed in with.
import { amend, queryText, setting } from './address.js';
import { setClock } from './now.js';

const TIMEOUT = 60_000;
/** A what-if on a large cluster can take minutes. The aggregator ends it after ten, and says so. */
const WHAT_IFS = ['plans', 'placements'], WHAT_IF_TIMEOUT = 11 * 60_000;

export class Failure extends Error {
  /**
   * @param {number} status 0 where no answer came from the aggregator.
   * @param {string} message For people. It may be reworded at any time, so never branch on it.
   * @param {string | null} [reason] The API's `error.reason`.
   */
  constructor(status, message, reason = null) {
    super(message);
    this.status = status;
    this.reason = reason;
  }
}

/** The token lasts as long as the tab. */
export const token = {
  get: () => sessionStorage.getItem('allot.token') ?? '',
  set: (/** @type {string} */ value) => sessionStorage.setItem('allot.token', value),
};

/**
 * Takes the secret of `allot dashboard` out of the address. All tabs of this port share it, which a cookie couldn't
 * be held to, and it is worthless once that command has ended.
 */
export function takeSecret() {
  const given = setting('secret');
  if (!given || location.hostname !== '127.0.0.1') return false;
  localStorage.setItem('allot.secret', given);
  amend({ secret: null });
  return true;
}

/** Only under `allot dashboard` is there one. */
export const secret = () => localStorage.getItem('allot.secret');

const headers = () => ({
  ...token.get() && { authorization: `Bearer ${token.get()}` },
  ...secret() && { 'allot-secret': secret() ?? '', 'allot-context': encodeURIComponent(setting('context')) },
});

/** @param {string} route @param {Query} query @param {RequestInit} options */
export function send(route, query, options) {
  return fetch(`api/v1/${route}${queryText(query)}`, { ...options, cache: 'no-store', headers: headers() });
}

/**
 * @param {string} route @param {Query} query @param {{method?: string, body?: string}} options
 * @param {AbortController} [control]
 * @returns {Promise<List<unknown>>} Rejects only with a Failure.
 */
export async function request(route, query, options, control = new AbortController()) {
  const timer = setTimeout(() => control.abort(), WHAT_IFS.includes(route) ? WHAT_IF_TIMEOUT : TIMEOUT);
  let response;
  let body;
  try {
    response = await send(route, query, { ...options, signal: control.signal });
    body = await response.json();
  } catch {
    // What isn't JSON comes from a proxy in between.
  } finally {
    clearTimeout(timer);
  }
  if (route === 'whoami' && body?.time) setClock(body.time);
  if (response?.ok && Array.isArray(body?.items)) return body;
  if (response && body?.error?.message) throw new Failure(response.status, body.error.message, body.error.reason);
  throw new Failure(0, response ? `something else answered in its place, with status ${response.status}` : 'no answer');
}
