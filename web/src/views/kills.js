// The live list of kills, and one kill with its flight recorder.
import { html } from '../../vendor/lit-html.js';
import { at, link, setting, timeText } from '../address.js';
import { ask, isLimited, refresh } from '../answers.js';
import { amount, fullTime } from '../format.js';
import { card, empty, facts, heading, notice, warnings, when } from '../parts/blocks.js';
import { PERIODS, filterField, menu } from '../parts/controls.js';
import { causeOf, killTable, victimTable } from '../parts/kills.js';
import { nodeLink, placeLink, placeName } from '../parts/links.js';
import { plot } from '../parts/plot.js';
import { table } from '../parts/table.js';
import { send } from '../request.js';

/** @type {AbortController | undefined} */
let following;
let shown = false;

/** The stream says when to fetch the list again. EventSource can't send a token. @param {number} after */
async function follow(after) {
  const control = following = new AbortController();
  try {
    const response = await send('ooms/stream', { after }, { signal: control.signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let piece; (piece = await reader?.read()) && !piece.done;) {
      if (!piece.value.includes('data:')) continue;
      refresh('ooms');
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  } catch {
    // The list is also refreshed by the clock, which tells when the aggregator is away.
  }
  setTimeout(() => following === control && (following = undefined), 3000);
}

/** Ends a paint. */
export function stopFollowingUnlessShown() {
  if (!shown) {
    following?.abort();
    following = undefined;
  }
  shown = false;
}

// A browser has six connections to a server, so streams in hidden tabs would starve the visible one.
document.addEventListener('visibilitychange', stopFollowingUnlessShown);

export function killsView() {
  const subject = Object.fromEntries(['namespace', 'workload', 'node'].map((name) => [name, setting(name)]));
  const filter = { ...subject, from: setting('period'), at: at() };
  const none = ['namespace', 'workload', 'node', 'period'].some(setting) ? 'None matches.' : 'Nothing has been killed.';
  const answer = ask('ooms', { ...filter, limit: 1 }, { every: 15_000 });
  shown = !at() && !answer.failure && !isLimited();
  if (shown && answer.data && !following) follow(answer.data.cursor);
  return html`
    ${heading('OOM kills', '',
      html`<p class="muted">${at() ? 'Up to this moment' : 'New ones appear as they happen'}</p>`)}
    ${warnings(answer.data?.warnings)}
    <div class="row">
      ${menu('In', 'period', [['', 'All history'], ...PERIODS], setting('period'))}
      ${filterField('Namespace', 'namespace')} ${filterField('Workload', 'workload')} ${filterField('Node', 'node')}
      ${menu('Group by', 'by', [['', 'Nothing'], ['victim', 'Victim']], setting('by'))}
    </div>
    ${card('Kills', setting('by') ? victimTable(filter, none) : killTable(filter, none, 25))}`;
}

/** @param {Kill} kill */
function recording({ memory, limit, time }) {
  const times = memory.map((sample) => Date.parse(sample.time)), killed = Date.parse(time);
  if (!times.length) return empty('There is no recording: no agent was sampling this cgroup at the time.');
  /** @type {import('../parts/plot.js').Line[]} */
  const lines = [{ kind: 'used', label: 'Used', values: memory.map((sample) => sample.used) }];
  if (limit !== null) lines.push({ kind: 'limits', label: 'Limit', values: memory.map(() => limit) });
  return plot('Memory before the kill', {
    resource: 'memory', times, lines, kills: [killed],
    from: Math.min(killed - 5000, ...times), until: Math.max(killed, ...times) + 1000,
  });
}

/** @param {NonNullable<Kill['furthestAboveRequest']>} culprit */
const aboveRequest = ({ name, used, request }) =>
  `${name} used ${amount('memory', used)}, and requested ${amount('memory', request)}`;

/** @param {Kill} kill */
const details = (kill) => html`
  ${card('What happened', facts({
    Time: fullTime(kill.time),
    Cause: causeOf(kill),
    Victim: placeLink(kill),
    Container: kill.container,
    Process: kill.process && `${kill.process}${kill.pid === null ? '' : `, pid ${kill.pid}`}`,
    'Processes killed': (kill.processes ?? 0) > 1 ? kill.processes : null,
    'Its memory': kill.processMemory && amount('memory', kill.processMemory),
    Node: nodeLink(kill.node),
    'Furthest above its request': kill.furthestAboveRequest && aboveRequest(kill.furthestAboveRequest),
    'Known from': kill.sources.join(', '),
    Message: kill.message,
  }))}
  ${card('Flight recorder', recording(kill))}
  ${card('Largest users on the node', table('largest', kill.largest, [
    { title: 'Pod or cgroup', cell: placeLink },
    { title: 'Container', cell: (it) => it.container },
    { title: 'Memory used', kind: 'number', cell: (it) => amount('memory', it.used) },
  ], { none: 'They were not recorded.' }))}`;

/** An id is unique only on its node, and the API finds kills by time. @param {string} time @param {string} id */
export function killView(time, id) {
  const killed = Date.parse(time) || 0, node = setting('node'), namespace = setting('namespace');
  const range = { from: timeText(Math.max(0, killed - 60_000)), until: timeText(killed + 60_000) };
  const answer = ask('ooms', { ...namespace ? { namespace } : { node }, ...range }, { every: 30_000 });
  const kill = answer.data?.items.find((it) => it.id === id && (!node || it.node === node));
  const before = kill?.node && !isLimited() ? link(['nodes', kill.node], { at: timeText(killed - 1000) }) : '';
  return html`
    ${heading(kill ? placeName(kill) : 'Kill', html`<a href=${link(['kills'], { namespace })}>OOM kills</a> / Kill`,
      before && html`<a class="button headlines" href=${before}>See the node just before</a>`)}
    ${when(answer, () => (kill ? details(kill) : notice('info', 'No such kill is on record.')))}`;
}
