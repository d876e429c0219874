// Links to the views of objects.
import { html } from '../../vendor/lit-html.js';
import { link } from '../address.js';
import { isLimited } from '../answers.js';
import { UNKNOWN } from '../format.js';

/** @param {string | null | undefined} name */
export const nodeLink = (name) =>
  (name && !isLimited() ? html`<a href=${link(['nodes', name])}>${name}</a>` : name || UNKNOWN);

/** @param {string} node @param {string} path */
export const cgroupLink = (node, path, text = path) => html`
  <a href=${link(['nodes', node, 'cgroups', path])}>${text}</a>`;

/** @param {string} name */
export const namespaceLink = (name) => html`<a href=${link(['namespaces', name])}>${name}</a>`;

/** @param {string} namespace @param {string} name */
export const podLink = (namespace, name, text = name) => html`
  <a href=${link(['namespaces', namespace, 'pods', name])}>${text}</a>`;

/** @param {string} namespace @param {string} workload KIND/NAME */
export const workloadLink = (namespace, workload, text = workload) => html`
  <a href=${link(['namespaces', namespace, 'workloads', ...workload.split('/')])}>${text}</a>`;

/** @param {Place} place */
export const placeName = ({ namespace, pod, cgroup }) => (pod ? `${namespace}/${pod}` : cgroup ?? 'An unknown cgroup');

/** @param {Place & {node?: string | null}} place */
export function placeLink(place) {
  if (place.namespace && place.pod) return podLink(place.namespace, place.pod, placeName(place));
  return place.node && place.cgroup ? cgroupLink(place.node, place.cgroup) : placeName(place);
}

/** The page that shows a finding's object, where there is one. @param {Finding} finding */
export function objectLink({ object, namespace, node }) {
  const [kind = '', ...names] = object.split('/'), name = names.at(-1) ?? '', text = names.join('/');
  const section = new Map([['CronHorizontalPodAutoscaler', 'schedules'], ['ResourcePolicy', 'policies'],
    ['SchedulerDomain', 'policies'], ['ExtendedResource', 'resources']]).get(kind);
  if (section) return html`<a href=${link([section])}>${text}</a>`;
  if (namespace && kind === 'Namespace') return namespaceLink(namespace);
  if (namespace && kind === 'ResourceQuota') return html`<a href=${link(['namespaces', namespace])}>${text}</a>`;
  if (namespace && kind === 'Pod') return podLink(namespace, name, text);
  if (namespace) return workloadLink(namespace, `${kind}/${name}`, text);
  if (node && kind === 'Cgroup') return cgroupLink(node, `/${names.slice(1).join('/')}`, text);
  return node ? html`<a href=${link(['nodes', node])}>${text}</a>` : object;
}
