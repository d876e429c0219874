import { html, render } from '../vendor/lit-html.js';
import { at, link, path, pinAge } from './address.js';
import { ask, dropUnwanted, forgetAll, health, keepFresh } from './answers.js';
import { empty, heading } from './parts/blocks.js';
import { paintWith, repaint } from './repaint.js';
import { takeSecret } from './request.js';
import { frame } from './shell/frame.js';
import { placeScroll } from './shell/scroll.js';
import { signIn } from './shell/sign-in.js';
import { applyTheme } from './shell/theme.js';
import { cgroupView } from './views/cgroup.js';
import { clusterView } from './views/cluster.js';
import { costView } from './views/cost.js';
import { findingsView } from './views/findings.js';
import { killView, killsView, stopFollowingUnlessShown } from './views/kills.js';
import { nodeView } from './views/node.js';
import { placementView } from './views/placement.js';
import { plansView } from './views/plans.js';
import { podView } from './views/pod.js';
import { policiesView } from './views/policies.js';
import { resourcesView } from './views/resources.js';
import { schedulesView } from './views/schedules.js';
import { searchView } from './views/search.js';
import { sizingView } from './views/sizing.js';
import { chooseNamespace, namespaceView, namespacesView, workloadView } from './views/workloads.js';

/** Each `*` is a name, which the view is given. @type {[string, (...names: string[]) => unknown][]} */
const VIEWS = [
  ['', clusterView],
  ['nodes/*', nodeView],
  ['nodes/*/cgroups/*', cgroupView],
  ['namespaces', namespacesView],
  ['namespaces/*', namespaceView],
  ['namespaces/*/workloads/*/*', workloadView],
  ['namespaces/*/pods/*', podView],
  ['findings', findingsView],
  ['kills', killsView],
  ['kills/*/*', killView],
  ['placement', placementView],
  ['plans', plansView],
  ['cost', costView],
  ['sizing', sizingView],
  ['policies', policiesView],
  ['schedules', schedulesView],
  ['resources', resourcesView],
  ['search', searchView],
];

/** @param {Caller | undefined} caller */
function currentView(caller) {
  const parts = path();
  if (caller?.role === 'limited' && ['', 'namespaces'].includes(parts.join('/'))) return chooseNamespace();
  for (const [pattern, view] of VIEWS) {
    const wanted = pattern.split('/').filter(Boolean);
    if (wanted.length === parts.length && wanted.every((part, i) => part === '*' || part === parts[i])) {
      return view(...parts.filter((_, i) => wanted[i] === '*'));
    }
  }
  return html`${heading('No such page')}
    ${empty(html`Nothing is at this address. <a href=${link([])}>Go to the cluster.</a>`)}`;
}

function paint() {
  const { data, failure } = ask('whoami');
  const refused = failure?.status === 401 || failure?.status === 403;
  // Until it is known whether a token is needed, nothing else is asked for.
  const answered = data || (failure && failure.status !== 0);
  if (answered) pinAge();
  const content = refused ? signIn(failure) : answered && currentView(data?.items[0]);
  render(frame(content, !refused && data ? data.items[0] : undefined), document.body);
  placeScroll(health().loading);
  dropUnwanted();
  stopFollowingUnlessShown();
  document.title = [document.querySelector('h1')?.textContent, at() && 'past', 'Allot'].filter(Boolean).join(' · ');
}

applyTheme();
takeSecret();
addEventListener('hashchange', () => (takeSecret() ? forgetAll() : repaint()));
paintWith(paint);
keepFresh();
