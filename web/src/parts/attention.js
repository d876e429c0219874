// The first screen's summary: what is stuck, killed, slowed or about to run out, and what could be saved.
import { html } from '../../vendor/lit-html.js';
import { at, link, moment } from '../address.js';
import { ask } from '../answers.js';
import { sum } from '../collections.js';
import { DAY, MINUTE, amount, counted, duration, money, resourceName } from '../format.js';
import { symbol } from './blocks.js';
import { lookingBack } from './history.js';

/** @typedef {[import('./blocks.js').Tone, string]} Line */

const SOON = 30 * DAY;
const SLOWING = ['contention', 'cpu-throttling'], RUNNING_OUT = ['memory-near-limit', 'quota-exhausted'];

/**
 * An answer that has failed is never shown as all being well.
 * @template T @param {string} title @param {string} address @param {import('../answers.js').Answer<T>} answer
 * @param {(data: T) => Line} describe
 */
function item(title, address, { data, failure }, describe) {
  /** @type {Line} */
  const [tone, text] = data ? describe(data) : ['idle', failure ? 'Can\'t tell' : '…'];
  return html`<a class="card ${tone}" href=${address} data-attention=${title}>
    <span class="muted">${title}</span><strong>${symbol(tone)}${text}</strong></a>`;
}

/** @param {Routes['why']} why @returns {Line} */
function stuck({ verdict, items }) {
  if (items.length) return [verdict === 'no' ? 'critical' : 'info', counted(sum(items, (it) => it.count), 'pod')];
  if (verdict === 'no') return ['critical', 'A rollout'];
  return verdict === 'yes' ? ['good', 'Nothing'] : ['info', 'Can\'t tell'];
}

/** @param {Routes['ooms']} kills @returns {Line} */
function killed({ total, notices }) {
  if (total) return ['warning', `${counted(total, 'kill')} in 24\u00a0h`];
  const maySeeAll = notices.every(({ code }) => code !== 'agent-blind-spot');
  return maySeeAll ? ['good', 'Nothing in 24\u00a0h'] : ['info', 'None seen, but some would be missed'];
}

/** @param {Routes['findings']} findings @param {Total} total @returns {Line} */
function slowed({ items }, { unmeasured }) {
  const slow = new Set(items.filter((it) => SLOWING.includes(it.type)).map((it) => it.object));
  if (slow.size) return ['warning', slow.size === 1 ? '1 pod or service' : `${slow.size} pods or services`];
  return unmeasured ? ['info', `${counted(unmeasured, 'node')} not measured`] : ['good', 'Nothing seen'];
}

/** @param {Routes['findings']} findings @param {Total} total @returns {Line} */
function runningOut({ items }, { headroom, quotasRunningOut }) {
  const ends = [
    ...Object.entries(headroom?.resources ?? {}).map(([name, it]) => ({ name: resourceName(name), time: it.runsOut })),
    ...(quotasRunningOut ?? []).map((it) => ({ name: `A quota of ${it.namespace}`, time: it.runsOut })),
  ].map(({ name, time }) => ({ name, left: time ? Date.parse(time) - moment() : Infinity }))
    .filter(({ left }) => left < SOON).sort((a, b) => a.left - b.left);
  const count = (/** @type {string} */ type) => items.filter((it) => it.type === type).length;
  const parts = [
    count('memory-near-limit') && `${counted(count('memory-near-limit'), 'memory limit')}`,
    count('quota-exhausted') && counted(count('quota-exhausted'), 'quota'),
    ends[0] && `${ends[0].name} in ${duration(ends[0].left)}`,
  ].filter(Boolean);
  return parts.length ? ['warning', parts.join(' · ')] : ['good', 'Nothing seen'];
}

/** @param {Routes['recommendations']} advice @returns {Line} */
function saving({ savings, freed, continue: more }) {
  const from = more ? 'Over ' : '';
  if (Number(savings.requestsPerMonth) > 0) {
    return ['info', `${from}${money(savings.requestsPerMonth, savings.currency)} a month in requests`];
  }
  const parts = ['cpu', 'memory'].filter((name) => (freed[name] ?? 0) > 0)
    .map((name) => `${amount(name, freed[name])} ${name === 'cpu' ? 'CPU' : name}`);
  return parts.length ? ['info', from + parts.join(' and ')] : ['idle', 'Nothing known'];
}

/** @param {Total} total */
export function attention(total) {
  const findings = ask('findings', { type: [...SLOWING, ...RUNNING_OUT], at: at() });
  const kills = ask('ooms', { ...lookingBack(DAY), limit: 1, offset: 0 }, { every: 15_000 });
  return html`<section class="attention" aria-label="What needs attention">
    ${item('Stuck', link(['placement']), ask('why', { at: at() }, { every: 30_000 }), stuck)}
    ${item('Killed', link(['kills']), kills, killed)}
    ${item('Slowed', link(['findings'], { type: SLOWING.join() }), findings, (it) => slowed(it, total))}
    ${item('Running out', link(['findings'], { type: RUNNING_OUT.join() }), findings,
      (it) => runningOut(it, total))}
    ${item('Could be saved', link(['sizing']), ask('recommendations', { at: at() }, { every: 10 * MINUTE }), saving)}
  </section>`;
}
