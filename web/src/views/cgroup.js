// A service, or any other cgroup.
import { html } from '../../vendor/lit-html.js';
import { link } from '../address.js';
import { percent } from '../format.js';
import { bars } from '../parts/bars.js';
import { card, facts, heading, notice, when } from '../parts/blocks.js';
import { cgroupTree, cgroupsOf, staleNotice } from '../parts/cgroups.js';
import { findingsCard } from '../parts/findings.js';
import { historyCard } from '../parts/history.js';
import { nodeLink, podLink } from '../parts/links.js';

/** @param {Cgroup} it */
const settingsCard = (it) => card('As the kernel has it', facts({
  Path: it.path,
  Pod: it.namespace && it.pod && podLink(it.namespace, it.pod),
  'CPU weight': it.cpuWeight,
  'CPU shares': it.cpuShares,
  Throttled: it.cpuThrottled == null ? null : percent(it.cpuThrottled),
  'OOM kills': it.oomKills,
}));

/** @param {string} node @param {string} path */
export function cgroupView(node, path) {
  const answer = cgroupsOf(node, path), all = answer.data?.items ?? [];
  const cgroup = all.find((it) => it.path === path), below = all.filter((it) => it.path.startsWith(`${path}/`));
  return html`
    ${heading(cgroup?.container ?? path.split('/').at(-1) ?? path,
      html`<a href=${link([])}>Cluster</a> / ${nodeLink(node)} / ${cgroup?.kind === 'service' ? 'Service' : 'Cgroup'}`)}
    ${when(answer, () => (cgroup
      ? html`${staleNotice([cgroup])} ${bars(cgroup.resources)}`
      : notice('info', 'There is no such cgroup at this moment. What was recorded of it is below.')))}
    ${historyCard({ node, cgroup: path })}
    ${findingsCard({ node }, (finding) => finding.object === `Cgroup/${node}${path}`)}
    ${below.length ? card('Below it', cgroupTree(below)) : ''} ${cgroup && settingsCard(cgroup)}`;
}
