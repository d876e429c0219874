// What the sizing controller did in the story. It acts only on a real cluster, so these go straight into the history.
import { execFileSync } from 'node:child_process';
import { PODS } from './pods.js';
import { DAY, MINUTE } from './story.js';

/** @param {string} request @param {string} limit */
const size = (request, limit) => JSON.stringify({
  proxy: { requests: { cpu: request, memory: '128Mi' }, limits: { cpu: limit, memory: '256Mi' } },
});

/** One pod's CPU is cut, and the cut is undone. @param {string} db @param {number} start */
export function recordResizes(db, start) {
  const pod = PODS.find((it) => it.app === 'checkout');
  if (!pod) throw new Error('the story has no checkout');
  const [original, cut] = [size('100m', '500m'), size('50m', '250m')];
  const rows = [
    ['resize', start - DAY, original, cut, 'its workload\'s use over 7d calls for less CPU'],
    ['undo', start - DAY + 12 * MINUTE, cut, original,
      `in pod ${pod.name}, proxy was throttled in 41% of its periods, at a limit of 250m`],
  ].map((action) => [pod.namespace, pod.name, pod.uid, pod.node, 'Deployment', pod.app, 'checkout', ...action]);
  const literal = (/** @type {unknown} */ value) => `'${String(value).replaceAll('\'', '\'\'')}'`;
  execFileSync('sqlite3', [db, `INSERT INTO resizes
    (namespace, pod, pod_uid, node, owner_kind, owner_name, policy, action, time, before, after, evidence)
    VALUES ${rows.map((row) => `(${row.map(literal).join()})`).join()}`]);
}
