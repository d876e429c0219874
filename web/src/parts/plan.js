// A plan's answer: the nodes before and after, what blocks it, and its steps.
import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask } from '../answers.js';
import { byName, groupBy, largest } from '../collections.js';
import { command } from '../export.js';
import { MINUTE, causesText, counted, number, percent, share } from '../format.js';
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

/** @typedef {{pods: number, cpu: number, memory: number}} Load What a node holds, and what that requests. */
/** @typedef {{name: string, resources?: Resources, before: Load | null, after: Load | null}} Change */

/** @param {Load | null | undefined} load @param {PlanStep['requests']} requests @param {1 | -1} sign */
function shift(load, requests, sign) {
  if (!load) return;
  load.pods += sign;
  load.cpu += sign * (requests?.cpu ?? 0);
  load.memory += sign * (requests?.memory ?? 0);
}

/** A load is null where the node isn't there. @param {PlanStep[]} steps @param {ClusterNode[]} nodes */
function changesOf(steps, nodes) {
  /** @type {Map<string, Change>} */
  const all = new Map(nodes.filter((it) => it.kind === 'node').map(({ name, pods, resources }) => {
    const before = { pods, cpu: resources.cpu?.requested ?? 0, memory: resources.memory?.requested ?? 0 };
    return [name, { name, resources, before, after: { ...before } }];
  }));
  for (const { action, node, to, requests } of steps) {
    if (action === 'add') all.set(node, { name: node, before: null, after: { pods: 0, cpu: 0, memory: 0 } });
    const source = all.get(node);
    if (source && action === 'remove') source.after = null;
    if (action !== 'evict') continue;
    shift(source?.after, requests, -1);
    shift(all.get(to ?? '')?.after, requests, 1);
  }
  return [...all.values()].sort((a, b) => byName(a.name, b.name));
}

/** The share that is requested of the resource that is fuller. @param {Load} load @param {Resources} resources */
const fullness = (load, { cpu, memory }) =>
  largest([share(load.cpu, cpu?.allocatable), share(load.memory, memory?.allocatable)]);

/**
 * In a large cluster, it draws only the nodes that change. A drain's steps don't say what each pod requests, so its
 * bars count pods.
 * @param {PlanStep[]} steps
 */
export function beforeAndAfter(steps) {
  const all = changesOf(steps, ask('nodes', { at: at() }, { every: MINUTE }).data?.items ?? []);
  const changed = all.filter((it) => it.before?.pods !== it.after?.pods || it.before?.cpu !== it.after?.cpu);
  const drawn = all.length > MAX_TILES ? changed.slice(0, MAX_TILES) : all;
  const knowsRequests = steps.every((step) => step.action !== 'evict' || step.requests);
  const mostPods = largest(drawn.flatMap((it) => [it.before?.pods, it.after?.pods])) || 1;
  const tile = (/** @type {Change} */ { name, resources, before, after }, /** @type {'before' | 'after'} */ side) => {
    const load = side === 'before' ? before : after, more = (load?.pods ?? 0) - (before?.pods ?? 0);
    const full = load && resources && knowsRequests ? fullness(load, resources) : null;
    const text = load
      ? before ? counted(load.pods, 'pod') : `New, ${number(load.pods)} moved in`
      : before ? 'Removed' : 'Not there';
    return html`<div class="tile ${load ? more ? 'high' : 'normal' : 'unknown gone'}">
      <span class="name">${name}</span>
      <span class="value">${text} ${load && more && before ? `(${more > 0 ? '+' : ''}${more})` : ''}</span>
      ${full === null ? '' : html`<span class="value">${percent(full)} full</span>`}
      <i .style=${`width: ${100 * Math.min(1, knowsRequests ? full ?? 0 : (load?.pods ?? 0) / mostPods)}%`}></i></div>`;
  };
  const side = (/** @type {'before' | 'after'} */ which, /** @type {string} */ title) => html`
    <div class="group" data-side=${which}>
      <h3>${title} <span class="muted">${counted(all.filter((it) => it[which] !== null).length, 'node')}</span></h3>
      <div class="tiles">${drawn.map((node) => tile(node, which))}</div></div>`;
  return html`<div class="halves">${side('before', 'Before')}${side('after', 'After')}</div>
    <p class="muted">${knowsRequests ? 'Full means requested, of CPU or of memory, whichever is more.' : ''}
      Pods that are Pending now are not drawn.
      ${drawn.length < all.length
        ? `Drawn are ${drawn.length} of the ${counted(changed.length, 'node')} that change.`
        : ''}</p>`;
}

/** @param {PlanStep} step */
function stepText({ action, node, pod, to, like }) {
  if (action === 'evict') return `evict ${pod} from ${node}${to ? `, likely to ${to}` : ''}`;
  return action === 'add' ? `add ${node}, like ${like}` : `${action} ${node}`;
}

/**
 * @param {PlanStep[]} steps
 * @param {string[] | null} script The arguments with which `allot` prints them as a script. Null if it needs files.
 */
export const stepList = (steps, script) => html`
  ${table('steps', steps.map((step, index) => ({ ...step, index })), [
    { title: 'Step', cell: (it) => `${it.index + 1}. ${it.action}` },
    { title: 'Node', cell: (it) => (it.action === 'add' ? `${it.node}, like ${it.like}` : nodeLink(it.node)) },
    { title: 'Pod', cell: (it) => it.pod ?? '' },
    { title: 'Goes to', cell: (it) => it.to ?? '' },
  ], { size: 12 })}
  <details class="as-text"><summary>All steps as text</summary>
    ${copyable(steps.map((step, index) => `${index + 1}. ${stepText(step)}`).join('\n'))}</details>
  ${script
    ? html`<p>This prints the steps as a script of kubectl commands, with the waits between them. It plans anew.</p>
      <div class="script">${copyable(command('allot', 'plan', ...script, '-o', 'script'))}</div>`
    : html`<p>For a script of kubectl commands, save what you have pasted, and give it to
      <code>allot plan -o script</code> with <code>--like</code> or <code>--prices</code>.</p>`}`;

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
