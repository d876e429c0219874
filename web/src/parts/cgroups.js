// The cgroups of a node as a tree, and those that a search finds.
import { html } from '../../vendor/lit-html.js';
import { at } from '../address.js';
import { ask } from '../answers.js';
import { byName } from '../collections.js';
import { figureColumns } from './bars.js';
import { card, notice, when } from './blocks.js';
import { cgroupLink, nodeLink } from './links.js';
import { servedTable, table } from './table.js';

/** With those of a silent agent's last report. @param {string} node @param {string} [path] */
export const cgroupsOf = (node, path) => ask('cgroups', { node, path, stale: true, at: at() });

/** @param {Cgroup[]} cgroups */
export const staleNotice = (cgroups) => (cgroups.some((it) => it.stale)
  ? notice('warning', 'Stale: these figures are from the last report before its agent fell silent.')
  : '');

/** Each comes right after its parent, and is named by what its path adds. @param {Cgroup[]} cgroups */
function asTree(cgroups) {
  const keyOf = (/** @type {Cgroup} */ it) => it.path.replaceAll('/', '\t');
  const paths = new Set(cgroups.map((it) => it.path));
  return cgroups.toSorted((a, b) => byName(keyOf(a), keyOf(b))).map((it) => {
    const parents = [...it.path.matchAll(/\//g)].map(({ index }) => it.path.slice(0, index))
      .filter((path) => paths.has(path));
    const own = it.container ?? (it.kind === 'pod' && it.pod ? `${it.namespace}/${it.pod}` : null);
    return { ...it, depth: parents.length, name: own ?? it.path.slice((parents.at(-1)?.length ?? -1) + 1) };
  });
}

/** @param {Cgroup[]} cgroups */
export const cgroupTree = (cgroups) => table('cgroups', asTree(cgroups), [
  { title: 'Path', cell: (it) => html`<span class="branch" .style=${`margin-left: ${16 * it.depth}px`}>
    ${cgroupLink(it.node, it.path, it.name)}</span>` },
  { title: 'Kind', value: (it) => it.kind },
  ...figureColumns(['limits', 'used']),
], { none: 'None has been reported.' });

/** @param {string} node */
export const cgroupsCard = (node) => card('Cgroups',
  when(cgroupsOf(node), ({ items }) => html`${staleNotice(items)}${cgroupTree(items)}`));

/** @param {Query} filter */
export const serviceTable = (filter) => servedTable('services', 'cgroups', { ...filter, at: at() }, [
  { title: 'Path', cell: (it) => cgroupLink(it.node, it.path) },
  { title: 'Node', sort: 'name', cell: (it) => nodeLink(it.node) },
  ...figureColumns(['limits', 'used']),
]);
