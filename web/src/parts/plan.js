// A plan's answer: the nodes before and after, what blocks it, and its steps.
import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask } from '../answers.js';
import { byName, groupBy, largest } from '../collections.js';
import { command } from '../export.js';
import { MINUTE, causesText, counted, number } from '../format.js';
import { copyable } from './blocks.js';
import { nodeLink } from './links.js';
import { table } from './table.js';
import { verdictBadge } from './verdict.js';

const MAX_TILES = 60;

/** @param {Blocker[] | undefined} blockers @param {string} id @param {string} title */
export const blockerTable = (blockers, id, title) => (blockers?.length
  ? table(id, blockers, [
    { title, cell: (it) => it.object },
    { title: 'Reason', kind: 'prose', cell: (it) => it.reason },
  ], { size: 8 })
  : '');

/** Each node's pods before and after the steps. Null where it isn't there. @param {PlanStep[]} steps */
function podsOnNodes(steps, /** @type {ClusterNode[]} */ nodes) {
  /** @type {Map<string, {name: string, before: number | null, after: number | null}>} */
  const all = new Map(nodes.filter((it) => it.kind === 'node')
    .map(({ name, pods }) => [name, { name, before: pods, after: pods }]));
  for (const { action, node, to } of steps) {
    if (action === 'add') all.set(node, { name: node, before: null, after: 0 });
    const source = all.get(node), target = all.get(to ?? '');
    if (source && action === 'remove') source.after = null;
    if (source?.after && action === 'evict') --source.after;
    if (target && target.after !== null) ++target.after;
  }
  return [...all.values()].sort((a, b) => byName(a.name, b.name));
}

/** In a large cluster, it draws only the nodes that change. @param {PlanStep[]} steps */
export function beforeAndAfter(steps) {
  const all = podsOnNodes(steps, ask('nodes', { at: at() }, { every: MINUTE }).data?.items ?? []);
  const changed = all.filter((it) => it.before !== it.after);
  const drawn = all.length > MAX_TILES ? changed.slice(0, MAX_TILES) : all;
  const most = largest(drawn.flatMap((it) => [it.before, it.after])) || 1;
  const tile = (/** @type {typeof all[number]} */ node, /** @type {'before' | 'after'} */ side) => {
    const pods = node[side], more = (pods ?? 0) - (node.before ?? 0), isNew = node.before === null;
    const text = pods === null
      ? isNew ? 'Not there' : 'Removed'
      : isNew ? `New, ${number(pods)} moved in` : counted(pods, 'pod');
    return html`<div class="tile ${pods === null ? 'unknown gone' : more ? 'high' : 'normal'}">
      <span class="name">${node.name}</span>
      <span class="value">${text} ${pods !== null && more && !isNew ? `(${more > 0 ? '+' : ''}${more})` : ''}</span>
      <i .style=${`width: ${100 * (pods ?? 0) / most}%`}></i></div>`;
  };
  const side = (/** @type {'before' | 'after'} */ which, /** @type {string} */ title) => html`
    <div class="group" data-side=${which}>
      <h3>${title} <span class="muted">${counted(all.filter((it) => it[which] !== null).length, 'node')}</span></h3>
      <div class="tiles">${drawn.map((node) => tile(node, which))}</div></div>`;
  return html`<div class="halves">${side('before', 'Before')}${side('after', 'After')}</div>
    ${drawn.length < all.length
      ? html`<p class="muted">Drawn are ${drawn.length} of the ${counted(changed.length, 'node')} that change.</p>`
      : ''}`;
}

/** @param {PlanStep[]} steps @param {string[]} script The arguments with which `allot` prints them as a script. */
export const stepList = (steps, script) => html`
  ${table('steps', steps.map((step, index) => ({ ...step, index })), [
    { title: 'Step', cell: (it) => `${it.index + 1}. ${it.action}` },
    { title: 'Node', cell: (it) => (it.action === 'add' ? `${it.node}, like ${it.like}` : nodeLink(it.node)) },
    { title: 'Pod', cell: (it) => it.pod ?? '' },
    { title: 'Goes to', cell: (it) => it.to ?? '' },
  ], { size: 12 })}
  <p>This prints the steps as a script of kubectl commands, with the waits between them. It plans anew.</p>
  ${copyable(command('allot', 'plan', ...script, '-o', 'script'))}`;

/** @param {Outage} outage */
function harmOf({ pending, notReplaced, workloadsDown, budgetsBroken }) {
  const list = (/** @type {string} */ title, /** @type {string[]} */ names) => (names.length
    ? html`<p>${title}: ${names.slice(0, 8).join(', ')}${names.length > 8 ? ` and ${names.length - 8} more` : ''}</p>`
    : '');
  const named = (/** @type {Schemas['Harm'][]} */ harms) =>
    harms.map((it) => `${it.object}${it.recovers ? ' (recovers)' : ''}`);
  return html`${[...groupBy(pending, (it) => causesText(it.causes))].slice(0, 3).map(([reasons, some]) => html`
      <p>${counted(some.length, 'pod')} would stay Pending. <small>${reasons}</small></p>`)}
    ${list('Loses all replicas', named(workloadsDown))} ${list('Breaks its budget', named(budgetsBroken))}
    ${list('Not replaced', notReplaced)}`;
}

/** @param {Outage[]} outages */
export const outageTable = (outages) => table('outages', outages, [
  { title: 'If this went dark', value: (it) => it.name },
  { title: 'Verdict', kind: 'prose', value: (it) => it.verdict,
    cell: (it) => [verdictBadge(it.verdict, 'Survives', 'Harms'), harmOf(it)] },
  { title: 'Nodes', kind: 'number', value: (it) => it.nodes },
  { title: 'Pods', kind: 'number', value: (it) => it.pods },
  { title: 'Nodes to cover it', kind: 'number', value: (it) => it.nodesNeeded },
], { size: 10 });

/** @param {Routes['plans']['kept']} kept */
export const keptTable = (kept) => (kept?.length
  ? table('kept', kept, [
    { title: 'Node that stays', value: (it) => it.node, cell: (it) => nodeLink(it.node) },
    { title: 'What holds it', kind: 'prose',
      cell: (it) => it.holds.slice(0, 3).map(({ object, reason }) => html`<p>${object}: ${reason}</p>`) },
  ], { size: 8 })
  : '');
