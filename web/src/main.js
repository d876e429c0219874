import { html, render } from '../vendor/lit-html.js';
import { at, link, path } from './address.js';
import { ask, dropUnwanted, keepFresh } from './answers.js';
import { empty, heading } from './parts/blocks.js';
import { paintWith, repaint } from './repaint.js';
import { frame } from './shell/frame.js';
import { signIn } from './shell/sign-in.js';
import { applyTheme } from './shell/theme.js';
import { clusterView } from './views/cluster.js';
import { findingsView } from './views/findings.js';
import { killView, killsView, stopFollowingUnlessShown } from './views/kills.js';
import { nodeView } from './views/node.js';
import { placementView } from './views/placement.js';
import { podView } from './views/pod.js';
import { policiesView } from './views/policies.js';
import { resourcesView } from './views/resources.js';
import { schedulesView } from './views/schedules.js';
import { searchView } from './views/search.js';
import { chooseNamespace, namespaceView, namespacesView, workloadView } from './views/workloads.js';

/** Each `*` is a name, which the view is given. @type {[string, (...names: string[]) => unknown][]} */
const VIEWS = [
  ['', clusterView],
  ['nodes/*', nodeView],
  ['namespaces', namespacesView],
  ['namespaces/*', namespaceView],
  ['namespaces/*/workloads/*/*', workloadView],
  ['namespaces/*/pods/*', podView],
  ['findings', findingsView],
  ['kills', killsView],
  ['kills/*/*', killView],
  ['placement', placementView],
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

let shownPath = path().join('/');

function paint() {
  const { data, failure } = ask('whoami');
  const refused = failure?.status === 401 || failure?.status === 403;
  // Until it is known whether a token is needed, nothing else is asked for.
  const answered = data || (failure && failure.status !== 0);
  const content = refused ? signIn(failure) : answered && currentView(data?.items[0]);
  render(frame(content, !refused && data ? data.items[0] : undefined), document.body);
  dropUnwanted();
  stopFollowingUnlessShown();
  document.title = [document.querySelector('h1')?.textContent, at() && 'past', 'Allot'].filter(Boolean).join(' · ');

  if (shownPath === path().join('/')) return;
  shownPath = path().join('/');
  scrollTo(0, 0);
  if (!document.activeElement?.matches('#search')) document.querySelector('main')?.focus({ preventScroll: true });
}

applyTheme();
addEventListener('hashchange', repaint);
paintWith(paint);
keepFresh();
