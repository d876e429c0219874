// Views ask for what they show on every paint. What is asked for is fetched and kept fresh; the rest is dropped.
import { at, queryText, setting } from './address.js';
import { repaint } from './repaint.js';
import { Failure, request } from './request.js';

const EVERY = 5000, RETRY = 3000, OVERDUE = 10_000;

/**
 * While it loads it has neither member. While the aggregator is away it has both.
 * @template T @typedef {{data?: T, failure?: Failure}} Answer
 */

/**
 * @typedef {object} Entry
 * @property {(control: AbortController) => Promise<List<unknown>>} fetch
 * @property {number} every
 * @property {number} due
 * @property {boolean} wanted
 * @property {{since: number, control: AbortController}} [flight]
 * @property {number} [loaded]
 * @property {List<unknown>} [data]
 * @property {Failure} [failure]
 */

/** @type {Map<string, Entry>} */
const entries = new Map();

/** @param {Entry} entry */
async function load(entry) {
  entry.flight?.control.abort();
  const flight = entry.flight = { since: Date.now(), control: new AbortController() };
  const outcome = await entry.fetch(flight.control).catch((/** @type {Failure} */ failure) => failure);
  if (entry.flight !== flight) return;
  const now = Date.now();
  entry.flight = undefined;
  if (outcome instanceof Failure) {
    const passing = outcome.status === 0 || (outcome.status >= 500 && outcome.reason !== 'server-deadline');
    entry.failure = outcome;
    entry.due = now + (passing ? RETRY : entry.every);
    if (!passing) entry.data = undefined;
  } else {
    // A costly answer is asked for less often, so that a page left open takes a tenth of a worker at most.
    Object.assign(entry, { data: outcome, failure: undefined, loaded: now });
    entry.due = now + Math.max(entry.every, 10 * (now - flight.since));
  }
  repaint();
}

/**
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {Query} [query]
 * @param {{every?: number, body?: string}} [options] Milliseconds between refreshes. A body makes it a POST.
 * @returns {Answer<Routes[Route]>}
 */
export function ask(route, query = {}, { every = EVERY, body } = {}) {
  const key = `${route}${queryText(query)} ${body} ${setting('context')}`;
  let entry = entries.get(key);
  if (!entry) {
    const options = body === undefined ? {} : { method: 'POST', body };
    const past = at() !== undefined && Object.values(query).includes(at());
    entry = {
      fetch: (control) => request(route, query, options, control), every: past ? Infinity : every, due: 0, wanted: true,
    };
    entries.set(key, entry);
    load(entry);
  }
  entry.wanted = true;
  return /** @type {Answer<Routes[Route]>} */ (entry);
}

/** The caller may see only some namespaces. */
export const isLimited = () => ask('whoami').data?.items[0]?.role === 'limited';

/** Ends a paint. */
export function dropUnwanted() {
  for (const [key, entry] of entries) {
    if (!entry.wanted) {
      entry.flight?.control.abort();
      entries.delete(key);
    }
    entry.wanted = false;
  }
}

/** @param {string} [route] Without it, every route. */
export function refresh(route = '') {
  for (const [key, entry] of entries) {
    if (key.startsWith(route)) load(entry);
  }
}

export function forgetAll() {
  for (const entry of entries.values()) entry.flight?.control.abort();
  entries.clear();
  repaint();
}

/** How far what is on the page can be trusted. */
export function health() {
  const all = [...entries.values()].filter((entry) => entry.wanted);
  const unanswered = all.filter((entry) => entry.failure?.status === 0);
  const late = all.filter((entry) => entry.data
    && (entry.failure || (entry.flight && Date.now() - entry.flight.since > OVERDUE)));
  const since = Math.min(...late.map((entry) => entry.loaded ?? Infinity));
  return {
    down: unanswered[0]?.failure,
    staleSince: Number.isFinite(since) ? since : undefined,
    trouble: late.find((entry) => entry.failure)?.failure,
    behind: all.flatMap((entry) => entry.data?.notices ?? []).find(({ code }) => code === 'out-of-date'),
    loading: all.some((entry) => !entry.data && !entry.failure),
  };
}

/** A hidden tab asks for nothing. */
export function keepFresh() {
  setInterval(() => {
    if (document.hidden) return;
    for (const entry of entries.values()) {
      if (!entry.flight && entry.due <= Date.now()) load(entry);
      if (entry.flight && Date.now() - entry.flight.since > OVERDUE) repaint();
    }
  }, 500);
}
