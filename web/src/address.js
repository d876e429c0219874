// A view and its settings are in the fragment, as #/nodes/NAME?at=TIME, so the page works under any proxy's prefix.
import { now } from './now.js';
import { repaint } from './repaint.js';

/** @param {Query} query */
export function queryText(query) {
  const given = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value != null && value !== '');
  const pairs = given.map((pair) => pair.map((part) => encodeURIComponent(String(part)).replaceAll('%3A', ':')));
  return pairs.map((pair, i) => (i ? '&' : '?') + pair.join('=')).join('');
}

const pathText = () => location.hash.slice(1).replace(/\?.*/, '');
const settings = () => new URLSearchParams(location.hash.match(/\?.*/)?.[0]);

export function path() {
  return pathText().split('/').filter(Boolean).map((part) => {
    try {
      return decodeURIComponent(part);
    } catch {
      return part;
    }
  });
}

/** @param {string} name */
export const setting = (name) => settings().get(name) ?? '';

/**
 * The setting where it is one of `choices`, and else the first of them.
 * @template {string} T @param {string} name @param {readonly [T, ...T[]]} choices
 */
export const choice = (name, choices) => choices.find((each) => each === setting(name)) ?? choices[0];

/** @param {number} time */
export const timeText = (time) => new Date(time).toISOString().replace('.000', '');

/** The past moment that the page shows, as the API takes it. Undefined while it is live. */
export function at() {
  const time = Date.parse(setting('at'));
  return time > 0 && time < now() ? timeText(time) : undefined;
}

/** The moment shown, in milliseconds. */
export const moment = () => Date.parse(at() ?? '') || now();

/** Turns an age such as `at=12h` into a time, so that the moment holds still. */
export function pinAge() {
  if (!/^(\d+(\.\d+)?[smhdw])+$/.test(setting('at'))) return;
  const seconds = new Map([['s', 1], ['m', 60], ['h', 3600], ['d', 86_400], ['w', 604_800]]);
  const age = [...setting('at').matchAll(/([\d.]+)(\w)/g)]
    .reduce((total, [, count, unit = '']) => total + Number(count) * (seconds.get(unit) ?? 0), 0);
  if (1000 * age < now()) amend({ at: timeText(1000 * Math.floor(now() / 1000 - age)) });
}

/** The address of another view, with this moment, range and context. @param {string[]} parts @param {Query} [query] */
export const link = (parts, query) => `#/${parts.map(encodeURIComponent).join('/')}${
  queryText({ at: at(), range: setting('range'), context: setting('context'), ...query })}`;

/** These change no table's rows. */
const KEEPS_PAGES = /\.(page|sort)$|^(at|range|figure|resource|group|container|proposal)$/;

/** This view with some settings changed. A new filter leads to the first page. @param {Query} changes */
export function amended(changes) {
  const filters = Object.keys(changes).some((name) => !KEEPS_PAGES.test(name));
  const kept = [...settings()].filter(([name]) => !(filters && name.endsWith('.page')));
  return `#${pathText() || '/'}${queryText({ ...Object.fromEntries(kept), ...changes })}`;
}

/** Changes settings in place, with no new step for the Back button. @param {Query} changes */
export function amend(changes) {
  history.replaceState(history.state, '', amended(changes));
  repaint();
}

/** @param {string} address */
export function go(address) {
  location.hash = address;
}

/** @param {number | null} time Null, like any time to come, is the present. */
export const travel = (time) => go(amended({ at: time && time < now() - 1000 ? timeText(time) : null }));
