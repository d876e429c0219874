// The map of nodes: named tiles for a small cluster, cells for a large one.
import { html } from '../../vendor/lit-html.js';
import { at, choice, link, setting } from '../address.js';
import { ask } from '../answers.js';
import { byName, groupBy, largest, sum } from '../collections.js';
import { amount, counted, percent, resourceName, share } from '../format.js';
import { FIGURES, figureText, resourceNames, supply } from './bars.js';
import { card } from './blocks.js';
import { cellGrid } from './cells.js';
import { menu, switcher } from './controls.js';
import { troubleOf } from './lists.js';

const MAX_TILES = 60, MAX_GROUPS = 24, HIGH = 0.85;
/** No label's key has a colon. */
const BY_DOMAIN = ':domain', UNGROUPED = ':none';
const USUAL_GROUPS = [/pool$|nodegroup$/, /^topology\.kubernetes\.io\/zone$/];

/** @typedef {import('./bars.js').Figure} Figure @typedef {import('./cells.js').Cell} Cell */

/** @param {ClusterNode[]} nodes @param {string} key */
function groupsOf(nodes, key) {
  const domains = key === BY_DOMAIN ? ask('domains', { at: at() }).data?.items ?? [] : [];
  const members = groupBy(domains.flatMap(({ name, nodes: names }) => names.map((node) => ({ name, node }))),
    (member) => member.node);
  const nameOf = (/** @type {ClusterNode} */ node) => {
    if (key === UNGROUPED) return 'All nodes';
    if (key === BY_DOMAIN) return members.get(node.name)?.map((member) => member.name).join(' and ') ?? 'In no domain';
    return Object.hasOwn(node.labels, key) ? node.labels[key] || 'Empty value' : 'Without the label';
  };
  /** @type {[string, ClusterNode[]][]} */
  const groups = [...groupBy(nodes, nameOf)].sort((a, b) => b[1].length - a[1].length || byName(a[0], b[0]));
  if (groups.length <= MAX_GROUPS) return groups;
  const rest = groups.splice(MAX_GROUPS - 1);
  groups.push([counted(rest.length, 'smaller group'), rest.flatMap(([, group]) => group)]);
  return groups;
}

/**
 * @param {ClusterNode} node @param {string} resource @param {Figure} figure
 * @param {number} most The largest supply of any node.
 */
function cellOf(node, resource, figure, most) {
  const figures = node.resources[resource], all = supply(figures), sized = figure === 'allocatable';
  const level = sized ? share(all, most) : share(figures?.[figure], all), trouble = troubleOf(node);
  const text = () => (sized ? amount(resource, all) : percent(level));
  const detail = () =>
    (sized ? text() : `${figureText(resource, figure, figures)} of ${amount(resource, all)}, ${text()}`);
  /** @type {Cell['band']} */
  const band = level === null ? 'unknown' : sized || level < HIGH ? 'normal' : level > 1 ? 'over' : 'high';
  const describe = () => [node.name, `${resourceName(resource)} ${figure}: ${level === null ? 'no figure' : detail()}`,
    counted(node.pods, 'pod'), trouble].filter(Boolean).join('\n');
  return { name: node.name, level, band, troubled: trouble !== '', trouble, text, describe };
}

/** @param {ReturnType<typeof cellOf>} cell */
const tile = (cell) => html`
  <a class="tile ${cell.band}" href=${link(['nodes', cell.name])} title=${cell.describe()}>
    <span class="name">${cell.name}</span>
    <span class="value"><strong>${cell.text()}</strong>
      ${cell.trouble ? html`<span class="trouble">${cell.trouble}</span>` : ''}</span>
    <i .style=${`width: ${Math.min(100, 100 * (cell.level ?? 0))}%`}></i>
  </a>`;

/** @param {Figure} figure @param {boolean} tiled */
const key = (figure, tiled) => html`<div class="legend">
  ${figure === 'allocatable'
    ? html`<span><i class="swatch normal"></i>Filled in proportion to the largest node</span>`
    : html`<span><i class="swatch normal"></i>Under ${percent(HIGH)} of allocatable</span>
      <span><i class="swatch high"></i>${percent(HIGH)} to 100%</span>
      <span><i class="swatch over"></i>Over 100%</span>`}
  <span><i class="swatch unknown"></i>No figure</span>
  ${tiled ? '' : html`<span><i class="swatch troubled"></i>Not ready, cordoned or silent</span>`}</div>`;

/** @param {ClusterNode[]} nodes @param {Resources} total */
export function mapCard(nodes, total) {
  const keys = [...new Set(nodes.flatMap((node) => Object.keys(node.labels)))].sort(byName);
  const usual = USUAL_GROUPS.map((pattern) => keys.find((name) => pattern.test(name))).find(Boolean) ?? UNGROUPED;
  const grouping = setting('group') || usual;
  const resources = resourceNames(total), resource = choice('resource', ['cpu', ...resources]);
  const hostsOnly = nodes.every((node) => node.kind === 'host');
  const figure = choice('figure', [hostsOnly ? 'used' : 'requested', 'allocatable', 'requested', 'limits', 'used']);
  const most = largest(nodes.map((node) => supply(node.resources[resource])));
  const tiled = nodes.length <= MAX_TILES, size = nodes.length > 2000 ? 10 : nodes.length > 500 ? 16 : 26;

  const groups = groupsOf(nodes, grouping).map(([name, members]) => {
    const cells = members.map((node) => cellOf(node, resource, figure, most));
    const known = members.flatMap((node) => node.resources[resource] ?? [])
      .filter((it) => figure === 'allocatable' || it[figure] != null);
    const all = sum(known, supply);
    const ratio = share(sum(known, (it) => it[figure]), all);
    const summary = figure === 'allocatable' ? amount(resource, all) : percent(ratio);
    return html`<div class="group">
      <h3>${name} <span class="muted">${counted(members.length, 'node')}${all ? ` · ${summary}` : ''}</span></h3>
      ${tiled ? html`<div class="tiles">${cells.map(tile)}</div>` : cellGrid(name, cells, size)}</div>`;
  });
  const map = html`<div class="map ${tiled ? 'tiled' : ''}">${groups}</div>`;
  return card('Node map', tiled ? [map, key(figure, tiled)] : [key(figure, tiled), map], html`
    ${menu('Show', 'resource', resources.map((name) => [name, resourceName(name)]), resource)}
    ${switcher('Figure', 'figure', Object.entries(FIGURES), figure)}
    ${menu('Group by', 'group', [[UNGROUPED, 'Nothing'], [BY_DOMAIN, 'Scheduler domain'],
      ...keys.map((name) => /** @type {[string, string]} */ ([name, name]))], grouping)}`);
}
