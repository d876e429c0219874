// Links to the views of objects.
import { html } from '../../vendor/lit-html.js';
import { link } from '../address.js';
import { UNKNOWN } from '../format.js';

/** @param {string | null | undefined} name */
export const nodeLink = (name) => (name ? html`<a href=${link(['nodes', name])}>${name}</a>` : UNKNOWN);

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

/** @param {Place} place */
export const placeLink = (place) =>
  (place.namespace && place.pod ? podLink(place.namespace, place.pod, placeName(place)) : placeName(place));

/** The page that shows a finding's object, where there is one. @param {Finding} finding */
export function objectLink({ object, namespace, node }) {
  const [kind = '', ...names] = object.split('/'), name = names.at(-1) ?? '', text = names.join('/');
  const section = new Map([['CronHorizontalPodAutoscaler', 'schedules'], ['ResourcePolicy', 'policies'],
    ['SchedulerDomain', 'policies'], ['ExtendedResource', 'resources']]).get(kind);
  if (section) return html`<a href=${link([section])}>${text}</a>`;
  if (namespace && kind === 'Pod') return podLink(namespace, name, text);
  if (namespace) return workloadLink(namespace, `${kind}/${name}`, text);
  return node ? html`<a href=${link(['nodes', node])}>${text}</a>` : object;
}
