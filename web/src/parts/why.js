// Why a pod doesn't run, and all that is stuck.
import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask, isLimited } from '../answers.js';
import { amount, counted, dayAndMinute, withLocalTimes } from '../format.js';
import { badge, card, empty, notice, when } from './blocks.js';
import { nodeLink, podLink, workloadLink } from './links.js';
import { waitingReasonOf } from './lists.js';
import { table } from './table.js';
import { otherWarnings, unknowns, verdictBadge, victimList } from './verdict.js';

const EVERY = 30_000;

/** @param {Pod} pod */
const whyOf = ({ namespace, name }) =>
  ask(`namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/why`,
    { at: at() }, { every: EVERY });

/** @param {Pick<StuckPods, 'summary' | 'details' | 'change'>} explanation @param {unknown} [before] */
const explained = ({ summary, details, change }, before) => html`
  <p>${before} ${withLocalTimes(summary)}</p>${details.map((text) => html`<p>${withLocalTimes(text)}</p>`)}
  ${change && html`<p class="change"><strong>Smallest change:</strong> ${change}</p>`}`;

/** @param {Pod} pod */
export const reasonOf = (pod) => when(whyOf(pod), (why) => html`
  ${explained(why, verdictBadge(why.verdict, 'Can run', 'Can\'t run'))}${unknowns(why)}`);

/** @param {NodeFit} node */
const otherPods = ({ blockedBy, heldFor }) =>
  [...heldFor.map((name) => `${name} (nominated)`), ...blockedBy].join(', ') || null;

/** The scheduler's, the autoscaler's and the kubelet's own words. */
const eventTable = (/** @type {Schemas['PodEvent'][]} */ events) => (events.length
  ? table('events', events, [
    { title: 'Event', cell: (it) => it.reason },
    { title: 'From', cell: (it) => it.source },
    { title: 'Time', cell: (it) => it.time && dayAndMinute(it.time) },
    { title: 'Message', kind: 'prose', cell: (it) => it.message },
  ], { size: 5 })
  : '');

/** @param {Pod} pod */
export function whyCard(pod) {
  const { data } = whyOf(pod);
  return card('Why it is Pending', html`
    ${pod.gated ? notice('warning', 'Allot\'s own gate holds it, so the scheduler has not looked at it yet.') : ''}
    ${reasonOf(pod)}${data && html`${victimList(data.preempt)} ${eventTable(data.events)}
    ${table('obstacles', data.items, [
      { title: 'Node', cell: (it) => nodeLink(it.node) },
      { title: 'In the way', kind: 'prose', cell: (it) => it.obstacles.join('; ') || 'Nothing' },
      { title: 'Missing', cell: (it) =>
        Object.entries(it.missing).map(([name, value]) => `${amount(name, value)} ${name}`).join(', ') || null },
      { title: 'Other pods', kind: 'prose', cell: otherPods },
    ], { size: 5, none: 'There are no nodes.' })}${otherWarnings(data)}`}`);
}

/** For a pod that has a node. Nothing while it starts or runs. @param {Pod} pod */
export function startFailureCard(pod) {
  const mayFail = pod.phase === 'Pending' || pod.phase === 'Failed' || pod.containers.some((it) => it.restarts);
  if (isLimited() || !(mayFail || pod.stale || waitingReasonOf(pod))) return '';
  const { data } = whyOf(pod);
  return data && data.verdict !== 'yes' ? card('Why it doesn\'t run', [reasonOf(pod), eventTable(data.events)]) : '';
}

/** @param {StuckPods} it */
const stuckLink = ({ namespace, kind, name }) => (kind === 'Pod'
  ? podLink(namespace, name, `${namespace}/${name}`)
  : workloadLink(namespace, `${kind}/${name}`, `${namespace}/${name}`));

/** @param {Routes['why']} answer */
function stuckList(answer) {
  const rows = answer.items.flatMap((group) => group.workloads.map((workload) => ({ group, workload })));
  const { rollout, verdict } = answer;
  return html`${unknowns(answer)}
    ${rollout && html`<p>${rollout.stuck ? badge('critical', 'Rollout stuck') : badge('info', 'Rolling out')}
      ${rollout.updated} of ${counted(rollout.replicas, 'pod')} updated</p>`}
    ${verdict === 'yes' ? empty('Nothing is stuck.') : ''}
    ${rows.length
      ? table('stuck', rows, [
        { title: 'Cause', cell: ({ group }) => html`
          ${verdictBadge(group.verdict, '', 'Stuck')} ${group.code}<br><small>${group.subject}</small>` },
        { title: 'Workload', cell: ({ workload }) => stuckLink(workload) },
        { title: 'Pods', cell: ({ workload: { count, pods } }) => `${count}${pods.length ? '' : ' not created'}` },
        { title: 'Reason', kind: 'prose', cell: ({ workload }) => explained(workload) },
      ], { size: 8 })
      : ''}`;
}

export const stuckCard = () => card('What is stuck', when(ask('why', { at: at() }, { every: EVERY }), stuckList));

/** For the page of a namespace or a workload. Nothing while all is well there. @param {Query} subject */
export function stuckCardOf(subject) {
  if (isLimited()) return '';
  const { data } = ask('why', { ...subject, at: at() }, { every: EVERY });
  return data && (data.verdict !== 'yes' || data.rollout) ? card('What is stuck', stuckList(data)) : '';
}

/** @param {string} namespace @param {string} kind @param {string} name */
export const isStuck = (namespace, kind, name) => !isLimited()
  && ask('why', { namespace, at: at() }, { every: EVERY }).data?.items
    .some((group) => group.workloads.some((it) => it.kind === kind && it.name === name));
